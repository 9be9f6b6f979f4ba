"""`git forge audit`"""

import os
from typing import Annotated

from typer import Argument, Option

from gitforge.auditing.auditor import audit
from gitforge.auditing.result import Audit
from gitforge.cli import annotations, github, judgements
from gitforge.cli.options import Budget, GitHub, Json, opened
from gitforge.cli.terminal import Terminal
from gitforge.errors import ForgeError
from gitforge.files import write_file
from gitforge.pages import summary
from gitforge.verdict.findings import Verdict

Range = Annotated[
    str | None,
    Argument(
        metavar="[RANGE]",
        help="Such as main..HEAD, a branch or a merged commit. By default this branch, with its uncommitted work.",
    ),
]
Same = Annotated[bool, Option("--same", help="It is a refactoring, so no test need fail without it.")]
Fresh = Annotated[bool, Option("--fresh", help="Run everything, and use nothing of an earlier audit.")]
Html = Annotated[str | None, Option(metavar="FILE", help="Also write a page that holds the diff.")]
Markdown = Annotated[bool, Option("--markdown", help="Print text for a pull request.")]
GitLab = Annotated[str | None, Option(metavar="FILE", help="Also write annotations, as GitLab's code quality report.")]
AllowReview = Annotated[bool, Option("--allow-review", help="Exit 0 unless the verdict is fail.")]


def command(
    span: Range = None,
    same: Same = False,
    budget: Budget = None,
    fresh: Fresh = False,
    html: Html = None,
    markdown: Markdown = False,
    github_actions: GitHub = False,
    gitlab: GitLab = None,
    allow_review: AllowReview = False,
    as_json: Json = False,
) -> int:
    """Judge any change, with no scope, and say which lines to read."""
    if markdown and as_json:
        raise ForgeError("--markdown and --json both print the result", "Give one. A second audit runs nothing again.")
    _, terminal = opened(as_json)
    result = audit(span, same=same, budget=budget, fresh=fresh, html=html, progress=terminal.passing_progress)
    terminal.end_progress()
    if markdown:
        terminal.say(result.markdown().rstrip())
    else:
        _show(terminal, result, html)
    if github_actions:
        github.report(annotations.of_audit(result), result.markdown(), as_json)
    if gitlab:
        write_file(os.path.abspath(gitlab), annotations.for_gitlab(annotations.of_audit(result)))
    return terminal.finish(result, passed=result.passed or (allow_review and result.verdict is Verdict.REVIEW))


def _show(terminal: Terminal, result: Audit, page: str | None) -> None:
    terminal.say(f"{result.title}: {result.size}", "bold")
    if not result.files:
        terminal.say("To audit the last commit: git forge audit HEAD^!")
        return
    judgement = result.judgement
    terminal.say()
    judgements.show_evidence(terminal, judgement)
    judgements.show_findings_briefly(terminal, judgement.findings)
    judgements.show_map(terminal, judgement)
    terminal.field("Note", judgement.notes, "dim", most=3)
    if result.is_repeated:
        terminal.row("Note", "These files were audited before; --fresh runs the tests again", "dim")
    terminal.row("Page", page)
    terminal.say(f"\n{summary.conclusion(judgement)}", summary.TONES[result.verdict])
