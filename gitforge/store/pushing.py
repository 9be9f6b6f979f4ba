"""One `git push`, and what became of each ref."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from gitforge.errors import ForgeError, Refusal
from gitforge.git import Git, to_text
from gitforge.model.names import CHOSEN

_REJECTED_FLAG = "!"
_BEHIND = ("[rejected] (non-fast-forward)", "[rejected] (fetch first)", "[rejected] (stale info)")


class Outcome(Enum):
    ACCEPTED = auto()  # the remote has the commit now, or had it already
    BEHIND = auto()  # the remote has commits that ours lacks
    DECLINED = auto()  # by a hook or a rule of the remote's
    FAILED = auto()


class Pushed(NamedTuple):
    remote: str
    exit_code: int
    outcomes: Mapping[str, Outcome]  # by the remote's ref; empty where git stopped before sending anything
    stderr: str

    @property
    def succeeded(self) -> bool:
        return self.exit_code == 0

    def accepted(self, ref: str) -> bool:
        return self.outcomes.get(ref) is Outcome.ACCEPTED

    def is_behind(self, ref: str) -> bool:
        return self.outcomes.get(ref) is Outcome.BEHIND

    def error(self) -> ForgeError:
        """A `Refusal` where a hook said no, here or on the remote."""
        # Git reports on no ref after pre-push has refused, and exits with 1. A broken connection gives 128.
        refused_here = self.exit_code == 1 and not self.outcomes
        refused_there = Outcome.DECLINED in self.outcomes.values()
        kind = Refusal if refused_here or refused_there else ForgeError
        return kind(
            f"the push to {self.remote} failed:\n{self.stderr}",
            "Nothing is lost here. Mend the cause, and run this again.",
        )


def push(
    git: Git, remote: str, updates: Mapping[str, str], atomic: bool = False, leases: Mapping[str, str] = {}
) -> Pushed:
    """Sets each of the remote's refs in `updates` to its commit, or deletes it for an empty one.

    A ref only moves forward, unless `leases` names the commit there that may be replaced.
    """
    options = [f"--force-with-lease={ref}:{commit}" for ref, commit in leases.items()]
    if atomic:
        options.append("--atomic")
    refspecs = [f"{commit}:{ref}" for ref, commit in updates.items()]
    done = git.call("-c", f"{CHOSEN}=true", "push", "--porcelain", *options, "--", remote, *refspecs)
    return Pushed(remote, done.returncode, _outcomes(to_text(done.stdout)), to_text(done.stderr).strip())


def _outcomes(porcelain: str) -> dict[str, Outcome]:
    """A ref's line is a flag, `FROM:TO` and a summary, with tabs between. Git translates none of it."""
    outcomes: dict[str, Outcome] = {}
    for line in porcelain.split("\n"):
        match line.split("\t", 2):
            case [flag, refspec, summary] if len(flag) == 1 and ":" in refspec:
                ref = refspec.partition(":")[2]
                # A remote with several URLs answers once for each, and any failure counts.
                if outcomes.get(ref, Outcome.ACCEPTED) is Outcome.ACCEPTED:
                    outcomes[ref] = _outcome(flag, summary)
    return outcomes


def _outcome(flag: str, summary: str) -> Outcome:
    if flag != _REJECTED_FLAG:
        return Outcome.ACCEPTED
    if summary in _BEHIND:
        return Outcome.BEHIND
    if "declined" in summary:
        return Outcome.DECLINED
    return Outcome.FAILED
