"""Merges two tips of one scope. Evidence and journals always merge; rival edits need a person."""

from collections import Counter
from enum import StrEnum

from gitforge.errors import Refusal
from gitforge.model import names, seal
from gitforge.objects import Content
from gitforge.store import evidence
from gitforge.store.branch import Branch, Draft
from gitforge.store.snapshot import Snapshot
from gitforge.text import some


class Side(StrEnum):
    OURS = "ours"
    THEIRS = "theirs"


def merge(branch: Branch, ours: Snapshot, theirs: Snapshot, remote: str, keep: Side | None) -> Snapshot:
    """The merge commit, which no ref points at yet. With `keep`, that side's root files win if there is a rival."""
    merging = _Merge(branch, ours, theirs)
    merging.take_in_their_changes()
    subject = f"sync: merge {remote}"
    if merging.rivals:
        if keep is None:
            raise _needs_a_choice(branch, remote, merging.rivals)
        merging.keep_root_files_of(keep)
        subject += f", keeping {keep}"
    tip = branch.commit(ours.tip, [Draft(subject, merging.changes, merges=theirs.tip)])
    return Snapshot(branch.git, ours.name, tip)


def _needs_a_choice(branch: Branch, remote: str, rivals: list[str]) -> Refusal:
    local = branch.store.branch(branch.name)
    return Refusal(
        f"{some(rivals)} changed both here and on {remote}; both sides are kept",
        f"Compare: git diff {local} {remote}/{local}\n"
        f"Choose: git forge sync {remote} --scope {branch.name} --keep {Side.OURS} (or {Side.THEIRS})",
    )


class _Merge:
    """Collects the changes to make to our side, and the root files that no rule can merge."""

    def __init__(self, branch: Branch, ours: Snapshot, theirs: Snapshot) -> None:
        git = branch.git
        fork = git.maybe("merge-base", ours.tip, theirs.tip)
        self._objects = branch.objects
        self._base = Snapshot(git, ours.name, fork) if fork else None
        self._ours = ours
        self._theirs = theirs
        self._base_files = git.files(fork) if fork else {}
        self._our_files = git.files(ours.tip)
        self._their_files = git.files(theirs.tip)
        paths = sorted({*self._our_files, *self._their_files})
        self._differing = [path for path in paths if self._our_files.get(path) != self._their_files.get(path)]
        self.changes: dict[str, Content] = {}
        self.rivals: list[str] = []

    def take_in_their_changes(self) -> None:
        for path in self._differing:
            at_fork = self._base_files.get(path)
            if self._their_files.get(path) == at_fork:
                continue
            if self._our_files.get(path) == at_fork:
                self.changes[path] = self._their_files.get(path)
            elif name := seal.name_in_run(path):
                self._merge_in_run(path, name)
            else:
                self._merge_text(path)

    def keep_root_files_of(self, side: Side) -> None:
        """The root files of one side belong together, so they are chosen together."""
        files = self._our_files if side == Side.OURS else self._their_files
        for path in self._differing:
            if "/" not in path:
                self.changes[path] = files.get(path)

    def _text_at_fork(self, path: str) -> str | None:
        return self._base.text(path) if self._base else None

    def _merge_text(self, path: str) -> None:
        base = self._text_at_fork(path)
        ours = self._ours.text(path)
        theirs = self._theirs.text(path)
        merged = None
        if base is not None and ours is not None and theirs is not None:
            merged = self._objects.merge(base, ours, theirs)
        if merged is None:
            self.rivals.append(path)
        else:
            self.changes[path] = merged

    def _merge_in_run(self, path: str, name: str) -> None:
        if name in seal.FILES:  # confirmed seals with one id are the same run, so ours stays whole
            return
        if name == names.JOURNAL:
            self.changes[path] = merge_journals(
                self._text_at_fork(path) or "", self._ours.text(path) or "", self._theirs.text(path) or ""
            )
            return
        # Where two machines disagree about one tree, the failure stands until a fresh run passes.
        failed_there = path.endswith(".json") and evidence.is_failure(evidence.read_record(self._theirs, path))
        if failed_there or self._ours.entry(path) is None:
            self.changes[path] = self._theirs.entry(path)


def merge_journals(base: str, ours: str, theirs: str) -> str:
    """Our lines, and then those that only they have added. An event that came twice stays twice."""
    lines = ours.splitlines(keepends=True)
    accounted_for = Counter(lines) | Counter(base.splitlines(keepends=True))
    for line in theirs.splitlines(keepends=True):
        if accounted_for[line] > 0:
            accounted_for[line] -= 1
        else:
            lines.append(line)
    return "".join(lines)
