"""`git forge council`"""

from typing import Annotated

from typer import Option

from gitforge.agents import choosing
from gitforge.cli import proving
from gitforge.cli.options import (
    Approve,
    Json,
    Model,
    Offline,
    Scope,
    scoped,
)
from gitforge.cli.terminal import Style, Terminal
from gitforge.gates import council
from gitforge.gates.council import Decision
from gitforge.gates.council_members import Choice
from gitforge.gates.run import Run

Overrule = Annotated[str | None, Option(metavar="REASON", help="Go on despite a recorded NO_GO.")]

_STYLES: dict[Choice, Style] = {Choice.GO: "good", Choice.NO_GO: "bad"}


def command(
    scope: Scope = None,
    overrule: Overrule = None,
    model: Model = None,
    offline: Offline = False,
    yes: Approve = False,
    as_json: Json = False,
) -> int:
    """Take pre-flight votes: GO or NO_GO."""
    store, terminal, snapshot = scoped(scope, as_json)
    name = snapshot.name
    if overrule is not None:
        run = Run.of(store, snapshot)
        decision = council.overrule(run, overrule)
    else:
        run = proving.offer_run(store, terminal, snapshot, yes)
        decision = _convene(run, terminal, None if offline else model or store.git.setting("forge.model"))
    _show(terminal, decision)
    result = proving.result_of(run, decision)
    if decision.lets_go_on:
        return terminal.finish(result, f"git forge start {name}")
    return terminal.finish(
        result, f"mend that and ask again, or: git forge council {name} --overrule 'why'", passed=False
    )


def _convene(run: Run, terminal: Terminal, model: str | None) -> Decision:
    author = choosing.choose(run.store.git, model, progress=terminal.progress) if model else None
    decision = council.convene(run, author, terminal.progress)
    if author:
        terminal.progress(f"{author.name}: {author.tokens}")
    return decision


def _show(terminal: Terminal, decision: Decision) -> None:
    for vote in decision.votes:
        terminal.row(vote.member, f"{vote.vote:7}  {vote.reason}", _STYLES.get(vote.vote))
    if decision.overruled:
        terminal.say(f"{Choice.NO_GO}, overruled", "bold")
    else:
        terminal.say(Choice.GO if decision.passed else Choice.NO_GO, "bold")
