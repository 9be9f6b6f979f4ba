"""The Publish gate: proven work is parked until a person approves that exact tree, then pushed with its scope."""

import re
from collections.abc import Callable

from gitforge.errors import ForgeError, Refusal
from gitforge.gates import validator, write_up
from gitforge.gates.push import describe, stray_objection
from gitforge.gates.recording import Run
from gitforge.gates.validator import Validated
from gitforge.git import Git, lines_in, to_text
from gitforge.lifecycle import GateResult
from gitforge.store import leaks, sync
from gitforge.store.branch import Branch, swap
from gitforge.store.evidence import Record
from gitforge.store.work import Work
from gitforge.text import Progress, quiet


def _check(run: Run, work: Work, stage: str, **assumed: int) -> GateResult:
    return run.evidence.lifecycle.check(stage, run.evidence.metrics(work.tree) | work.metrics() | assumed)


def ensure_validated(run: Run, work: Work, progress: Progress = quiet) -> tuple[Run, Validated]:
    """Runs the Proof and the Validator, unless they have passed at this tree."""
    stored = validator.recorded(run, work.tree)
    if stored and _check(run, work, "proven").passed:
        return run, stored
    return validator.validate(run, work, progress)


def is_approved(run: Run, work: Work) -> bool:
    return run.evidence.passed(run.evidence.tree_path("course", work.tree))


def park(run: Run, work: Work) -> Run:
    _require(run, work, "proven")
    refuse_exposures(work)
    parked = {run.evidence.tree_path("park", work.tree): {"tree": work.tree, "waits_for": "a person's approval"}}
    return run.record(f"park: {work.tree[:12]} waits for approval", parked)


def _with_approval(run: Run, work: Work) -> str:
    """The scope's tip with the approval on top. No ref points at it until the remote has it."""
    if is_approved(run, work):
        return run.scope.tip
    who = work.git.identity()
    files: dict[str, Record | str] = {
        f"{run.evidence.folder}/course/report.html": write_up.page(run, work, approver=who),
        f"{run.evidence.folder}/course/pull-request.md": write_up.pull_request(run, work),
        run.evidence.tree_path("course", work.tree): {"passed": True, "tree": work.tree, "by": who},
    }
    drafts = run.drafts(run.scope, f"publish: {work.tree[:12]} approved", files)
    return Branch(run.store, run.scope.name).commit(run.scope.tip, drafts)


def refuse_exposures(work: Work) -> None:
    """The proof is about the tree, and the hooks may be off, so the history is checked here."""
    strays = work.exposures(work.bindings.store.sent)
    objections = [stray_objection(work.scope.name, s.path, s.rule, s.commit, exposed=True) for s in strays]
    if objections:
        raise Refusal(f"the work's history holds a stray\n{describe(objections)}")


def _require(run: Run, work: Work, stage: str, **assumed: int) -> None:
    result = _check(run, work, stage, **assumed)
    if not result.passed:
        raise Refusal("; ".join(map(str, result.failures)), f"See: git forge status {run.scope.name}")


def destination(work: Work, remote: str | None) -> tuple[str, str]:
    """The remote and the branch that the work goes to."""
    if work.branch is None:
        raise ForgeError(
            f"{work.scope.name} has no work branch here", f"Check it out: git forge start {work.scope.name}"
        )
    return sync.choose_remote(work.git, remote, work.branch), work.branch


def _rewritten_tip(git: Git, remote: str, branch: str) -> str | None:
    """The remote branch's last known tip, if the local branch once held it and has since been rebased or amended."""
    tip = git.commit(f"refs/remotes/{remote}/{branch}")
    if tip is None:
        return None
    former_tips = git.lines("rev-list", "--walk-reflogs", f"refs/heads/{branch}", "--")
    never_held = git.lines("rev-list", "-1", "--stdin", tip, stdin=lines_in(f"^{oid}" for oid in former_tips))
    return None if never_held else tip


def _lease(work: Work, remote: str, branch: str, may_replace: Callable[[], bool]) -> list[str]:
    """The option that lets a push replace our own old commits on the remote, and nobody else's."""
    old_tip = _rewritten_tip(work.git, remote, branch)
    if old_tip is None or work.git.is_ancestor(old_tip, work.tip):
        return []
    if not may_replace():
        raise Refusal(
            f"{remote}/{branch} has your commits from before a rebase or an amend, so nothing is published",
            f"Replace them, unless someone has pushed since: git forge publish {work.scope.name} --force-with-lease",
        )
    return [f"--force-with-lease=refs/heads/{branch}:{old_tip}"]


def _reconciled(run: Run, remote: str) -> Run:
    sync.fetch(run.store, remote)
    scope = sync.reconcile(run.store, run.scope.name, remote)
    if scope.run != run.id:
        raise Refusal(
            f"{remote} has amended {scope.name} to {scope.run}",
            f"Prove it under that run: git forge publish {scope.name}",
        )
    sent = run.store.git.commit(run.store.tracking_ref(remote, scope.name))
    leaks.refuse_in_scope(run.store.git, run.store.branch(scope.name), scope.tip, sent)
    return Run.of(run.store, scope)


def publish(run: Run, work: Work, remote: str | None, may_replace: Callable[[], bool]) -> str:
    """Pushes the approved commit, wherever its branch has moved since, with the approval: both or neither."""
    git = work.git
    remote, branch = destination(work, remote)
    scope_ref = run.store.ref(run.scope.name)
    lease = _lease(work, remote, branch, may_replace)
    for _ in range(sync.ATTEMPTS):
        run = _reconciled(run, remote)
        _require(run, work, "published", approved=1)
        approved = _with_approval(run, work)
        refspecs = (f"{work.tip}:refs/heads/{branch}", f"{approved}:{scope_ref}")
        done = git.call("push", "--atomic", "--porcelain", *lease, "--", remote, *refspecs)
        if done.returncode == 0:
            if not swap(git, scope_ref, approved, run.scope.tip):
                _reconciled(run, remote)
            if not git.setting(f"branch.{branch}.merge"):
                git.call("branch", f"--set-upstream-to=refs/remotes/{remote}/{branch}", branch)
            return f"{remote}/{branch}"
        if re.search(rf":refs/heads/{re.escape(branch)}\t\[rejected\] \((non-fast|fetch|stale)", to_text(done.stdout)):
            raise Refusal(
                f"{remote}/{branch} has commits that the work lacks, so nothing is published",
                f"Take them in, then publish again: git pull --rebase {remote} {branch}",
            )
        if not sync.lost_a_race(done):
            break
    raise sync.push_error(remote, done)
