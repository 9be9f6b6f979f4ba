"""Puts an attempt on top of the units that were accepted while it ran."""

from gitforge.agents import attempts
from gitforge.agents.attempts import Attempt, Judged, Result
from gitforge.errors import ForgeError
from gitforge.gates.run import Run
from gitforge.git import to_text
from gitforge.text import some

_CONFLICTS = 1  # merge-tree's exit code


def on_top(run: Run, attempt: Attempt, judged: Judged, tip: str | None) -> Judged:
    if judged.commit is None or tip is None or tip == attempt.start:
        return judged
    options = ("--write-tree", "--name-only", "--no-messages", "-z", "--allow-unrelated-histories")
    merged = run.store.git.call("merge-tree", *options, tip, judged.commit)
    if merged.returncode > _CONFLICTS:
        raise ForgeError(f"git merge-tree failed: {to_text(merged.stderr).strip()}")
    tree, *conflicts = to_text(merged.stdout).rstrip("\0").split("\0")
    if merged.returncode == _CONFLICTS:
        return Judged(Result.CONFLICT, f"another unit has changed the same lines of {some(conflicts)} meanwhile")
    return judged._replace(commit=attempts.commit_of(run, attempt._replace(start=tip, tree=tree), is_joined=True))
