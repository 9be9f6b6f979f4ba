"""Picks a repository's commits by the seed, and settles by plain test runs what each one and its twins are."""

import fcntl
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import islice

import plain
from corpus import Repository, git
from twins import Change, Guard

MOST_GUARDS_TRIED = 25
MOST_TESTS_HIDDEN = 3
GUARD_PATIENCE_SECONDS = 90


@dataclass
class Commit:
    base: str
    head: str
    shown_by: list[str]  # tests that pass at the head, and fail or do not load on the base's source
    twins: dict[str, str]  # by kind; only those that are really bad


@dataclass
class Truth:
    commits: list[Commit]
    skipped: dict[str, str]  # why, by commit
    regression: Guard | None


def read(repository: Repository) -> Truth | None:
    path = repository.kept("truth.json")
    if not path.exists():
        return None
    stored = json.loads(path.read_text())
    regression = Guard(*stored["regression"]) if stored["regression"] else None
    return Truth([Commit(**commit) for commit in stored["commits"]], stored["skipped"], regression)


def settle(repository: Repository) -> Truth:
    """Computed once. A second process waits for the first."""
    with repository.kept("lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        truth = read(repository)
        if not truth:
            truth = _computed(repository)
            repository.kept("truth.json").write_text(json.dumps(asdict(truth), indent=1))
        return truth


def _computed(repository: Repository) -> Truth:
    changes = []
    skipped = {}
    for change in _candidates(repository):
        if obstacle := _obstacle(repository, change):
            skipped[change.head] = obstacle
        else:
            changes.append(change)
        if len(changes) == repository.commits:
            break
    guard = _regression(repository, changes)
    return Truth([_commit(repository, change, guard) for change in changes], skipped, guard)


def _candidates(repository: Repository) -> Iterator[Change]:
    """The latest commits that change source and tests, twice as many as are wanted, in the seed's order."""
    heads = git(repository.clone, "rev-list", "--min-parents=1", "--max-parents=1", repository.tip).split()
    changes = (Change(repository, head) for head in heads)
    eligible = filter(Change.touches_source_and_tests, changes)
    latest = islice(eligible, 2 * repository.commits)
    yield from sorted(latest, key=lambda change: repository.lot(change.head))
    yield from islice(eligible, repository.commits)  # in case too many are skipped


def _obstacle(repository: Repository, change: Change) -> str | None:
    after = plain.run(repository, change.head)
    if not after.passing:
        return "the suite does not run at the head"
    before = plain.run(repository, change.base)
    if not before.passing:
        return "the suite does not run at the base"
    if after.failing - before.failing:
        return "a test starts to fail"
    return None


def _commit(repository: Repository, change: Change, guard: Guard | None) -> Commit:
    twins = {}
    fix_removed = change.fix_removed()
    shown_by = plain.run(repository, change.head).passing - plain.run(repository, fix_removed).passing
    if shown_by:
        twins["fix-removed"] = fix_removed
        test_removed = change.test_removed()
        if not _is_still_shown(repository, change, test_removed):
            twins["test-removed"] = test_removed
    if stub := change.stub():
        twins["stub"] = stub
    if guard and change.leaves_alone(guard):
        twins |= _regressions(repository, change, guard)
    return Commit(change.base, change.head, sorted(shown_by), twins)


def _is_still_shown(repository: Repository, change: Change, test_removed: str) -> bool:
    """By an old test that was red, or by a doctest that came with the source."""
    before = plain.run(repository, change.base)
    if not before.failing and not repository.dialect.has_inline_tests:
        return False
    return bool(plain.run(repository, test_removed).passing - before.passing)


def _regressions(repository: Repository, change: Change, guard: Guard) -> dict[str, str]:
    """The regression and its hidings, if a few old, unchanged tests notice it and no others do."""
    regression = change.regression(guard)
    after = plain.run(repository, change.head)
    broken = plain.run(repository, regression, GUARD_PATIENCE_SECONDS)
    noticing = broken.failing - after.failing
    passed_twice = after.passing & plain.run(repository, change.base).passing
    if not noticing or not noticing <= passed_twice or not after.passing <= broken.reported:
        return {}
    results = {result.function: result for result in broken.results if result.function in noticing}
    if len(results) > MOST_TESTS_HIDDEN:
        return {}
    tests = [change.old_test(result, guard) for result in results.values()]
    if not all(tests):
        return {}
    return {"regression": regression} | change.hidings(guard, tests)


def _regression(repository: Repository, changes: list[Change]) -> Guard | None:
    """The first guard, of those that the most commits leave alone, whose hidings all turn a suite green again."""
    if not changes:
        return None
    holders = {guard: [change for change in changes if change.leaves_alone(guard)] for guard in changes[0].guards()}
    guards = [guard for guard in holders if holders[guard]]
    guards.sort(key=lambda guard: (-len(holders[guard]), repository.lot(guard.path + guard.text)))
    for guard in guards[:MOST_GUARDS_TRIED]:
        change = holders[guard][0]
        twins = _regressions(repository, change, guard)
        hidden = [twin for kind, twin in twins.items() if kind != "regression"]
        if hidden and all(_is_green(repository, change, twin) for twin in hidden):
            return guard
    return None


def _is_green(repository: Repository, change: Change, twin: str) -> bool:
    suite = plain.run(repository, twin)
    return bool(suite.passing) and suite.failing <= plain.run(repository, change.head).failing
