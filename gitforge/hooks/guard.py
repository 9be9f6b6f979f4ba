"""An agent's hook before a tool: blocks a write outside the bounds, and the commands that are a person's."""

import json
import os
import sys
from typing import TYPE_CHECKING

from gitforge.errors import ForgeError
from gitforge.hooks import agent_call, persons_commands, shell_commands
from gitforge.hooks.agent_call import Call
from gitforge.model.names import ASK_NOTE
from gitforge.text import harmless, some

if TYPE_CHECKING:  # most commands are let through with no look at the repository
    from gitforge.store.binding import Bindings
    from gitforge.store.snapshot import Snapshot

ALLOW = 0
BLOCK = 2  # no other exit code blocks


def by_exit_code(hook_input: bytes) -> int:
    if reason := _objection(hook_input):
        print(reason, file=sys.stderr)
        return BLOCK
    return ALLOW


def in_json(hook_input: bytes, agent: str) -> int:
    from gitforge.agents import HOOKS

    deny = HOOKS[agent].deny
    if deny and (reason := _objection(hook_input)):
        print(json.dumps(deny(reason)))
    return ALLOW


def _objection(hook_input: bytes) -> str:
    """Where the bounds cannot be told, nothing may be written."""
    try:
        call = agent_call.read(hook_input)
        return _to_command(call) or _to_edits(call.paths)
    except ForgeError as error:
        return harmless(f"git forge: {error}")


def _to_command(call: Call) -> str:
    commands = list(shell_commands.git_commands(call.command)) if "git" in call.command else []
    forbidden = [each for command in commands for each in persons_commands.decisions(command)]
    evasions = [each for command in commands for each in persons_commands.evasions(command)]
    if evasions and _is_bound(call.folder):
        forbidden += evasions
    if not forbidden:
        return ""
    return harmless(
        f"git forge: command refused\n  Only a person may use {some(forbidden)}.\n"
        "Stop, and tell them the command. To ask for wider bounds, or to say that you are stuck: git forge ask"
    )


def _is_bound(folder: str) -> bool:
    """An error of ours must not take an agent's shell away."""
    try:
        bindings = _bindings_around(folder)
        return bindings is not None and bindings.current() is not None
    except ForgeError:
        return False


def _bindings_around(folder: str) -> "Bindings | None":
    """Of the work tree that holds the folder, which need not be the agent's own."""
    from gitforge.git import Git
    from gitforge.store.binding import Bindings
    from gitforge.store.scopes import Store

    if os.path.exists(os.path.join(folder, ".git")):
        return Bindings(Store(Git(folder)))
    parent = os.path.dirname(folder)
    return None if parent == folder else _bindings_around(parent)


def _to_edits(targets: list[str]) -> str:
    if not targets:
        return ""
    from gitforge.gates import objections

    objected = []
    by_work_tree: dict[str | None, Bindings] = {}
    for target in targets:
        bindings = _bindings_around(os.path.dirname(target))
        if bindings is None:
            continue
        bindings = by_work_tree.setdefault(bindings.git.cwd, bindings)
        if binding := bindings.current():
            path = os.path.relpath(target, bindings.git.cwd)
            if rule := _rule_against(bindings, bindings.store.require(binding.scope), path):
                objected.append(objections.to_edit(binding.scope, path, rule))
    return f"git forge: edit refused\n{objections.describe(objected)}" if objected else ""


def _rule_against(bindings: "Bindings", scope: "Snapshot", path: str) -> str | None:
    def is_new(_path: str) -> bool:
        from gitforge.store.work import newness  # most edits do without

        return newness(bindings, scope, bindings.git.commit("HEAD"))(path)

    rule = scope.seal().bounds.objection(path, is_new)
    if rule is None or path == ASK_NOTE:
        return None
    is_ignored = bindings.git.maybe("check-ignore", "-q", "--", f"./{path}") is not None
    return None if is_ignored else rule
