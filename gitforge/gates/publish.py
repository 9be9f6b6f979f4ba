"""The Publish gate: proven work is parked until a person approves that exact tree, then pushed with its scope."""

import re

from gitforge import report, sync
from gitforge.errors import ForgeError, Refusal
from gitforge.gates import validator
from gitforge.gates.recording import Run
from gitforge.gates.validator import Validated
from gitforge.git import to_text
from gitforge.lifecycle import GateResult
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
    parked = {run.evidence.tree_path("park", work.tree): {"tree": work.tree, "waits_for": "a person's approval"}}
    return run.record(f"park: {work.tree[:12]} waits for approval", parked)


def approve(run: Run, work: Work) -> Run:
    _require(run, work, "published", approved=1)
    if is_approved(run, work):
        return run
    who = work.git.identity()
    files = {
        f"{run.evidence.folder}/course/report.html": report.page(run, work, approver=who),
        f"{run.evidence.folder}/course/pull-request.md": report.pull_request(run, work),
    }
    approval = {run.evidence.tree_path("course", work.tree): {"passed": True, "tree": work.tree, "by": who}}
    return run.record(f"publish: {work.tree[:12]} approved", {**files, **approval})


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


def push(run: Run, work: Work, remote: str | None = None) -> str:
    """Pushes the approved commit, wherever its branch has moved since, and the scope: both or neither."""
    _require(run, work, "published")
    git, name, (remote, branch) = work.git, run.scope.name, destination(work, remote)
    for _ in range(sync.ATTEMPTS):
        sync.fetch(run.store, remote)
        scope = sync.reconcile(run.store, name, remote)
        if scope.run != run.id:
            raise Refusal(
                f"{remote} has amended {name} to {scope.run}", f"Prove it under that run: git forge publish {name}"
            )
        refspecs = (f"{work.tip}:refs/heads/{branch}", f"{scope.tip}:{run.store.ref(name)}")
        done = git.call("push", "--atomic", "--porcelain", "--", remote, *refspecs)
        if done.returncode == 0:
            if not git.setting(f"branch.{branch}.merge"):
                git.call("branch", f"--set-upstream-to=refs/remotes/{remote}/{branch}", branch)
            return f"{remote}/{branch}"
        if re.search(rf":refs/heads/{re.escape(branch)}\t\[rejected\] \((non-fast|fetch)", to_text(done.stdout)):
            hint = (
                f"Merge it and publish again. If you rebased on purpose: git push --force-with-lease {remote} {branch}"
            )
            raise Refusal(f"{remote}/{branch} has commits that the work lacks", hint)
        if not sync.lost_a_race(done):
            break
    raise sync.push_error(remote, done)
