"""The arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

from gitforge.cli.terminal import Terminal
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot

Scope = Annotated[
    str | None, Argument(help="A name, a unique prefix or a run id. By default the current branch's scope.")
]
Prompt = Annotated[str | None, Argument(help="What should change, in your own words.")]
PromptFile = Annotated[
    str | None, Option("--file", "-F", metavar="FILE", help="Read the prompt from a file; - is stdin.")
]
Until = Annotated[str | None, Option(metavar="STEP", help="Stop after this step.")]
Approve = Annotated[bool, Option("--yes", "-y", help="Approve the plan's commands in this clone without being asked.")]
SignOff = Annotated[
    list[str] | None,
    Option(metavar="ID", help="Accept a finding that waits for you, or all of a unit's. May be repeated."),
]
Budget = Annotated[
    int | None,
    Option(metavar="SECONDS", min=0, help="For unrelated tests, and for the proof map; 0 for no limit."),
]
GitHub = Annotated[bool, Option("--github", help="Also write GitHub's annotations and job summary.")]
Remote = Annotated[str | None, Option(metavar="NAME", help="By default the one that git push would use.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Agree without being asked.")]
Name = Annotated[str | None, Option(metavar="NAME", help="The scope's name. By default it is drawn from the text.")]
Base = Annotated[str | None, Option(metavar="REV", help="The commit to plan against. By default HEAD.")]
Rev = Annotated[str | None, Option(metavar="REV", help="Judge the work at this commit, not at its branch's tip.")]
NoInput = Annotated[bool, Option("--no-input", help="Ask nothing; record the recommended answers as assumptions.")]
Offline = Annotated[bool, Option("--offline", help="Use no model and no agent, whatever git config says.")]
Model = Annotated[str | None, Option(metavar="PROVIDER:NAME", help="A model as author.")]
Agent = Annotated[
    str | None, Option(metavar="NAME", help="A coding agent: claude, codex, gemini, or one in git config.")
]
Sign = Annotated[bool, Option("--sign", "-S", help="Sign the seal's commit, even if that run is sealed already.")]


def opened(as_json: bool = False, no_input: bool = False) -> tuple[Store, Terminal]:
    store = Store.open()
    return store, Terminal(store.git, as_json, no_input)


def scoped(given: str | None, as_json: bool = False, no_input: bool = False) -> tuple[Store, Terminal, Snapshot]:
    store, terminal = opened(as_json, no_input)
    return store, terminal, Bindings(store).scope(given)
