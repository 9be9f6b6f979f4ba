"""`git forge next`"""

from typing import Annotated

from typer import Option

from gitforge import markdown
from gitforge.cli import drafting
from gitforge.cli.options import Json, Scope, opened
from gitforge.cli.terminal import Terminal
from gitforge.drafting import guiding
from gitforge.drafting.guiding import Task
from gitforge.drafting.pipeline import Pipeline
from gitforge.files import read_file
from gitforge.steps import DEFAULT_STEPS
from gitforge.store.binding import Bindings

Done = Annotated[str | None, Option(metavar="STEP", help="Answer this step: with -F, or else with its draft as it is.")]
Source = Annotated[str | None, Option("--file", "-F", metavar="PATH", help="The step's whole file; - is stdin.")]


def command(scope: Scope = None, done: Done = None, source: Source = None, as_json: Json = False) -> int:
    """Give an agent the planning step that is due, or take its answer."""
    store, terminal = opened(as_json, no_input=True)
    bindings = Bindings(store)
    pipeline = Pipeline(store)
    snapshot = bindings.scope(scope) if done else bindings.scope_to_read(scope)
    snapshot = guiding.advance(pipeline, snapshot, done, read_file(source) if source else None)
    if step := guiding.due(snapshot):
        return _show(terminal, guiding.task(snapshot, step))
    return drafting.present(pipeline, terminal, snapshot)


def _show(terminal: Terminal, task: Task) -> int:
    terminal.say(f"{task.scope}: step {task.position} of {len(DEFAULT_STEPS)}, {task.step}\n", "bold")
    terminal.say(task.instructions)
    terminal.say("\nWhat is known:", "bold")
    terminal.say("\n".join(f"- {fact}" for fact in task.facts))
    terminal.say(f"\nThe draft of {task.file}:", "bold")
    terminal.say(markdown.fenced(task.draft))
    terminal.say("\nSend the whole file on standard input. If the draft is right as it is, leave out -F -.")
    return terminal.finish(task, f"git forge next {task.scope} --done {task.step} -F -")
