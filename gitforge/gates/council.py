"""The Council: independent votes, before work starts, on what the review cannot see."""

from collections.abc import Callable
from typing import NamedTuple

from gitforge import secrets
from gitforge.drafting.author import Author
from gitforge.errors import ForgeError, Refusal
from gitforge.gates.recording import Run
from gitforge.git import EMPTY_TREE
from gitforge.languages import file_kinds
from gitforge.languages.placeholders import expand
from gitforge.model import bounds, proof_commands
from gitforge.model.facts import Request
from gitforge.store import approvals, history, listing
from gitforge.store.binding import Bindings
from gitforge.store.work import Work, find_work
from gitforge.survey import Survey
from gitforge.text import Progress, as_data, count, one_line, quiet, some
from gitforge.verdict import output
from gitforge.verdict.checkout import throwaway

GO, NO_GO, ABSTAIN = "GO", "NO_GO", "ABSTAIN"
MOST_REQUIREMENTS_A_PROOF = 10
MOST_FILES_A_PROOF = 300


class Vote(NamedTuple):
    member: str
    vote: str
    reason: str


class Decision(NamedTuple):
    passed: bool
    votes: list[Vote]
    overruled: str | None = None


class Sitting(NamedTuple):
    run: Run
    work: Work | None
    start: str  # the commit that the work builds on, or would
    progress: Progress


def runner(sitting: Sitting) -> tuple[str, str]:
    """Do the test runner and the related tests work here, now?"""
    run, git = sitting.run, sitting.run.store.git
    proofs = list(dict.fromkeys(command for unit in run.plan.units for command in unit.proof))
    if not proofs or not sitting.start:
        return ABSTAIN, "there is nothing to run yet"
    request = Request(" ".join(r.text for r in run.contract.requirements), " ".join(listing.claims(run.scope)))
    related = [lead.place.path for lead in Survey(git, sitting.start, sitting.progress).rank(request).tests[:2]]
    tried: list[str] = []
    with throwaway(git, sitting.start, run.plan.setup, f"{run.id}/council", sitting.progress) as checkout:
        for written in proofs:
            if command := expand(written, related):
                ran = checkout.run(command, f"council {len(tried) + 1}")
                # A fixed command may name the very test that is still to be written, so it may fail for now.
                must_pass = proof_commands.needs_tests(written) or any(
                    written in u.proof and u.behaviour == "same" for u in run.plan.units
                )
                broken = ran.code in (None, 126, 127) and not _yet_to_exist(sitting, command)
                if broken or (must_pass and (ran.code or output.why_not_run(ran))):
                    return NO_GO, f"{command}: {output.why_not_run(ran) or 'fails before any change'}"
                tried.append(command)
    return (GO, f"{some(tried, 2)} runs") if tried else (ABSTAIN, "no related test was found to try")


def _yet_to_exist(sitting: Sitting, command: str) -> set[str]:
    present, admits = sitting.run.store.git.files(sitting.start), sitting.run.evidence.seal.bounds.admits
    return {path for path in proof_commands.scripts(command) if "/" in path and path not in present and admits(path)}


def drift(sitting: Sitting) -> tuple[str, str]:
    """Has the code in bounds moved since the base?"""
    run, git = sitting.run, sitting.run.store.git
    base, claimed = run.scope.header.base, bounds.Bounds(listing.claims(run.scope))
    if not base or not git.commit(base):
        return ABSTAIN, "the base is not here to compare with"
    moved = [c for c in history.difference(git, base, sitting.start or EMPTY_TREE) if claimed.admits(c.path)]
    if gone := [c.path for c in moved if not c.new and bounds.escape(c.path) in claimed.allow]:
        return NO_GO, f"{some(gone)} no longer exists; amend the bounds"
    for trunk in Bindings(run.store).trunks:
        fork = git.maybe("merge-base", trunk, sitting.work.tip if sitting.work else sitting.start)
        if ahead := [c.path for c in history.difference(git, fork, trunk) if claimed.admits(c.path)] if fork else []:
            return NO_GO, f"{trunk.split('/', 2)[2]} has changed {some(ahead)}; rebase on it"
    if moved and sitting.work is None:
        return (
            NO_GO,
            f"{some(c.path for c in moved)} changed since the base; read that, then start the work on top of it",
        )
    return GO, "the work builds on the newest code in bounds"


def overlap(sitting: Sitting) -> tuple[str, str]:
    """Does another open scope claim these files?"""
    if others := listing.overlaps(sitting.run.store, sitting.run.scope):
        return NO_GO, "; ".join(f"{name} also claims {some(shared, 3)}" for name, shared in list(others.items())[:5])
    return GO, "no other open scope claims these files"


def size(sitting: Sitting) -> tuple[str, str]:
    """Is the scope too large for its checks?"""
    run = sitting.run
    checks = len({tuple(unit.proof) or unit.id for unit in run.plan.units})
    paths = run.store.git.files(sitting.start) if sitting.start else {}
    files = sum(file_kinds.kind(path) == "source" and run.evidence.seal.bounds.admits(path) for path in paths)
    requirements = len(run.contract.requirements)
    measured = (
        f"{count(requirements, 'requirement')} and {count(files, 'source file')} rest on {count(checks, 'check')}"
    )
    if requirements > MOST_REQUIREMENTS_A_PROOF * checks or files > MOST_FILES_A_PROOF * checks:
        return NO_GO, f"{measured}; split the scope, or give units their own proofs"
    return GO, measured


MEMBERS: tuple[Callable[[Sitting], tuple[str, str]], ...] = (runner, drift, overlap, size)


def convene(run: Run, author: Author | None = None, progress: Progress = quiet) -> Decision:
    approvals.require(run.scope)
    work = find_work(Bindings(run.store), run.scope)
    start = work.before if work else run.store.git.commit("HEAD") or ""
    sitting, votes = Sitting(run, work, "" if start == EMPTY_TREE else start, progress), []
    for member in MEMBERS:
        try:
            votes.append(Vote(member.__name__, *member(sitting)))
        except Refusal as error:
            votes.append(Vote(member.__name__, NO_GO, error.message.partition("\n")[0]))
    if author:
        go, reason = author.vote(run.evidence.seal, sitting.start)
        votes.append(Vote(author.name, GO if go else NO_GO, one_line(reason, 500)))
    return _record(run, Decision(all(vote.vote != NO_GO for vote in votes), votes))


def overrule(run: Run, why: str) -> Decision:
    if not why.strip() or not run.evidence.council_blocks:
        raise ForgeError("only a recorded NO_GO can be overruled, and only with a reason", "See: git forge council")
    return _record(run, Decision(False, recorded(run), f"{one_line(secrets.redact(why))} ({run.store.git.identity()})"))


def recorded(run: Run) -> list[Vote]:
    votes = run.evidence.read(run.evidence.council_path).get("votes")
    rows = [row for row in votes if isinstance(row, dict)] if isinstance(votes, list) else []
    return [Vote(*(str(row.get(key)) for key in Vote._fields)) for row in rows]


def _record(run: Run, decision: Decision) -> Decision:
    outcome = f"NO_GO overruled: {decision.overruled}" if decision.overruled else GO if decision.passed else NO_GO
    run.record(f"council: {outcome}", {run.evidence.council_path: as_data(decision)})
    return decision
