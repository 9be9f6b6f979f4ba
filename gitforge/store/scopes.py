"""Finds scopes among local and remote-tracking branches."""

import re
from collections.abc import Iterable
from typing import NoReturn

from gitforge.errors import ForgeError, Refusal
from gitforge.git import Git
from gitforge.model.seal import RUN_ID
from gitforge.store.snapshot import Snapshot
from gitforge.text import some

NAME = r"[a-z0-9][a-z0-9-]*"


class Store:
    """The scopes of one repository."""

    def __init__(self, git: Git) -> None:
        self.git = git
        self.prefix = git.setting("forge.prefix").strip("/") or "forge"

    @classmethod
    def open(cls, path: str | None = None) -> "Store":
        """The repository at or above `path`, by default the current folder."""
        return cls(Git.open(path))

    def branch(self, name: str) -> str:
        return f"{self.prefix}/{name}"

    def ref(self, name: str) -> str:
        return f"refs/heads/{self.branch(name)}"

    def name_in(self, ref: str) -> str | None:
        """The scope that a ref of this shape would hold."""
        name = ref.removeprefix(self.ref(""))
        return name if name != ref and re.fullmatch(NAME, name) else None

    @property
    def sent(self) -> list[str]:
        """Revisions that reach all the work that a remote is known to have."""
        return [f"--exclude=*/{self.branch('*')}", "--remotes"]

    def tracking_ref(self, remote: str, name: str) -> str:
        return f"refs/remotes/{remote}/{self.branch(name)}"

    def tracking_tips(self, name: str) -> list[str]:
        return list(filter(None, (self.git.commit(self.tracking_ref(r, name)) for r in self.git.remotes)))

    def is_scope(self, name: str, tip: str) -> bool:
        """False for an ordinary branch that happens to sit under the prefix."""
        return "scope.toml" in Snapshot(self.git, name, tip).entries()

    def find(self, name: str, also: Iterable[str] = ()) -> Snapshot | None:
        """The scope of exactly this name, at its newest known tip."""
        if not re.fullmatch(NAME, name):
            return None
        return self.newest(name, [*also, self.git.commit(self.ref(name)), *self.tracking_tips(name)])

    def require(self, name: str) -> Snapshot:
        return self.find(name) or self._unknown(name)

    def load(self, name: str, local: str | None) -> Snapshot:
        """As `find`, for a writer that has read the local tip already."""
        return self.newest(name, [local, *self.tracking_tips(name)]) or self._unknown(name)

    def newest(self, name: str, tips: Iterable[str | None]) -> Snapshot | None:
        left = self.git.independent(tip for tip in tips if tip and self.is_scope(name, tip))
        found = [Snapshot(self.git, name, tip) for tip in left]
        if len({scope.run for scope in found} if len(found) > 1 else ()) > 1:
            runs = " and ".join(scope.run or "no run" for scope in found)
            raise Refusal(f"{name} has rival runs here and on a remote: {runs}", "Settle it: git forge sync")
        return found[0] if found else None

    def tips(self) -> dict[str, list[str]]:
        """Every name under the prefix with its distinct tips, the local one first."""
        folders = [self.ref(""), *(self.tracking_ref(remote, "") for remote in self.git.remotes)]
        found: dict[str, list[str]] = {}
        for line in self.git.lines("for-each-ref", "--format=%(objectname) %(refname)", *folders):
            tip, ref = line.split(" ")
            folder, _, name = ref.rpartition("/")
            if f"{folder}/" in folders and re.fullmatch(NAME, name) and tip not in found.setdefault(name, []):
                found[name].append(tip)
        return dict(sorted(found.items()))

    def resolve(self, given: str) -> Snapshot:
        """The scope with this name, this unique prefix of a name, or this run id."""
        return self.find(given) or self.require(self.resolve_name(given))

    def resolve_name(self, given: str) -> str:
        known, wanted = self.tips(), given.removeprefix(self.branch("")).removeprefix("work/").lower()
        if re.fullmatch(RUN_ID, wanted):
            names = [n for n, tips in known.items() if any(wanted in Snapshot(self.git, n, t).runs for t in tips)]
        else:
            names = [wanted] if wanted in known else [name for name in known if name.startswith(wanted)]
        if len(names) > 1:
            raise ForgeError(f"{given!r} could be {some(names)}", "Give the scope's whole name.")
        return names[0] if names else self._unknown(given)

    def _unknown(self, name: str) -> NoReturn:
        raise ForgeError(f"no scope is named {name!r}", "See them with git forge list, or fetch: git forge sync")
