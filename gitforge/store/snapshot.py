"""A scope as one commit of its branch holds it."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from gitforge.errors import ForgeError, Refusal
from gitforge.git import TREE_MODE, Entry, Git
from gitforge.model import seal
from gitforge.model.seal import Seal, Source, Trio
from gitforge.text import decode


class Header(NamedTuple):
    """scope.toml"""

    prompt: str
    base: str  # empty for a scope opened before the repository's first commit
    folder: str


class Snapshot:
    def __init__(self, git: Git, name: str, tip: str) -> None:
        self.git, self.name, self.tip = git, name, tip
        self._folders: dict[str, dict[str, Entry]] = {}
        self._seals: dict[str, Seal] = {}

    def entries(self, folder: str = "") -> dict[str, Entry]:
        if folder not in self._folders:
            entry = self.entry(folder) if folder else Entry(TREE_MODE, self.git.tree_of(self.tip))
            self._folders[folder] = self.git.entries(entry.oid) if entry and entry.mode == TREE_MODE else {}
        return self._folders[folder]

    def entry(self, path: str) -> Entry | None:
        folder, _, name = path.rpartition("/")
        return self.entries(folder).get(name)

    def blob(self, path: str) -> bytes | None:
        entry = self.entry(path)
        found = self.git.read(entry.oid) if entry and entry.mode.startswith("100") else None
        return found.data if found else None

    def text(self, path: str) -> str | None:
        data = self.blob(path)
        return None if data is None else decode(data, f"{self.name}:{path}")

    def data(self, path: str) -> dict[str, Any] | None:
        text = self.text(path)
        return None if text is None else Source(path, text).data()

    @cached_property
    def header(self) -> Header:
        data = self.data("scope.toml") or {}
        if data:
            seal.check_version(data.get("version"), f"the scope {self.name}")
        match data:
            case {"prompt": str(prompt), "base": str(base), "folder": str(folder)}:
                if re.fullmatch(r"([0-9a-f]{40})?", base):
                    return Header(prompt, base, folder)
        raise ForgeError(f"{self.name} has no valid scope.toml", "Restore it from the branch's history.")

    @property
    def closed(self) -> bool:
        return "CLOSED" in self.entries()

    @cached_property
    def run(self) -> str | None:
        """The id of the run in force."""
        if "RUN" not in self.entries():
            return None
        found = (self.text("RUN") or "").strip()
        if not re.fullmatch(seal.RUN_ID, found):
            raise Refusal(f"RUN of {self.name} holds no run id", "Restore it from the branch's history.")
        return found

    @property
    def runs(self) -> list[str]:
        return list(self.entries("runs"))

    def seal(self, run: str | None = None) -> Seal:
        """The confirmed seal of a run, by default the one in force."""
        _ = self.header
        run = run or self.run
        if run is None:
            raise Refusal(f"{self.name} is not sealed", f"A person seals it with: git forge run {self.name}")
        if run not in self._seals:
            blobs = {name: self.blob(f"runs/{run}/{name}") for name in seal.FILES}
            self._seals[run] = seal.confirm(run, {k: v for k, v in blobs.items() if v is not None})
        return self._seals[run]

    def verify(self) -> list[str]:
        """Confirms every seal of the scope, and returns their ids."""
        _ = self.header
        if self.runs and not self.run:
            raise Refusal(f"{self.name} has runs and no RUN", "Restore it from the branch's history.")
        return [self.seal(run).run for run in dict.fromkeys([*self.runs, *filter(None, [self.run])])]

    def trio(self) -> Trio:
        """The goal, the contract and the plan at the branch's root."""
        goal, contract, plan = self.text("GOAL.md"), self._source("contract"), self._source("plan")
        if goal is None or contract is None or plan is None:
            raise Refusal(f"{self.name} has no goal yet", f"Finish its steps: git forge continue {self.name}")
        # A plan sealed from a file keeps that file's name in its run id.
        if self.run and (sealed := self.seal().plan_path).lower().endswith(plan.extension):
            plan = Source(sealed, plan.text)
        return Trio(goal, contract, plan)

    def _source(self, stem: str) -> Source | None:
        names = (f"{stem}.{extension}" for extension in seal.EXTENSIONS)
        return next((Source(name, self.text(name) or "") for name in names if self.entry(name)), None)


def locate(scope: Snapshot, given: str) -> str:
    """A file's path on the branch, from its name in any case and with or without its extension."""
    names = [name for name in scope.entries() if name != "runs"]
    loose = [name for name in names if given.lower() in (name.lower(), name.lower().partition(".")[0])]
    for path in (given, *sorted(loose, reverse=True), f"runs/{scope.run}/{given}"):
        if scope.blob(path) is not None:
            return path
    raise ForgeError(f"{scope.name} has no file {given!r}", f"It has {', '.join(names)}.")


def preload(git: Git, scopes: Sequence[Snapshot]) -> None:
    """Reads all that confirming these scopes' seals takes, in five batches however many there are."""
    if len(scopes) < 4:
        return
    git.preload(scope.tip for scope in scopes)
    git.preload(git.tree_of(scope.tip) for scope in scopes)
    git.preload(e.oid for s in scopes for name in ("scope.toml", "RUN", "runs") if (e := s.entry(name)))
    git.preload(entry.oid for scope in scopes for entry in scope.entries("runs").values())
    folders = [scope.entries(f"runs/{run}") for scope in scopes for run in scope.runs]
    git.preload(folder[name].oid for folder in folders for name in seal.FILES if name in folder)
