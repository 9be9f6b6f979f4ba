"""`git forge link`"""

from typing import Annotated

from typer import Argument, Option

from gitforge.cli import proving
from gitforge.cli.options import Approve, Json, Rev, scoped
from gitforge.errors import ForgeError
from gitforge.gates import links, validator
from gitforge.text import some

Requirement = Annotated[str, Argument(help="Such as R2.")]
Tests = Annotated[list[str] | None, Argument(help="Each test's id, name or file. A terminal offers the candidates.")]
InScope = Annotated[str | None, Option(metavar="SCOPE", help="By default the current branch's.")]


def command(
    requirement: Requirement,
    tests: Tests = None,
    scope: InScope = None,
    rev: Rev = None,
    yes: Approve = False,
    as_json: Json = False,
) -> int:
    """Name the tests that show one of several requirements. Each must fail without the change."""
    store, terminal, snapshot = scoped(scope, as_json)
    run = proving.offer_run(store, terminal, snapshot, yes)
    requirement = links.find_requirement(run, requirement)
    work = proving.committed_work(run, terminal, rev)
    run, validated = validator.current(run, work, terminal.progress)
    if not validated.shown:
        return proving.finish(terminal, run, validated)
    if not tests:
        (wanted,) = (each for each in run.contract.requirements if each.id == requirement)
        tests = proving.PersonAtTerminal(terminal).links(wanted, list(validated.shown))
    if not tests:
        raise ForgeError("no test is named", f"Name one of: {some(validated.shown, 20)}")
    run, validated = validator.link(run, work, validated, requirement, tests)
    proving.finish(terminal, run, validated)
    return 0 if validated.evidence.get(requirement) else 1
