"""The Council: independent votes before work starts. One NO_GO stops the later gates."""

from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from gitforge import secrets
from gitforge.drafting.author import Author
from gitforge.errors import ForgeError, Refusal
from gitforge.gates.case import Case
from gitforge.gates.council_members import MEMBERS, Choice, Opinion, Sitting
from gitforge.gates.gate import Gate, Ruling, Standing
from gitforge.gates.run import Run
from gitforge.git import EMPTY_TREE
from gitforge.store import approvals
from gitforge.store.binding import Bindings
from gitforge.store.work import find_work
from gitforge.text import Progress, as_data, one_line, quiet


class Vote(NamedTuple):
    member: str
    vote: Choice
    reason: str


class Decision(NamedTuple):
    passed: bool
    votes: list[Vote]
    overruled: str | None = None  # why, and by whom

    @property
    def lets_go_on(self) -> bool:
        return self.passed or bool(self.overruled)


def convene(run: Run, author: Author | None = None, progress: Progress = quiet) -> Decision:
    """The `author`, a model, votes after the members."""
    approvals.require(run.scope)
    sitting = _sitting(run, progress)
    votes = []
    for member in MEMBERS:
        try:
            opinion = member(sitting)
        except Refusal as error:
            opinion = Opinion(Choice.NO_GO, error.message.partition("\n")[0])
        votes.append(Vote(member.__name__, opinion.choice, opinion.reason))
    if author:
        ballot = author.vote(run.evidence.seal, sitting.start)
        votes.append(Vote(author.name, Choice.GO if ballot.go else Choice.NO_GO, one_line(ballot.reason, 500)))
    passed = all(vote.vote is not Choice.NO_GO for vote in votes)
    return _record(run, Decision(passed, votes), Choice.GO if passed else Choice.NO_GO)


def _sitting(run: Run, progress: Progress) -> Sitting:
    work = find_work(Bindings(run.store), run.scope)
    start = work.before if work else run.store.git.commit("HEAD")
    if start is None or start == EMPTY_TREE:
        start = ""
    return Sitting(run, work, start, progress)


def overrule(run: Run, why: str) -> Decision:
    if not why.strip() or not run.evidence.council_blocks:
        raise ForgeError("only a recorded NO_GO can be overruled, and only with a reason", "See: git forge council")
    overruled = f"{one_line(secrets.redact(why))} ({run.store.git.identity()})"
    return _record(run, Decision(False, recorded(run).votes, overruled), f"{Choice.NO_GO} overruled: {overruled}")


def recorded(run: Run) -> Decision:
    """A record that is absent or malformed has no votes."""
    try:
        return TypeAdapter(Decision).validate_python(run.evidence.read(run.evidence.council_path))
    except ValidationError:
        return Decision(not run.evidence.council_blocks, [])


def _record(run: Run, decision: Decision, summary: str) -> Decision:
    run.record(f"council: {summary}", {run.evidence.council_path: as_data(decision)})
    return decision


def _rule(case: Case) -> Ruling:
    """The Council sits only when it is asked to. Here its last decision counts."""
    case.run.refuse_no_go()
    return Ruling(Standing.PASSED)


GATE = Gate("council", _rule)
