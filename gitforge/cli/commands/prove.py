"""`git forge prove`"""

from typing import Annotated

from typer import Option

from gitforge.cli import judgements, proving
from gitforge.cli.options import (
    Approve,
    Json,
    Rev,
    Scope,
    scoped,
)
from gitforge.gates.proof import prove

Units = Annotated[list[str] | None, Option(metavar="UNIT", help="Only this unit. May be repeated.")]
Fresh = Annotated[bool, Option("--fresh", help="Reuse no evidence.")]


def command(
    scope: Scope = None,
    unit: Units = None,
    fresh: Fresh = False,
    rev: Rev = None,
    yes: Approve = False,
    as_json: Json = False,
) -> int:
    """Run each unit's commands on exactly the committed tree."""
    store, terminal, snapshot = scoped(scope, as_json)
    run = proving.offer_run(store, terminal, snapshot, yes)
    work = proving.committed_work(run, terminal, rev)
    proved = prove(run, work, unit or (), fresh, terminal.progress)
    for proof in proved.units:
        words = f"{proof.outcome}: {proof.reason}" if proof.reason else proof.outcome
        terminal.row(proof.unit, words, "good" if proof.stands else "bad")
        judgements.show_output(terminal, proof.tail, proof.log)
        terminal.row("", proof.remedy)
    result = proving.result_of(run, proved)
    if proved.passed:
        return terminal.finish(result, f"git forge validate {snapshot.name}")
    return terminal.finish(result, f"mend that and commit, then: git forge prove {snapshot.name}", passed=False)
