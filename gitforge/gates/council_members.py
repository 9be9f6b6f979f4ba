"""The Council's members. Each asks one question that the review of the plan cannot answer."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from gitforge.gates.run import Run
from gitforge.gates.workbench import needs_before_work
from gitforge.git import EMPTY_TREE, Change
from gitforge.languages import file_kinds, placeholders
from gitforge.model import bounds, proof_commands
from gitforge.model.facts import Request
from gitforge.store import history, listing
from gitforge.store.binding import Bindings
from gitforge.store.work import Work
from gitforge.survey import Survey
from gitforge.text import Progress, count, some
from gitforge.verdict.bench import Bench
from gitforge.verdict.trial import Trial

MOST_REQUIREMENTS_A_PROOF = 10
MOST_FILES_A_PROOF = 300


class Choice(StrEnum):
    GO = "GO"
    NO_GO = "NO_GO"
    ABSTAIN = "ABSTAIN"


class Opinion(NamedTuple):
    choice: Choice
    reason: str


class Sitting(NamedTuple):
    run: Run
    work: Work | None
    start: str  # the commit that the work builds on, or would; empty in a new repository
    progress: Progress


def runner(sitting: Sitting) -> Opinion:
    """Do the test runner and the related tests work here, now?"""
    run = sitting.run
    proofs = dict.fromkeys(command for unit in run.plan.units for command in unit.proof)
    if not proofs or not sitting.start:
        return Opinion(Choice.ABSTAIN, "there is nothing to run yet")
    related_tests = _related_tests(sitting)
    tried: list[str] = []
    git = run.store.git
    with Bench(
        git, sitting.start, sitting.start, needs_before_work(run), f"{run.id}/council", sitting.progress
    ) as bench:
        for proof in proofs:
            command = placeholders.expand(proof, related_tests)
            if command is None:
                continue
            tried.append(command)
            trial = bench.run(bench.head, command, f"council {len(tried)}")
            if _is_broken(sitting, proof, trial):
                return Opinion(Choice.NO_GO, f"{command}: {trial.why_not_run or 'fails before any change'}")
    if not tried:
        return Opinion(Choice.ABSTAIN, "no related test was found to try")
    return Opinion(Choice.GO, f"{some(tried, 2)} runs")


def _related_tests(sitting: Sitting) -> list[str]:
    run = sitting.run
    requirements = " ".join(requirement.text for requirement in run.contract.requirements)
    request = Request(requirements, " ".join(listing.claims(run.scope)))
    ranking = Survey(run.store.git, sitting.start, sitting.progress).rank(request)
    return [lead.place.path for lead in ranking.tests[:2]]


def _is_broken(sitting: Sitting, proof: str, trial: Trial) -> bool:
    """`trial` is of the plan's `proof`, with its placeholders filled."""
    if (trial.timed_out or trial.did_not_start) and not _runs_a_file_to_come(sitting, trial.command):
        return True
    # A fixed command may name the very test that is still to be written, so it may fail for now.
    is_refactoring = any(proof in unit.proof and unit.behaviour == "same" for unit in sitting.run.plan.units)
    must_pass = is_refactoring or proof_commands.needs_tests(proof)
    return must_pass and not trial.passed


def _runs_a_file_to_come(sitting: Sitting, command: str) -> bool:
    present = sitting.run.store.git.files(sitting.start)
    limits = sitting.run.evidence.seal.bounds
    absent = [path for path in proof_commands.scripts(command) if "/" in path and path not in present]
    return any(limits.admits(path, absent.__contains__) for path in absent)


def drift(sitting: Sitting) -> Opinion:
    """Has the code in bounds moved since the base?"""
    run = sitting.run
    git = run.store.git
    base = run.scope.header.base
    if not base or not git.commit(base):
        return Opinion(Choice.ABSTAIN, "the base is not here to compare with")
    claimed = bounds.Bounds(listing.claims(run.scope))

    def claimed_changes(old: str, new: str) -> list[Change]:
        return [change for change in history.difference(git, old, new) if claimed.admits(change.path)]

    moved = claimed_changes(base, sitting.start or EMPTY_TREE)
    gone = [change.path for change in moved if not change.new and bounds.escape(change.path) in claimed.allow]
    if gone:
        return Opinion(Choice.NO_GO, f"{some(gone)} no longer exists; amend the bounds")
    tip = sitting.work.tip if sitting.work else sitting.start
    for trunk in Bindings(run.store).trunks:
        fork = git.maybe("merge-base", trunk, tip)
        if fork and (ahead := claimed_changes(fork, trunk)):
            short_name = trunk.split("/", 2)[2]
            return Opinion(Choice.NO_GO, f"{short_name} has changed {_paths(ahead)}; rebase on it")
    if moved and sitting.work is None:
        advice = "read that, then start the work on top of it"
        return Opinion(Choice.NO_GO, f"{_paths(moved)} changed since the base; {advice}")
    return Opinion(Choice.GO, "the work builds on the newest code in bounds")


def _paths(changes: list[Change]) -> str:
    return some(change.path for change in changes)


def overlap(sitting: Sitting) -> Opinion:
    """Does another open scope claim these files?"""
    others = listing.overlaps(sitting.run.store, sitting.run.scope)
    if not others:
        return Opinion(Choice.GO, "no other open scope claims these files")
    rivals = [f"{name} also claims {some(shared, 3)}" for name, shared in others.items()]
    return Opinion(Choice.NO_GO, "; ".join(rivals[:5]))


def size(sitting: Sitting) -> Opinion:
    """Is the scope too large for its checks?"""
    run = sitting.run
    checks = len({tuple(unit.proof) or unit.id for unit in run.plan.units})
    paths = run.store.git.files(sitting.start) if sitting.start else {}
    files = sum(file_kinds.kind(path) == "source" and run.evidence.seal.bounds.admits(path) for path in paths)
    requirements = len(run.contract.requirements)
    load = f"{count(requirements, 'requirement')} and {count(files, 'source file')} rest on {count(checks, 'check')}"
    if requirements > MOST_REQUIREMENTS_A_PROOF * checks or files > MOST_FILES_A_PROOF * checks:
        return Opinion(Choice.NO_GO, f"{load}; split the scope, or give units their own proofs")
    return Opinion(Choice.GO, load)


MEMBERS: tuple[Callable[[Sitting], Opinion], ...] = (runner, drift, overlap, size)
