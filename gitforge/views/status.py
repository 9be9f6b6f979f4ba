"""Where one scope stands, and what blocks its next stage."""

from typing import Any, NamedTuple

from gitforge.errors import ForgeError
from gitforge.lifecycle import LIFECYCLE, Position
from gitforge.model import names
from gitforge.store import history
from gitforge.store.amendments import Amendment, amendments
from gitforge.store.asks import Ask, open_asks
from gitforge.store.binding import Bindings
from gitforge.store.listing import overlaps, title
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.store.stage import measure
from gitforge.store.work import Touched, Work, find_work


class Status(NamedTuple):
    scope: str
    stage: str
    run: str | None
    title: str
    branch: str | None
    next_stage: str | None
    blockers: list[str]
    next: str
    files: list[Touched]
    overlaps: dict[str, list[str]]
    amendments: list[Amendment]
    asks: list[Ask]
    metrics: dict[str, Any]


class _WayOn(NamedTuple):
    blockers: list[str]
    next: str


def status(store: Store, scope: Snapshot) -> Status:
    bindings = Bindings(store)
    work = find_work(bindings, scope) if scope.run else None
    position, metrics, _ = measure(bindings, scope, work)
    way_on = _after_sealing(scope, position, work, metrics) if scope.run else _before_sealing(store, scope)
    is_under_way = position.stage in ("sealed", "building")
    asked = open_asks(scope) if is_under_way else []
    if any(each.allow for each in asked):
        way_on = way_on._replace(next=f"git forge amend {scope.name}")
    return Status(
        scope=scope.name,
        stage=position.stage or LIFECYCLE.names[0],
        run=scope.run,
        title=title(scope),
        branch=work.branch if work else None,
        next_stage=position.blocked.stage if position.blocked else None,
        blockers=way_on.blockers,
        next=way_on.next,
        files=work.touched() if work else [],
        overlaps=overlaps(store, scope),
        amendments=amendments(scope),
        asks=asked,
        metrics=metrics,
    )


def _before_sealing(store: Store, scope: Snapshot) -> _WayOn:
    # Only a draft needs the steps, which are slow to load.
    from gitforge import markdown
    from gitforge.drafting import staleness
    from gitforge.steps import DEFAULT_STEPS, review

    if due := staleness.due(DEFAULT_STEPS, scope):
        return _WayOn([f"these steps are missing or stale: {', '.join(due)}"], f"git forge continue {scope.name}")
    written = markdown.read(scope.text(names.REVIEW) or "", names.REVIEW)
    blockers = [f"the review fails: {finding.text}" for finding in written.items(review.BLOCKING)]
    last_review = staleness.last_runs(scope).get(review.STEP.name)
    was_edited = last_review is not None and last_review.entry(names.REVIEW) != scope.entry(names.REVIEW)
    if was_edited and not blockers:
        blockers = _refusals_of_the_scope_gate(store, scope)
    if blockers:
        return _WayOn(blockers, f"git forge edit {scope.name} FILE && git forge continue {scope.name}")
    return _WayOn(["no run is sealed"], f"git forge run {scope.name}")


def _refusals_of_the_scope_gate(store: Store, scope: Snapshot) -> list[str]:
    """The gate applies the rules again, so a finding that was only deleted from the review still blocks."""
    from gitforge.scope import propose

    try:
        propose(store, scope)
    except ForgeError as error:
        return [error.message]
    return []


def _after_sealing(scope: Snapshot, position: Position, work: Work | None, metrics: dict[str, Any]) -> _WayOn:
    blockers = [failure.in_words for failure in position.blocked.failures] if position.blocked else []
    if scope.closed:
        return _WayOn(blockers, f"git forge {'report' if position.stage == names.MERGED else 'reopen'} {scope.name}")
    if edited := _edited_since_sealing(scope):
        blockers.append(f"edited since the seal, and not in force: {', '.join(edited)}")
        return _WayOn(blockers, f"git forge amend {scope.name} --why '...'")
    return _WayOn(blockers, _next_command(scope.name, position.stage, work, metrics))


def _edited_since_sealing(scope: Snapshot) -> list[str]:
    sealings = history.commits(scope.git, "-1", f"--grep=^{names.RUN_TRAILER}: {scope.run}", scope.tip)
    if not sealings:
        return []
    sealed = Snapshot(scope.git, scope.name, sealings[0].oid)
    changed = [name for name, entry in scope.entries().items() if sealed.entry(name) != entry]
    return [name for name in changed if name not in (names.RUN, names.RUNS, names.CLOSED)]


def _next_command(name: str, stage: str | None, work: Work | None, metrics: dict[str, Any]) -> str:
    if stage == names.MERGED:
        return f"git forge close {name}" if metrics.get("validated") else f"git forge validate {name}"
    if metrics.get("council_blocks"):
        return f"git forge council {name}"
    if stage == "sealed":
        return "commit the work" if work and work.branch else f"git forge start {name}"
    if metrics.get("strays"):
        return "git forge check"
    if stage == "published":
        return f"merge it, then: git forge close {name}"
    return f"git forge publish {name}"
