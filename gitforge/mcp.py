"""The same library calls, for agents. Sealing, amending, approving and publishing stay with the person."""

import asyncio
import inspect
import itertools
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from typing import Any, NamedTuple

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from gitforge.auditing import auditor
from gitforge.drafting import editing, guiding
from gitforge.drafting.investigation import investigate
from gitforge.drafting.pipeline import Pipeline
from gitforge.errors import ForgeError
from gitforge.files import data_text
from gitforge.gates import asking, proof, validator
from gitforge.gates import check as push_gate
from gitforge.gates.run import Run
from gitforge.model import names
from gitforge.specification import spec as specification
from gitforge.specification import why as tracing
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store
from gitforge.store.snapshot import locate
from gitforge.store.work import Work, require_work
from gitforge.text import Progress, as_data, explain, harmless, quiet
from gitforge.verdict.shell import INTERRUPTION
from gitforge.views import drafts
from gitforge.views import status as status_view

Result = dict[str, Any]

_, _, _SKILL_TEXT = data_text("SKILL.md").rpartition("---\n")  # what follows its front matter
server = MCPServer("git-forge", instructions=_SKILL_TEXT.strip())


class _Kind(NamedTuple):
    """Of a tool. A client goes by the annotations in whether to ask its user first."""

    annotations: ToolAnnotations
    lock: AbstractContextManager[object]


_ONLY_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_APPENDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_RUNS_ANYTHING = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)
_stemmer = threading.Lock()  # it is not safe to share between threads
_tests = threading.Lock()  # two runs may share a port or a database

READING = _Kind(_ONLY_READS, nullcontext())
SEARCHING = _Kind(_ONLY_READS, _stemmer)
DRAFTING = _Kind(_APPENDS, _stemmer)
ASKING = _Kind(_APPENDS, nullcontext())
TESTING = _Kind(_RUNS_ANYTHING, _tests)  # the project's tests run outside the client's sandbox

_progress: ContextVar[Progress] = ContextVar("progress", default=quiet)


def _tool(kind: _Kind) -> Callable[[Callable[..., Result]], None]:
    """Each call runs in a thread. It reports its progress, and ends its commands when it is cancelled."""

    def register(function: Callable[..., Result]) -> None:
        async def serve(context: Context, **arguments: Any) -> Result:
            cancelled = threading.Event()
            INTERRUPTION.set(cancelled)
            _progress.set(_reporter(context))
            try:
                return await asyncio.to_thread(_call, kind, cancelled, function, arguments)
            finally:
                cancelled.set()

        # The SDK reads a tool's arguments, and whether it wants the context, from its signature.
        own = inspect.signature(function)
        context = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=Context)
        serve.__signature__ = own.replace(parameters=[*own.parameters.values(), context])  # type: ignore[attr-defined]
        server.tool(function.__name__.rstrip("_"), description=inspect.getdoc(function), annotations=kind.annotations)(
            serve
        )

    return register


def _reporter(context: Context) -> Progress:
    loop = asyncio.get_running_loop()
    numbers = itertools.count(1)

    def report(text: str) -> None:
        asyncio.run_coroutine_threadsafe(context.report_progress(next(numbers), message=harmless(text)), loop)

    return report


def _call(kind: _Kind, cancelled: threading.Event, function: Callable[..., Result], arguments: Result) -> Result:
    try:
        with kind.lock:
            if cancelled.is_set():
                raise KeyboardInterrupt
            return function(**arguments)
    except (ForgeError, OSError, KeyboardInterrupt) as error:
        message, _exit_code = explain(error)
        raise ToolError(message) from None


def _result(value: object) -> Result:
    return dict(as_data(value))


def _run_and_work(scope: str | None) -> tuple[Run, Work]:
    store = Store.open()
    bindings = Bindings(store)
    snapshot = bindings.scope(scope)
    return Run.of(store, snapshot), require_work(bindings, snapshot)


@_tool(SEARCHING)
def research(prompt: str, base: str | None = None) -> Result:
    """Ranks the committed files that a change would touch, with their tests and proposed bounds. Writes nothing."""
    return _result(drafts.findings(investigate(Store.open(), prompt, base)))


