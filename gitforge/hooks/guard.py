"""An agent's pre-edit hook: blocks a write outside the bounds. Only exit code 2 blocks."""

import json
import os
import sys

from gitforge.agents import AGENTS
from gitforge.errors import ForgeError
from gitforge.gates import objections
from gitforge.git import Git
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot

ALLOW = 0
BLOCK = 2


def _edited_file(hook_input: bytes) -> str | None:
    try:
        call = json.loads(hook_input)
        for agent in AGENTS:
            if agent.edit_guard and (path := agent.edit_guard.target(call)):
                return os.path.realpath(os.path.join(call.get("cwd", ""), path))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        hint = "It expects Claude Code's PreToolUse JSON."
        raise ForgeError("the pre-edit hook cannot read its input", hint) from None
    return None


def _work_tree_of(path: str) -> str | None:
    """The one that holds the file, which need not be the agent's own."""
    folder = os.path.dirname(path)
    if os.path.exists(os.path.join(folder, ".git")):
        return folder
    return None if folder == path else _work_tree_of(folder)


def pre_edit(hook_input: bytes) -> int:
    target = _edited_file(hook_input)
    work_tree = _work_tree_of(target) if target else None
    if target is None or work_tree is None:
        return ALLOW
    store = Store(Git(work_tree))
    bindings = Bindings(store)
    binding = bindings.current()
    if binding is None:
        return ALLOW
    path = os.path.relpath(target, work_tree)
    try:
        scope = store.require(binding.scope)
        rule = scope.seal().bounds.objection(path, lambda _: _is_new(bindings, scope, path))
    except ForgeError as error:
        raise ForgeError(error.message, error.hint) from None  # a refusal's exit code would let the edit through
    if rule is None or _is_ignored(store.git, path):
        return ALLOW
    objection = objections.to_edit(binding.scope, path, rule)
    print(f"git forge: edit refused\n{objections.describe([objection])}", file=sys.stderr)
    return BLOCK


def _is_new(bindings: Bindings, scope: Snapshot, path: str) -> bool:
    from gitforge.store.work import newness  # most edits do without

    return newness(bindings, scope, bindings.git.commit("HEAD"))(path)


def _is_ignored(git: Git, path: str) -> bool:
    return git.maybe("check-ignore", "-q", "--", f"./{path}") is not None
