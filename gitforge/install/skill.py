"""For an agent that drives: a skill, and Claude Code's pre-edit hook."""

import json
import re
from pathlib import Path
from typing import Any

from gitforge.errors import ForgeError
from gitforge.files import data_text, read_file, write_file
from gitforge.model.seal import Source

_SKILLS = (".agents/skills/git-forge/SKILL.md", ".claude/skills/git-forge/SKILL.md")
_SETTINGS = ".claude/settings.json"
# The file may be tracked, so the command names no path of this machine.
# Exit code 2 blocks the edit. Any other failure, as on a machine without the tool, passes in silence.
_COMMAND = (
    'python=$(git config forge.python) && set -- "$python" -m gitforge || set -- git-forge; '
    'said=$(PYTHONSAFEPATH=1 "$@" hook pre-edit 2>&1); '
    """[ $? -ne 2 ] || { printf '%s\\n' "$said" >&2; exit 2; }"""
)
_GUARD = {"matcher": "Edit|Write|MultiEdit|NotebookEdit", "hooks": [{"type": "command", "command": _COMMAND}]}


def _settings(top: Path) -> tuple[dict[str, Any], list[Any]]:
    """The settings, and the list of pre-tool hooks inside them."""
    text = read_file(top / _SETTINGS) if (top / _SETTINGS).exists() else ""
    settings = Source(_SETTINGS, text.strip() or "{}").data()
    hooks = settings.setdefault("hooks", {})
    if not isinstance(hooks, dict) or not isinstance(hooks.setdefault("PreToolUse", []), list):
        raise ForgeError(f"{_SETTINGS}: hooks.PreToolUse must be a list", "Mend it, and run this again.")
    return settings, hooks["PreToolUse"]


def _save(top: Path, settings: dict[str, Any]) -> None:
    write_file(top / _SETTINGS, json.dumps(settings, indent=2, ensure_ascii=False) + "\n")


def _others(guards: list[Any]) -> list[Any]:
    """The hooks that are not ours, of this version or an earlier one."""
    return [guard for guard in guards if not re.search(r"-m gitforge.* hook pre-edit", json.dumps(guard))]


def install(top: Path) -> list[str]:
    settings, guards = _settings(top)
    if _GUARD not in guards:
        guards[:] = [*_others(guards), _GUARD]
        _save(top, settings)
    for place in _SKILLS:
        write_file(top / place, data_text("SKILL.md"))
    return [*_SKILLS, _SETTINGS]


def uninstall(top: Path) -> None:
    settings, guards = _settings(top)
    if _others(guards) != guards:
        guards[:] = _others(guards)
        settings["hooks"] = {event: hooks for event, hooks in settings["hooks"].items() if hooks}
        _save(top, {key: value for key, value in settings.items() if value or key != "hooks"})
    for place in _SKILLS:
        (top / place).unlink(missing_ok=True)
