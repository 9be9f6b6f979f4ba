"""The same library calls, for agents. Sealing, amending, approving and publishing stay with the person."""

import functools
import threading
from collections.abc import Callable
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from gitforge.drafting import editing, pipeline
from gitforge.errors import ForgeError
from gitforge.files import data_text
from gitforge.gates import check as checking
from gitforge.gates import proof, validator
from gitforge.gates.recording import Run
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot, locate
from gitforge.store.work import require_work
from gitforge.text import as_data, explain
from gitforge.views import drafts
from gitforge.views import status as statuses

Result = dict[str, Any]

server = MCPServer("git-forge", instructions=data_text("SKILL.md").rpartition("---\n")[2].strip())
# The SDK runs tools in threads, and the stemmer is not safe to share between them.
_turn = threading.Lock()


def _tool(function: Callable[..., Result]) -> Callable[..., Result]:
    @functools.wraps(function)
    def guarded(**arguments: Any) -> Result:
        try:
            with _turn:
                return function(**arguments)
        except (ForgeError, OSError) as error:
            raise ToolError(explain(error)[0]) from None

    return server.tool()(guarded)


def _open(scope: str | None) -> tuple[Store, Snapshot]:
    store = Store.open()
    return store, Bindings(store).scope(scope)


@_tool
def research(prompt: str, base: str | None = None) -> Result:
    """Ranks the committed files that a change would touch, with their tests and proposed bounds. Writes nothing."""
    return drafts.findings(pipeline.investigate(Store.open(), prompt, base))


@_tool
def new(prompt: str, name: str | None = None, base: str | None = None) -> Result:
    """Drafts a scope from the user's request, on a branch of its own. Then ask the user to seal it."""
    store = Store.open()
    return drafts.summary(store, pipeline.Pipeline(store).new(prompt, name=name, base=base))


@_tool
def show(file: str = "GOAL.md", scope: str | None = None) -> Result:
    """Reads a file of a scope, such as GOAL.md, research.md or contract.toml. The scope defaults to the branch's."""
    found = Bindings(Store.open()).scope_to_read(scope)
    path = locate(found, file)
    return {"scope": found.name, "file": path, "text": found.text(path)}


@_tool
def edit(file: str, text: str, scope: str | None = None) -> Result:
    """Replaces a file of a scope and reruns the later steps. A sealed run stays in force until the user amends it."""
    store, found = _open(scope)
    return drafts.summary(store, pipeline.Pipeline(store).resume(editing.edit(store, found, file, text)))


@_tool
def status(scope: str | None = None) -> Result:
    """A scope's stage, what blocks the next, and the files changed against its bounds."""
    store = Store.open()
    return dict(as_data(statuses.status(store, Bindings(store).scope_to_read(scope))))


@_tool
def check(range: str | None = None, scope: str | None = None, staged: bool = False, strict: bool = False) -> Result:
    """What the push gate would say of the commits on this branch, of a range, or of the staged files."""
    return dict(as_data(checking.check(Store.open(), range, scope, strict, staged)))


@_tool
def prove(scope: str | None = None, unit: str | None = None, fresh: bool = False) -> Result:
    """Runs the units' proofs on the committed work. Uncommitted changes do not count."""
    store, found = _open(scope)
    work = require_work(Bindings(store), found)
    return dict(as_data(proof.prove(Run.of(store, found), work, [unit] if unit else [], fresh)))


@_tool
def validate(scope: str | None = None) -> Result:
    """Runs the proofs, and again without the change, where they must fail. The work is done only if this passes."""
    store, found = _open(scope)
    return dict(as_data(validator.validate(Run.of(store, found), require_work(Bindings(store), found))[1]))
