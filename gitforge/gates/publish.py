"""The Publish gate: proven work is parked until a person approves that exact tree, then pushed with its scope."""

from gitforge.errors import ForgeError, Refusal
from gitforge.gates import write_up
from gitforge.gates.case import Case, Destination, Person
from gitforge.gates.gate import Gate, Ruling, Standing
from gitforge.gates.run import Records, Run
from gitforge.git import Git, lines_in
from gitforge.model import names
from gitforge.store import leaks, pushing, remotes, sync
from gitforge.store.branch import Branch, swap
from gitforge.store.work import Work


def _rule(case: Case) -> Ruling:
    if case.stopped_by:
        return Ruling(Standing.WAITING)
    if case.may_push:
        case.person.sees_change(case.run, case.work)
    if not _is_approved(case.run, case.work):
        _require(case.run, case.work, "proven")
        case.parked = not _gets_approval(case)
    if case.parked:
        case.run = _park(case.run, case.work)
        return Ruling(Standing.WAITING)
    if case.may_push:
        destination = _destination(case)
        _push(case.run, case.work, destination, case.person)
        case.pushed_to = destination
    return Ruling(Standing.PASSED)


GATE = Gate("publish", _rule)


def _approval_path(run: Run, work: Work) -> str:
    return run.evidence.tree_path(names.APPROVALS_DRAWER, work.tree)


def _is_approved(run: Run, work: Work) -> bool:
    return run.evidence.passed(_approval_path(run, work))


def _require(run: Run, work: Work, stage: str, **assumed: int) -> None:
    if failures := run.reaches(stage, work, **assumed).failures:
        raise Refusal("; ".join(failure.in_words for failure in failures), f"See: git forge status {run.scope.name}")


def _park(run: Run, work: Work) -> Run:
    path = run.evidence.tree_path(names.PARK_DRAWER, work.tree)
    record = {"tree": work.tree, "waits_for": "a person's approval"}
    return run.record(f"park: {work.tree[:12]} waits for approval", {path: record})


def _gets_approval(case: Case) -> bool:
    if not (case.may_push and case.person.can_answer()):
        return False
    return case.person.approves(case.work.tree, _destination(case))


def _destination(case: Case) -> Destination:
    work = case.work
    if work.branch is None:
        name = work.scope.name
        raise ForgeError(f"{name} has no work branch here", f"Check it out: git forge start {name}")
    remote = remotes.choose(work.git, case.remote, work.branch)
    return Destination(remote, work.branch, _first_trunk(case.run, work, remote))


def _first_trunk(run: Run, work: Work, remote: str) -> str:
    """A new project has nothing to be merged into. Its trunk is the branch that HEAD named before the work began."""
    if run.scope.header.base or work.bindings.trunks:
        return ""
    heads = remotes.heads(work.git, remote)
    if any(ref != f"refs/heads/{work.branch}" and not run.store.is_ours(ref) for ref in heads):
        return ""
    binding = work.bindings.of(work.branch)
    began_on = binding.source.removeprefix("refs/heads/") if binding else ""
    return began_on or work.git.setting("init.defaultbranch", "main")


def _push(run: Run, work: Work, destination: Destination, person: Person) -> None:
    """Pushes the approved commit, wherever its branch has moved since, with the approval: both or neither."""
    git = work.git
    remote = destination.remote
    scope_ref = run.store.ref(run.scope.name)
    leases = _leases(work, destination, person)
    for _ in range(sync.ATTEMPTS):
        run = _reconciled(run, remote)
        built_on = {run.scope.name: run.store.tracking_tip(remote, run.scope.name)}
        _require(run, work, "published", approved=1)
        approved_tip = _with_approval(run, work)
        updates = {destination.ref: work.tip, scope_ref: approved_tip}
        if destination.first_trunk:
            updates[f"refs/heads/{destination.first_trunk}"] = work.tip
        pushed = pushing.push(git, remote, updates, atomic=True, leases=leases)
        if pushed.succeeded:
            if not swap(git, scope_ref, approved_tip, run.scope.tip):
                _reconciled(run, remote)
            _track(git, destination)
            return
        if pushed.is_behind(destination.ref):
            raise Refusal(
                f"{destination} has commits that the work lacks, so nothing is published",
                f"Take them in, then publish again: git pull --rebase {remote} {destination.branch}",
            )
        if not sync.lost_a_race(run.store, remote, built_on):
            break
    raise pushed.error()


def _leases(work: Work, destination: Destination, person: Person) -> dict[str, str]:
    """What lets a push replace our own old commits on the remote, and nobody else's."""
    git = work.git
    old_tip = git.commit(destination.tracking_ref)
    if old_tip is None or git.is_ancestor(old_tip, work.tip) or not _once_held(git, destination.ref, old_tip):
        return {}
    if not person.lets_replace():
        raise Refusal(
            f"{destination} has your commits from before a rebase or an amend, so nothing is published",
            f"Replace them, unless someone has pushed since: git forge publish {work.scope.name} --force-with-lease",
        )
    return {destination.ref: old_tip}


def _once_held(git: Git, ref: str, commit: str) -> bool:
    former_tips = git.lines("rev-list", "--walk-reflogs", ref, "--")
    unreached = git.lines("rev-list", "-1", "--stdin", commit, stdin=lines_in(f"^{tip}" for tip in former_tips))
    return not unreached


def _reconciled(run: Run, remote: str) -> Run:
    """The run, with all that the remote has of its scope."""
    store = run.store
    sync.fetch(store, remote)
    scope = sync.reconcile(store, run.scope.name, remote)
    if scope.run != run.id:
        hint = f"Prove it under that run: git forge publish {scope.name}"
        raise Refusal(f"{remote} has amended {scope.name} to {scope.run}", hint)
    sent = store.tracking_tip(remote, scope.name)
    leaks.refuse_in_scope(store.git, store.branch(scope.name), scope.tip, sent)
    return Run.of(store, scope)


def _with_approval(run: Run, work: Work) -> str:
    """The scope's tip with the approval on top. No ref points at it until the remote has it."""
    if _is_approved(run, work):
        return run.scope.tip
    drawer = f"{run.evidence.folder}/{names.APPROVALS_DRAWER}"
    records: Records = {
        f"{drawer}/{names.PULL_REQUEST}": write_up.pull_request(run, work),
        _approval_path(run, work): {"passed": True, "tree": work.tree, "by": work.git.identity()},
    }
    drafts = run.drafts(run.scope, f"publish: {work.tree[:12]} approved", records)
    return Branch(run.store, run.scope.name).commit(run.scope.tip, drafts)


def _track(git: Git, destination: Destination) -> None:
    if not git.setting(f"branch.{destination.branch}.merge"):
        git.call("branch", f"--set-upstream-to={destination.tracking_ref}", destination.branch)
    if trunk := destination.first_trunk:
        git.call("branch", "--track", trunk, f"refs/remotes/{destination.remote}/{trunk}")
