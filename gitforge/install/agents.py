"""For an agent that drives: a skill, a guard before each tool, and the hooks around a turn."""

import json
import re
import shlex
import shutil
from pathlib import Path
from typing import Any

from gitforge.agents import AGENTS, HOOKS
from gitforge.agents.agent import Agent, Json
from gitforge.errors import ForgeError
from gitforge.files import data_text, read_file, write_file
from gitforge.model.names import STOP_SECONDS
from gitforge.model.seal import Source

_SKILLS = sorted({f"{agent.skills_folder}/git-forge/SKILL.md" for agent in AGENTS})
_QUICK_SECONDS = 60
# The files may be tracked, so a command names no path of this machine.
_FIND_THE_TOOL = 'python=$(git config forge.python) && set -- "$python" -m gitforge || set -- git-forge'
# Exit code 2 blocks the tool. Any other failure, as on a machine without git forge, passes in silence.
_GUARD = 'said=$(PYTHONSAFEPATH=1 "$@" hook pre-edit 2>&1); [ $? -ne 2 ] || { printf "%s\\n" "$said" >&2; exit 2; }'
_OURS = re.compile(r"-m gitforge.* (hook pre-edit|on agent-)")  # of this version or an earlier one

Settings = dict[str, Any]


def install(top: Path) -> list[str]:
    """Returns the files that hold it all. One that cannot be read stops it before anything is written."""
    settings = {agent.name: _read(top, agent.name) for agent in AGENTS if agent.hooks and _is_in_use(top, agent)}
    for name, old in settings.items():
        new = {**HOOKS[name].header, **_without_ours(old)}
        by_event = new.setdefault("hooks", {})
        for event, entry in entries(name).items():
            by_event[event] = [*by_event.get(event, ()), entry]
        if new != old:
            _save(top, name, new)
    for path in _SKILLS:
        write_file(top / path, data_text("SKILL.md"))
    return [*_SKILLS, *(HOOKS[name].file for name in settings)]


def uninstall(top: Path) -> None:
    for name, hooks in HOOKS.items():
        file = top / hooks.file
        if not (file.exists() and _OURS.search(read_file(file))):
            continue
        theirs = _without_ours(_read(top, name))
        if theirs == hooks.header:
            file.unlink()
        else:
            _save(top, name, theirs)
    for path in _SKILLS:
        (top / path).unlink(missing_ok=True)


def entries(agent: str) -> dict[str, Json]:
    """Our hooks, by the agent's names for their events."""
    hooks = HOOKS[agent]
    guard = _answering(f"agent-tool {agent}") if hooks.deny else _in_sh(_GUARD)
    return {
        hooks.turn_event: hooks.entry(_answering("agent-prompt"), "", _QUICK_SECONDS),
        hooks.tool_event: hooks.entry(guard, hooks.tools, _QUICK_SECONDS),
        hooks.stop_event: hooks.entry(_answering(f"agent-stop {agent}"), "", STOP_SECONDS),
    }


def _answering(event: str) -> str:
    """A hook that says all on standard output, so that no failure can block anything."""
    return _in_sh(f'PYTHONSAFEPATH=1 "$@" on {event} 2>/dev/null || true')


def _in_sh(script: str) -> str:
    """Codex runs a hook in the user's own shell, which may be of any kind."""
    return f"sh -c {shlex.quote(f'{_FIND_THE_TOOL}; {script}')}"


def _is_in_use(top: Path, agent: Agent) -> bool:
    places = [folder / sign for folder in (top, Path.home()) for sign in agent.signs]
    has_hooks = (top / HOOKS[agent.name].file).exists()
    return not agent.signs or has_hooks or any(map(Path.exists, places)) or shutil.which(agent.name) is not None


def _without_ours(settings: Settings) -> Settings:
    """An event that had only ours goes too."""
    by_event = {}
    for event, listed in settings.get("hooks", {}).items():
        if not isinstance(listed, list) or not listed:
            by_event[event] = listed
        elif theirs := [hook for hook in listed if not _OURS.search(json.dumps(hook))]:
            by_event[event] = theirs
    return {key: by_event if key == "hooks" else value for key, value in settings.items() if key != "hooks" or by_event}


def _read(top: Path, agent: str) -> Settings:
    name = HOOKS[agent].file
    text = read_file(top / name).strip() if (top / name).exists() else ""
    try:
        settings = Source(name, text or "{}").data()
    except ForgeError as error:
        raise ForgeError(error.message, "Make it plain JSON, with no comments, and run this again.") from None
    by_event = settings.get("hooks", {})
    for event in entries(agent):
        if not isinstance(by_event, dict) or not isinstance(by_event.get(event, []), list):
            raise ForgeError(f"{name}: hooks.{event} must be a list", "Mend it, and run this again.")
    return settings


def _save(top: Path, agent: str, settings: Settings) -> None:
    write_file(top / HOOKS[agent].file, spelled(settings))


def spelled(settings: Json) -> str:
    return json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
