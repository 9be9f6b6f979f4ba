"""For an agent that drives: a skill, and Claude Code's pre-edit hook."""

import json
from pathlib import Path
from typing import Any

from gitforge.errors import ForgeError
from gitforge.resources import data_text
from gitforge.seal import Source
from gitforge.text import read_file, write_file

_SKILLS = (".agents/skills/git-forge/SKILL.md", ".claude/skills/git-forge/SKILL.md")
_SETTINGS = ".claude/settings.json"
# The file may be tracked, so the command names no path of this machine.
_COMMAND = '"$(git config forge.python || echo python3)" -P -m gitforge hook pre-edit'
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


def install(top: Path) -> list[str]:
    settings, guards = _settings(top)
    if _GUARD not in guards:
        guards.append(_GUARD)
        _save(top, settings)
    for place in _SKILLS:
        write_file(top / place, data_text("SKILL.md"))
    return [*_SKILLS, _SETTINGS]


def uninstall(top: Path) -> None:
    settings, guards = _settings(top)
    if _GUARD in guards:
        guards.remove(_GUARD)
        settings["hooks"] = {event: hooks for event, hooks in settings["hooks"].items() if hooks}
        _save(top, {key: value for key, value in settings.items() if value or key != "hooks"})
    for place in _SKILLS:
        (top / place).unlink(missing_ok=True)