@_tool(DRAFTING)
def new(prompt: str, name: str | None = None, base: str | None = None) -> Result:
    """Drafts a scope from the user's request, on a branch of its own. Then ask the user to seal it."""
    store = Store.open()
    drafted = Pipeline(store).new(prompt, name=name, base=base)
    return _result(drafts.summary(store, drafted))


@_tool(DRAFTING)
def next_(scope: str | None = None, done: str | None = None, text: str | None = None) -> Result:
    """Gives the planning step that is due: what to find out, the draft and its syntax. At the end, the whole plan.

    To answer it, name the step in `done` and give its whole file as `text`. With no text, the draft stands.
    """
    store = Store.open()
    bindings = Bindings(store)
    snapshot = guiding.advance(
        Pipeline(store), bindings.scope(scope) if done else bindings.scope_to_read(scope), done, text
    )
    step = guiding.due(snapshot)
    return _result(guiding.task(snapshot, step) if step else drafts.summary(store, snapshot))


@_tool(ASKING)
def ask(why: str, allow: list[str] | None = None, scope: str | None = None) -> Result:
    """Asks the user for the paths in `allow`, or says that you are stuck. It allows nothing: stop, and tell them."""
    store = Store.open()
    return _result(asking.ask(store, Bindings(store).scope(scope), why, allow or ()))


@_tool(READING)
def show(file: str = names.GOAL, scope: str | None = None) -> Result:
    """Reads a file of a scope, such as GOAL.md, research.md or contract.toml. The scope defaults to the branch's."""
    snapshot = Bindings(Store.open()).scope_to_read(scope)
    path = locate(snapshot, file)
    return {"scope": snapshot.name, "file": path, "text": snapshot.text(path)}


@_tool(DRAFTING)
def edit(file: str, text: str, scope: str | None = None) -> Result:
    """Replaces a file of a scope and reruns the later steps. A sealed run stays in force until the user amends it."""
    store = Store.open()
    edited = editing.edit(store, Bindings(store).scope(scope), file, text)
    return _result(drafts.summary(store, Pipeline(store).resume(edited)))


@_tool(READING)
def status(scope: str | None = None) -> Result:
    """A scope's stage, what blocks the next, and the files changed against its bounds."""
    store = Store.open()
    return _result(status_view.status(store, Bindings(store).scope_to_read(scope)))


@_tool(READING)
def check(range: str | None = None, scope: str | None = None, staged: bool = False, strict: bool = False) -> Result:
    """What the push gate would say of the commits on this branch, of a range, or of the staged files."""
    return _result(push_gate.check(Store.open(), range, scope, strict, staged))


@_tool(TESTING)
def audit(range: str | None = None, same: bool = False, budget: int | None = None, fresh: bool = False) -> Result:
    """Judges any change with no scope: what its tests show, what broke, and which changed lines no test would miss.

    By default the branch, uncommitted work included. `same` declares a refactoring. It runs the project's tests.
    """
    return _result(auditor.audit(range, same=same, budget=budget, fresh=fresh, progress=_progress.get()))


@_tool(TESTING)
def prove(scope: str | None = None, unit: str | None = None, fresh: bool = False) -> Result:
    """Runs the units' proofs on the committed work. Uncommitted changes do not count."""
    run, work = _run_and_work(scope)
    return _result(proof.prove(run, work, [unit] if unit else [], fresh, _progress.get()))


@_tool(TESTING)
def validate(scope: str | None = None, budget: int | None = None) -> Result:
    """Judges the committed work: a test must fail without it, and no old test may break. Done only if this passes."""
    run, work = _run_and_work(scope)
    _, validated = validator.validate(run, work, _progress.get(), budget)
    return _result(validated)


@_tool(TESTING)
def link(requirement: str, tests: list[str], scope: str | None = None) -> Result:
    """Names the tests that show one of several requirements. Each must fail without the change, and be no other's."""
    run, work = _run_and_work(scope)
    run, validated = validator.current(run, work, _progress.get())
    _, validated = validator.link(run, work, validated, requirement, tests)
    return _result(validated)


@_tool(READING)
def spec(path: str = "") -> Result:
    """The merged requirements that concern a file or a folder, with their tests. Read them before you change it."""
    return specification.spec(Store.open(), path).data()


@_tool(READING)
def why(line: str) -> Result:
    """Given FILE:LINE, the scope that wrote that line, its requirement and its test."""
    return _result(tracing.why(Store.open(), line))
