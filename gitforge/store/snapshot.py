"""A scope as one commit of its branch holds it."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from gitforge.errors import ForgeError, Refusal
from gitforge.git import TREE_MODE, Entry, Git
from gitforge.model import names, seal
from gitforge.model.seal import Seal, Source, Trio
from gitforge.text import decode

_RESTORE = "Restore it from the branch's history."
_FILE_MODES = "100"  # what the modes of plain files start with, as opposed to those of links and submodules
_WORTH_PRELOADING = 4


class Header(NamedTuple):
    """scope.toml"""

    prompt: str
    base: str  # empty for a scope opened before the repository's first commit
    folder: str


class Snapshot:
    def __init__(self, git: Git, name: str, tip: str) -> None:
        self.git = git
        self.name = name
        self.tip = tip
        self._folders: dict[str, dict[str, Entry]] = {}
        self._seals: dict[str, Seal] = {}

    def entries(self, folder: str = "") -> dict[str, Entry]:
        if folder not in self._folders:
            tree = self._tree(folder)
            self._folders[folder] = self.git.entries(tree) if tree else {}
        return self._folders[folder]

    def _tree(self, folder: str) -> str | None:
        if not folder:
            return self.git.tree_of(self.tip)
        entry = self.entry(folder)
        return entry.oid if entry and entry.mode == TREE_MODE else None

    def entry(self, path: str) -> Entry | None:
        folder, _, name = path.rpartition("/")
        return self.entries(folder).get(name)

    def blob(self, path: str) -> bytes | None:
        entry = self.entry(path)
        if entry is None or not entry.mode.startswith(_FILE_MODES):
            return None
        blob = self.git.read(entry.oid)
        return blob.data if blob else None

    def text(self, path: str) -> str | None:
        data = self.blob(path)
        return None if data is None else decode(data, f"{self.name}:{path}")

    def data(self, path: str) -> dict[str, Any] | None:
        text = self.text(path)
        return None if text is None else Source(path, text).data()

    @cached_property
    def header(self) -> Header:
        data = self.data(names.HEADER) or {}
        if data:
            seal.check_version(data.get("version"), f"the scope {self.name}")
        match data:
            case {"prompt": str(prompt), "base": str(base), "folder": str(folder)}:
                if re.fullmatch(r"([0-9a-f]{40})?", base):
                    return Header(prompt, base, folder)
        raise ForgeError(f"{self.name} has no valid {names.HEADER}", _RESTORE)

    @property
    def closed(self) -> bool:
        return names.CLOSED in self.entries()

    @cached_property
    def run(self) -> str | None:
        """The id of the run in force."""
        if names.RUN not in self.entries():
            return None
        run = (self.text(names.RUN) or "").strip()
        if not re.fullmatch(seal.RUN_ID, run):
            raise Refusal(f"{names.RUN} of {self.name} holds no run id", _RESTORE)
        return run

    @property
    def runs(self) -> list[str]:
        return list(self.entries(names.RUNS))

    def _require_known_format(self) -> None:
        """Reading the header refuses a scope that this version cannot judge."""
        _ = self.header

    def seal(self, run: str | None = None) -> Seal:
        """The confirmed seal of a run, by default the one in force."""
        self._require_known_format()
        run = run or self.run
        if run is None:
            raise Refusal(f"{self.name} is not sealed", f"A person seals it with: git forge run {self.name}")
        if run not in self._seals:
            folder = names.run_folder(run)
            blobs = {name: self.blob(f"{folder}/{name}") for name in seal.FILES}
            files = {name: data for name, data in blobs.items() if data is not None}
            self._seals[run] = seal.confirm(run, files)
        return self._seals[run]

    def verify(self) -> list[str]:
        """Confirms every seal of the scope, and returns their ids."""
        self._require_known_format()
        runs = self.runs
        if runs and not self.run:
            raise Refusal(f"{self.name} has runs and no {names.RUN}", _RESTORE)
        if self.run and self.run not in runs:
            runs.append(self.run)
        return [self.seal(run).run for run in runs]

    def trio(self) -> Trio:
        """The goal, the contract and the plan at the branch's root."""
        goal = self.text(names.GOAL)
        contract = self._source(names.CONTRACT_STEM)
        plan = self._source(names.PLAN_STEM)
        if goal is None or contract is None or plan is None:
            raise Refusal(f"{self.name} has no goal yet", f"Finish its steps: git forge continue {self.name}")
        if self.run:
            # A plan sealed from a file keeps that file's name in its run id.
            sealed_name = self.seal().plan_path
            if sealed_name.lower().endswith(plan.extension):
                plan = Source(sealed_name, plan.text)
        return Trio(goal, contract, plan)

    def _source(self, stem: str) -> Source | None:
        for name in seal.spellings(stem):
            if self.entry(name):
                return Source(name, self.text(name) or "")
        return None


def locate(scope: Snapshot, given: str) -> str:
    """A file's path on the branch, from its name in any case and with or without its extension."""
    at_root = [name for name in scope.entries() if name != names.RUNS]
    alike = [name for name in at_root if _may_mean(given, name)]
    candidates = [given, *sorted(alike, reverse=True)]
    if scope.run:
        candidates.append(f"{names.run_folder(scope.run)}/{given}")
    for path in candidates:
        if scope.blob(path) is not None:
            return path
    raise ForgeError(f"{scope.name} has no file {given!r}", f"It has {', '.join(at_root)}.")


def _may_mean(given: str, name: str) -> bool:
    stem = name.partition(".")[0]
    return given.lower() in (name.lower(), stem.lower())


def preload(git: Git, scopes: Sequence[Snapshot]) -> None:
    """Reads all that confirming these scopes' seals takes, in five batches however many there are."""
    if len(scopes) < _WORTH_PRELOADING:
        return
    git.preload(scope.tip for scope in scopes)
    git.preload(git.tree_of(scope.tip) for scope in scopes)
    git.preload(_oids([scope.entries() for scope in scopes], (names.HEADER, names.RUN, names.RUNS)))
    git.preload(entry.oid for scope in scopes for entry in scope.entries(names.RUNS).values())
    run_folders = [scope.entries(names.run_folder(run)) for scope in scopes for run in scope.runs]
    git.preload(_oids(run_folders, seal.FILES))


def _oids(folders: list[dict[str, Entry]], wanted: Sequence[str]) -> Iterator[str]:
    for folder in folders:
        for name in wanted:
            if name in folder:
                yield folder[name].oid
