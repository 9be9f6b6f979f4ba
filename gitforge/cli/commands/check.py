"""`git forge check`"""

from typing import Annotated

from typer import Argument, Option

from gitforge.cli import fields
from gitforge.cli.options import GitHub, Json, opened
from gitforge.cli.terminal import Terminal
from gitforge.gates.check import Checked, check
from gitforge.gates.objections import describe
from gitforge.text import count, one_line

Range = Annotated[
    str | None,
    Argument(metavar="[RANGE]", help="Such as origin/main..HEAD. By default all that HEAD adds to the trunk."),
]
Claim = Annotated[str | None, Option(metavar="SCOPE", help="Judge every commit as this scope's.")]
Strict = Annotated[bool, Option("--strict", help="Every commit needs a scope, and every scope its proof.")]
Staged = Annotated[bool, Option("--staged", help="Judge what is staged.")]
Names = Annotated[bool, Option("--names", help="Print only the scopes' names on stdout, one a line.")]

MOST_ANNOTATIONS = 50


def command(
    span: Range = None,
    scope: Claim = None,
    strict: Strict = False,
    staged: Staged = False,
    names: Names = False,
    github: GitHub = False,
    as_json: Json = False,
) -> int:
    """Run the push gate by hand or in CI."""
    store, terminal = opened(as_json)
    checked = check(store, span, scope, strict, staged)
    if not checked.passed:
        terminal.note(f"git forge: check refused\n{describe(checked.objections)}", None)
    if github:
        _report_to_github(checked, as_json)
    if names:
        terminal.say("\n".join(checked.scopes) if checked.passed else "")
    else:
        _show(terminal, checked, staged)
    following = None
    is_by_hand = not (span or names or github or staged)
    if is_by_hand and checked.passed and len(checked.scopes) == 1:
        following = f"git forge publish {checked.scopes[0]}"
    return terminal.finish(checked, following, checked.passed)


def _report_to_github(checked: Checked, as_json: bool) -> None:
    from gitforge.cli import github  # these are slow to load
    from gitforge.cli.annotations import Annotation
    from gitforge.pages import templates

    objections = checked.objections[:MOST_ANNOTATIONS]
    annotations = [Annotation("error", f"{one_line(str(each))}\n{each.hint}", each.path or "") for each in objections]
    github.report(annotations, templates.render("summary.md", **checked._asdict()), as_json)


def _show(terminal: Terminal, checked: Checked, staged: bool) -> None:
    if checked.passed:
        subject = "What is staged" if staged else count(checked.commits, "commit")
        finding = f"inside the bounds of {', '.join(checked.scopes)}" if checked.scopes else "no scope to check"
        terminal.say(f"{subject}: {finding}", "good")
    for amendments in checked.amendments.values():
        fields.show_amendments(terminal, amendments)
