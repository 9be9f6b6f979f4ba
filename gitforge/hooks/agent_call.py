"""What a coding agent gives its hooks.

One reader serves all: Cursor and Copilot CLI also run the hooks of Claude Code's settings, with inputs of their own.
"""

import json
import os
import re
from typing import Any, NamedTuple

from gitforge.errors import ForgeError

_PATH_KEYS = ("file_path", "notebook_path", "path")
_START_OF_PATCH = "*** Begin Patch"
_PATH_IN_PATCH = r"(?m)^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$"


class Call(NamedTuple):
    folder: str
    session: str
    paths: list[str]  # the files that a tool is about to write, with links resolved
    command: str  # what a shell is about to run
    is_continued: bool  # whether a stop hook has kept this turn going
    is_aborted: bool


def read(hook_input: bytes) -> Call:
    try:
        return _call(json.loads(hook_input))
    except (ValueError, KeyError, IndexError, TypeError, AttributeError, RecursionError):
        hint = "It expects the JSON that a coding agent gives its hooks."
        raise ForgeError("the hook cannot read its input", hint) from None


def _call(given: dict[str, Any]) -> Call:
    folder = given.get("workspace_cwd") or given.get("cwd") or (given.get("workspace_roots") or ["."])[0]
    arguments = _arguments(given.get("tool_input") or given.get("toolArgs") or {})
    paths = [arguments[key] for key in _PATH_KEYS if arguments.get(key)]
    command = arguments.get("command") or arguments.get("input") or ""
    if command.lstrip().startswith(_START_OF_PATCH):
        paths += [path.strip() for path in re.findall(_PATH_IN_PATCH, command)]
        command = ""
    return Call(
        folder=os.path.abspath(folder),
        session=str(given.get("session_id") or given.get("sessionId") or given.get("conversation_id")),
        paths=[os.path.realpath(os.path.join(folder, path)) for path in paths],
        command=command,
        is_continued=bool(given.get("stop_hook_active") or given.get("loop_count")),
        is_aborted=given.get("status", "completed") != "completed",
    )


def _arguments(given: Any) -> Any:
    """Copilot CLI gives them as text: JSON, or a bare patch."""
    if not isinstance(given, str):
        return given
    return json.loads(given) if given.startswith("{") else {"command": given}
