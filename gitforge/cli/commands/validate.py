"""`git forge validate`"""

from gitforge.cli import proving
from gitforge.cli.options import Approve, Json, Rev, Scope, SignOff, scoped
from gitforge.gates import validator


def command(
    scope: Scope = None, sign_off: SignOff = None, rev: Rev = None, yes: Approve = False, as_json: Json = False
) -> int:
    """Trace each requirement to evidence, and see the tests fail without the change."""
    store, terminal, snapshot = scoped(scope, as_json)
    run = proving.offer_run(store, terminal, snapshot, yes)
    work = proving.committed_work(run, terminal, rev)
    run = validator.sign_off(run, work, sign_off or ())
    run, validated = validator.validate(run, work, terminal.progress)
    proving.show_verdict(terminal, validated)
    return terminal.finish(proving.result_of(run, validated), proving.after_verdict(run, validated), validated.passed)
