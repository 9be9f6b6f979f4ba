"""Finds scopes among local and remote-tracking branches, and in the archive."""

import re
from collections.abc import Iterable
from typing import NoReturn

from gitforge.errors import ForgeError, Refusal
from gitforge.git import Git
from gitforge.model.names import ARCHIVE, HEADER, PRIVATE_ARCHIVE, WORK
from gitforge.model.seal import RUN_ID
from gitforge.store.archive import Archive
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

    def tracking_ref(self, remote: str, name: str) -> str:
        return f"refs/remotes/{remote}/{self.branch(name)}"

    def tracking_tip(self, remote: str, name: str) -> str | None:
        """The remote's tip of a scope, as of the last fetch or push."""
        return self.git.commit(self.tracking_ref(remote, name))

    def tracking_tips(self, name: str) -> list[str]:
        tips = [self.tracking_tip(remote, name) for remote in self.git.remotes]
        return [tip for tip in tips if tip]

    def is_scope(self, name: str, tip: str) -> bool:
        """False for an ordinary branch that happens to sit under the prefix."""
        return HEADER in Snapshot(self.git, name, tip).entries()

    @property
    def shared_archive(self) -> Archive:
        """This clone's copy, and each remote's."""
        return Archive(self.git, self._archive_tips())

    @property
    def archive(self) -> Archive:
        """With the drafts that were closed here."""
        return Archive(self.git, [*self._archive_tips(), self.git.commit(PRIVATE_ARCHIVE)])

    def _archive_tips(self) -> list[str | None]:
        return [self.git.commit(self.ref(ARCHIVE)), *self.tracking_tips(ARCHIVE)]

    def is_ours(self, ref: str) -> bool:
        """Whether it is a scope's branch or the archive, and so holds none of the project's code."""
        return self.name_in(ref) is not None or ref == self.ref(ARCHIVE)

    def find(self, name: str, also: Iterable[str] = ()) -> Snapshot | None:
        """The scope of exactly this name, at its newest known tip."""
        if not re.fullmatch(NAME, name):
            return None
        return self.among(name, [*also, self.git.commit(self.ref(name)), *self.tracking_tips(name)])

    def require(self, name: str) -> Snapshot:
        return self.find(name) or self._unknown(name)

    def load(self, name: str, local: str | None) -> Snapshot:
        """As `find`, for a writer that has read the local tip already."""
        return self.among(name, [local, *self.tracking_tips(name)]) or self._unknown(name)

    def among(self, name: str, branch_tips: Iterable[str | None]) -> Snapshot | None:
        """The archive's copy counts, unless a branch has something that it lacks."""
        archived = self.archive.find(name)
        if archived is None:
            return self.newest(name, branch_tips)
        unheld = [tip for tip in dict.fromkeys(branch_tips) if tip and not self.git.is_ancestor(tip, archived.tip)]
        return self.newest(name, unheld) or Snapshot(self.git, name, archived.tip)

    def newest(self, name: str, tips: Iterable[str | None]) -> Snapshot | None:
        """Of tips that have diverged the first counts, unless they disagree about the run in force."""
        scope_tips = [tip for tip in tips if tip and self.is_scope(name, tip)]
        newest = [Snapshot(self.git, name, tip) for tip in self.git.independent(scope_tips)]
        if not newest:
            return None
        if any(other.run != newest[0].run for other in newest[1:]):
            runs = " and ".join(scope.run or "no run" for scope in newest)
            raise Refusal(f"{name} has rival runs here and on a remote: {runs}", "Settle it: git forge sync")
        return newest[0]

    def tips(self) -> dict[str, list[str]]:
        """Every name under the prefix with its distinct tips, the local one first."""
        folders = [self.ref(""), *(self.tracking_ref(remote, "") for remote in self.git.remotes)]
        by_name: dict[str, list[str]] = {}
        for ref, tip in self.git.refs(*folders).items():
            folder, _, name = ref.rpartition("/")
            if f"{folder}/" in folders and re.fullmatch(NAME, name):
                tips = by_name.setdefault(name, [])
                if tip not in tips:
                    tips.append(tip)
        return dict(sorted(by_name.items()))

    def open_scopes(self) -> list[Snapshot]:
        scopes = (self.among(name, tips) for name, tips in self.tips().items())
        return [scope for scope in scopes if scope and not scope.closed]

    def resolve(self, given: str) -> Snapshot:
        """The scope with this name, this unique prefix of a name, or this run id."""
        return self.find(given) or self.require(self.resolve_name(given))

    def resolve_name(self, given: str) -> str:
        wanted = given.removeprefix(self.branch("")).removeprefix(WORK).lower()
        known = self.tips()
        if wanted in known or (re.fullmatch(NAME, wanted) and self.archive.find(wanted)):
            return wanted
        names = self._meant(wanted, known) or self._meant(
            wanted, {each.scope: [each.tip] for each in self.archive.all()}
        )
        if len(names) > 1:
            raise ForgeError(f"{given!r} could be {some(names)}", "Give the scope's whole name.")
        return names[0] if names else self._unknown(given)

    def _meant(self, wanted: str, tips_by_name: dict[str, list[str]]) -> list[str]:
        if re.fullmatch(RUN_ID, wanted):
            return [name for name, tips in tips_by_name.items() if self._has_run(name, tips, wanted)]
        return [name for name in tips_by_name if name.startswith(wanted)]

    def _has_run(self, name: str, tips: list[str], run: str) -> bool:
        return any(run in Snapshot(self.git, name, tip).runs for tip in tips)

    def _unknown(self, name: str) -> NoReturn:
        raise ForgeError(f"no scope is named {name!r}", "See them with git forge list, or fetch: git forge sync")
