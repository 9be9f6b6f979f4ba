"""What the commands that draft a scope share: their questions and the draft's summary."""

import dataclasses

from gitforge.agents import choosing
from gitforge.cli import fields
from gitforge.cli.terminal import Terminal
from gitforge.drafting.pipeline import Pipeline
from gitforge.model import names, seal
from gitforge.steps.review import Verdict
from gitforge.steps.step import About, Question
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.text import as_data, one_line
from gitforge.views import drafts
from gitforge.views.drafts import Assumption, Summary


def pipeline_for(store: Store, terminal: Terminal, model: str | None, agent: str | None, offline: bool) -> Pipeline:
    def ask(question: Question) -> str:
        terminal.note(f"\n{question.text}", "bold")
        terminal.note(f"Enter takes: {question.recommended}" if question.recommended else "Enter leaves it open.")
        # No question takes a yes or a no, and as an answer either would replace a test with a person's check.
        while (answer := terminal.ask(">", question.recommended)).lower() in ("n", "no"):
            terminal.note("Type your own answer, or press Enter.")
        return question.recommended if answer.lower() in ("y", "yes") else answer

    author = choosing.choose(store.git, model, agent, offline, terminal.progress)
    return Pipeline(store, author=author, ask=ask if terminal.interactive else None, progress=terminal.progress)


def present(pipeline: Pipeline, terminal: Terminal, scope: Snapshot, yes: bool = False) -> int:
    """Shows the draft, and on a terminal offers to seal it."""
    store = pipeline.store
    name = scope.name
    summary = drafts.summary(store, scope)
    terminal.say(f"{summary.branch}   base {summary.base[:8] or 'none'}, {_authorship(pipeline)}\n", "bold")
    _show(terminal, summary)
    result = as_data(summary)
    if pipeline.author:
        result["tokens"] = dataclasses.asdict(pipeline.author.tokens)
    if summary.due:
        return terminal.finish(result, f"git forge continue {name}")
    if summary.review is Verdict.FAIL:
        file = names.GRILL if summary.questions else "FILE"
        return terminal.finish(result, f"git forge edit {name} {file} && git forge continue {name}", passed=False)
    if scope.run:
        is_in_force = scope.run == seal.run_id(scope.trio().values())
        return terminal.finish(
            result, f"git forge status {name}" if is_in_force else f"git forge amend {name} --why '...'"
        )
    if not terminal.agrees("Seal it and start work?", yes):
        return terminal.finish(result, f"git forge run {name} && git forge start {name}")
    return _seal_and_start(store, terminal, scope)


def _seal_and_start(store: Store, terminal: Terminal, scope: Snapshot) -> int:
    # Most drafts are read first, and do without these.
    from gitforge import scope as scope_gate
    from gitforge.cli import starting

    sealed = scope_gate.commit(store, scope_gate.propose(store, scope))
    terminal.say(f"Sealed {sealed.run}", "good")
    return starting.start(store, terminal, sealed)


def _authorship(pipeline: Pipeline) -> str:
    author = pipeline.author
    if author is None:
        return "no model"
    return f"{author.name}, {author.tokens}" if author.tokens else author.name


def _show(terminal: Terminal, summary: Summary) -> None:
    requirements = (one_line(f"{requirement.id} {requirement.text}", 240) for requirement in summary.requirements)
    advice = "no plain test; if it is yours, add it to issues.md"
    terminal.field("Goal", requirements, most=8)
    terminal.field("Leads", (lead.replace("`", "") for lead in summary.leads), most=3)
    fields.show_bounds(terminal, summary.allow, summary.create, summary.deny)
    terminal.field("Unbound", (f"{text} (matches no path)" for text in summary.unresolved), "wait", most=3)
    fields.show_proofs(terminal, summary.units)
    terminal.field("Not run", (f"{command} ({advice})" for command in summary.passed_over), "wait", most=3)
    terminal.field("Assumed", map(_assumed, summary.assumptions))
    terminal.field("Unmapped", summary.unmapped, "wait", most=8)
    fields.show_overlaps(terminal, summary.overlaps, most=3)
    terminal.row("Review", summary.review, "good" if summary.review is Verdict.PASS else "bad")
    terminal.field("", summary.findings, "wait", most=6)


def _assumed(assumption: Assumption) -> str:
    if assumption.about is About.DONE:
        return f"done means {assumption.answer}"
    return f"{assumption.question} {assumption.answer}"
