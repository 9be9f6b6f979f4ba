"""`git forge validate`"""

from gitforge.cli import proving
from gitforge.cli.options import Approve, Budget, Json, Rev, Scope, SignOff, scoped
from gitforge.gates import validator


def command(
    scope: Scope = None,
    sign_off: SignOff = None,
    budget: Budget = None,
    rev: Rev = None,
    yes: Approve = False,
    as_json: Json = False,
) -> int:
    """Judge the work: nothing breaks, and each requirement has a test that fails without it."""
    store, terminal, snapshot = scoped(scope, as_json)
    run = proving.offer_run(store, terminal, snapshot, yes)
    work = proving.committed_work(run, terminal, rev)
    # A person signs off what they were shown, and need not wait for the tests again.
    judge = validator.current if sign_off else validator.validate
    run, validated = judge(run, work, terminal.progress, budget)
    run, validated = validator.sign_off(run, work, validated, sign_off or ())
    return proving.finish(terminal, run, validated)
