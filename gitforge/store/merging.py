"""Merges two tips of one scope. Evidence and journals always merge; rival edits need a person."""

from collections import Counter
from typing import Literal

from gitforge.errors import Refusal
from gitforge.model import seal
from gitforge.objects import Content
from gitforge.store.branch import Branch, Draft
from gitforge.store.snapshot import Snapshot
from gitforge.text import some

Side = Literal["ours", "theirs"]


def merge(branch: Branch, ours: Snapshot, theirs: Snapshot, remote: str, keep: Side | None) -> Snapshot:
    """The merge commit, which no ref points at yet. With `keep`, that side's root files win if there is a rival."""
    git = branch.git
    fork = git.maybe("merge-base", ours.tip, theirs.tip)
    base = Snapshot(git, ours.name, fork) if fork else None
    old, mine, other = git.files(fork) if fork else {}, git.files(ours.tip), git.files(theirs.tip)
    differing = [path for path in sorted({*mine, *other}) if mine.get(path) != other.get(path)]
    changes: dict[str, Content] = {}
    rivals = []
    for path in (path for path in differing if other.get(path) != old.get(path)):
        if mine.get(path) == old.get(path):
            changes[path] = other.get(path)
        elif path.startswith("runs/"):
            changes |= _in_run(path, base, ours, theirs)
        elif (merged := _in_root(branch, path, base, ours, theirs)) is not None:
            changes[path] = merged
        else:
            rivals.append(path)
    if rivals and keep is None:
        raise Refusal(
            f"{some(rivals)} changed both here and on {remote}; both sides are kept",
            f"Compare: git diff {branch.store.branch(ours.name)} {remote}/{branch.store.branch(ours.name)}\n"
            f"Choose: git forge sync {remote} --scope {ours.name} --keep ours (or theirs)",
        )
    if rivals:
        # The root files of one side belong together, so they are chosen together.
        changes |= {path: (mine if keep == "ours" else other).get(path) for path in differing if "/" not in path}
    subject = f"sync: merge {remote}" + f", keeping {keep}" * bool(rivals)
    return Snapshot(git, ours.name, branch.commit(ours.tip, [Draft(subject, changes, merges=theirs.tip)]))


def _in_root(branch: Branch, path: str, base: Snapshot | None, ours: Snapshot, theirs: Snapshot) -> str | None:
    old, mine, other = base.text(path) if base else None, ours.text(path), theirs.text(path)
    return None if old is None or mine is None or other is None else branch.objects.merge(old, mine, other)


def _in_run(path: str, base: Snapshot | None, ours: Snapshot, theirs: Snapshot) -> dict[str, Content]:
    """What replaces our side of a file that both changed."""
    inner = path.split("/", 2)[2]
    if inner in seal.FILES:  # confirmed seals with one id are the same run, so ours stays whole
        return {}
    if inner == "LOOP-LOG.md":
        old, mine, other = (
            ((side and side.text(path)) or "").splitlines(keepends=True) for side in (base, ours, theirs)
        )
        seen, added = Counter(mine) | Counter(old), []
        for line in other:
            seen[line] -= 1
            added += [line] * (seen[line] < 0)
        return {path: "".join(mine + added)}
    # Where two machines disagree about one tree, the failure stands until a fresh run passes.
    failed = path.endswith(".json") and b'"passed": false' in (theirs.blob(path) or b"")
    return {path: theirs.entry(path)} if failed or ours.entry(path) is None else {}
