"""For an agent that drives: a skill, and a hook that asks before each edit."""

import json
import re
from pathlib import Path
from typing import Any

from gitforge.agents import AGENTS
from gitforge.agents.agent import EditGuard
from gitforge.errors import ForgeError
from gitforge.files import data_text, read_file, write_file
from gitforge.model.seal import Source

_SKILLS = sorted({f"{agent.skills_folder}/git-forge/SKILL.md" for agent in AGENTS})
_GUARDS = [agent.edit_guard for agent in AGENTS if agent.edit_guard]
# The file may be tracked, so the command names no path of this machine.
# Exit code 2 blocks the edit. Any other failure, as on a machine without the tool, passes in silence.
_COMMAND = (
    'python=$(git config forge.python) && set -- "$python" -m gitforge || set -- git-forge; '
    'said=$(PYTHONSAFEPATH=1 "$@" hook pre-edit 2>&1); '
    """[ $? -ne 2 ] || { printf '%s\\n' "$said" >&2; exit 2; }"""
)


def install(top: Path) -> list[str]:
    """Returns the files that hold it all."""
    for guard in _GUARDS:
        _add(top, guard)
    for path in _SKILLS:
        write_file(top / path, data_text("SKILL.md"))
    return [*_SKILLS, *(guard.settings_file for guard in _GUARDS)]


def uninstall(top: Path) -> None:
    for guard in _GUARDS:
        _remove(top, guard)
    for path in _SKILLS:
        (top / path).unlink(missing_ok=True)


def _add(top: Path, guard: EditGuard) -> None:
    settings = _read(top, guard)
    hooks = settings["hooks"][guard.event]
    ours = {"matcher": guard.tools, "hooks": [{"type": "command", "command": _COMMAND}]}
    if ours not in hooks:
        settings["hooks"][guard.event] = [*_theirs(hooks), ours]
        _save(top, guard, settings)


def _remove(top: Path, guard: EditGuard) -> None:
    settings = _read(top, guard)
    hooks = settings["hooks"][guard.event]
    if _theirs(hooks) == hooks:
        return
    settings["hooks"][guard.event] = _theirs(hooks)
    settings["hooks"] = {event: listed for event, listed in settings["hooks"].items() if listed}
    if not settings["hooks"]:
        del settings["hooks"]
    _save(top, guard, settings)


def _theirs(hooks: list[Any]) -> list[Any]:
    """The hooks that are not ours, of this version or an earlier one."""
    return [hook for hook in hooks if not re.search(r"-m gitforge.* hook pre-edit", json.dumps(hook))]


def _read(top: Path, guard: EditGuard) -> dict[str, Any]:
    """The settings, with a list for the guard's event."""
    path = top / guard.settings_file
    text = read_file(path).strip() if path.exists() else ""
    settings = Source(guard.settings_file, text or "{}").data()
    by_event = settings.setdefault("hooks", {})
    if not isinstance(by_event, dict) or not isinstance(by_event.setdefault(guard.event, []), list):
        raise ForgeError(f"{guard.settings_file}: hooks.{guard.event} must be a list", "Mend it, and run this again.")
    return settings


def _save(top: Path, guard: EditGuard, settings: dict[str, Any]) -> None:
    write_file(top / guard.settings_file, json.dumps(settings, indent=2, ensure_ascii=False) + "\n")
