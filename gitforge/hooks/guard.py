"""Claude Code's pre-edit hook: blocks a write outside the bounds. Only exit code 2 blocks."""

import json
import os
import sys

from gitforge.errors import ForgeError
from gitforge.gates.push import describe, stray_objection, widening_hint
from gitforge.git import Git
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store

BLOCK = 2


def _target(given: bytes) -> str | None:
    try:
        call = json.loads(given)
        path = call["tool_input"].get("file_path") or call["tool_input"].get("notebook_path")
        return os.path.realpath(os.path.join(call.get("cwd", ""), path)) if path else None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ForgeError(
            "the pre-edit hook cannot read its input", "It expects Claude Code's PreToolUse JSON."
        ) from None


def _repository(path: str) -> Git | None:
    """The work tree that holds the file, which need not be the agent's own."""
    while path != (path := os.path.dirname(path)):
        if os.path.exists(os.path.join(path, ".git")):
            return Git(path)
    return None


def pre_edit(given: bytes) -> int:
    target = _target(given)
    git = _repository(target) if target else None
    if not (target and git and (binding := Bindings(store := Store(git)).current())):
        return 0
    path = os.path.relpath(target, git.cwd)
    try:
        rule = store.require(binding.scope).seal().bounds.objection(path)
    except ForgeError as error:
        raise ForgeError(error.message, error.hint) from None  # a refusal's exit code would let the edit through
    if rule is None or git.maybe("check-ignore", "-q", "--", f"./{path}") is not None:
        return 0
    refused = stray_objection(binding.scope, path, rule)._replace(hint=widening_hint(binding.scope, path))
    print(f"git forge: edit refused\n{describe([refused])}", file=sys.stderr)
    return BLOCK
