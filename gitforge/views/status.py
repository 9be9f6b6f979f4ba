"""Where one scope stands, and what blocks its next stage."""

from typing import Any, NamedTuple

from gitforge.errors import ForgeError
from gitforge.lifecycle import LIFECYCLE
from gitforge.model.names import RUN_TRAILER
from gitforge.store import history
from gitforge.store.amendments import Amendment, amendments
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
    metrics: dict[str, Any]


def _edited_since_sealing(scope: Snapshot) -> list[str]:
    sealing = history.commits(scope.git, "-1", f"--grep=^{RUN_TRAILER}: {scope.run}", scope.tip)
    then = Snapshot(scope.git, scope.name, sealing[0].oid) if sealing else scope
    return [name for name, entry in scope.entries().items() if "." in name and then.entry(name) != entry]


def _before_sealing(store: Store, scope: Snapshot) -> tuple[list[str], str]:
    from gitforge import markdown
    from gitforge.drafting import staleness
    from gitforge.steps import DEFAULT_STEPS, review

    if due := staleness.due(DEFAULT_STEPS, scope):
        return [f"these steps are missing or stale: {', '.join(due)}"], f"git forge continue {scope.name}"
    written = markdown.read(scope.text(review.FILE) or "", review.FILE)
    blockers = [f"the review fails: {finding.text}" for finding in written.items(review.BLOCKING)]
    last_review = staleness.last_runs(scope).get(review.STEP.name)
    if not blockers and last_review and last_review.entry(review.FILE) != scope.entry(review.FILE):
        blockers = _refusals_of_the_scope_gate(store, scope)
    if blockers:
        return blockers, f"git forge edit {scope.name} FILE && git forge continue {scope.name}"
    return ["no run is sealed"], f"git forge run {scope.name}"


def _refusals_of_the_scope_gate(store: Store, scope: Snapshot) -> list[str]:
    """The gate applies the rules again, so a finding that was only deleted from the review still blocks."""
    from gitforge.scope import propose

    try:
        propose(store, scope)
    except ForgeError as error:
        return [error.message]
    return []


def _next(name: str, stage: str, work: Work | None, metrics: dict[str, Any]) -> str:
    if metrics.get("council_blocks"):
        return f"git forge council {name}"
    if stage == "sealed":
        return "commit the work" if work and work.branch else f"git forge start {name}"
    if metrics.get("strays"):
        return "git forge check"
    return f"git forge {'close' if stage == 'published' else 'publish'} {name}"


def status(store: Store, scope: Snapshot) -> Status:
    work = find_work(Bindings(store), scope) if scope.run else None
    (reached, blocked), metrics = measure(scope, work)
    stage, blockers = reached or LIFECYCLE.names[0], list(map(str, blocked.failures)) if blocked else []
    following = _next(scope.name, stage, work, metrics)
    if scope.run is None:
        blockers, following = _before_sealing(store, scope)
    elif edited := _edited_since_sealing(scope):
        blockers.append(f"edited since the seal, and not in force: {', '.join(edited)}")
        following = f"git forge amend {scope.name} --why '...'"
    return Status(
        scope.name,
        stage,
        scope.run,
        title(scope),
        work.branch if work else None,
        blocked.stage if blocked else None,
        blockers,
        following,
        work.touched() if work else [],
        overlaps(store, scope),
        amendments(scope),
        metrics,
    )
