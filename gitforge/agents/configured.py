"""The agent of a name: the user's own from git config, else one of ours."""

from collections.abc import Sequence

from gitforge.agents import AGENTS
from gitforge.agents.agent import Agent, Json, Reply
from gitforge.errors import ForgeError
from gitforge.git import Git


def _unwrap_any(printed: Sequence[Json]) -> Reply | None:
    replies = (agent.unwrap(printed) for agent in AGENTS)
    return next(filter(None, replies), None)


def agent_named(git: Git, name: str) -> Agent:
    if command := git.setting(f"forge.agent.{name}.command"):
        # The user's command may call any program.
        ask_command = git.setting(f"forge.agent.{name}.ask", command)
        return Agent(name, command, ask_command, unwrap=_unwrap_any, expands_mentions=True)
    known = {agent.name: agent for agent in AGENTS if agent.work_command}
    if name not in known:
        hint = f"Use {', '.join(known)}, or define it: git config forge.agent.{name}.command 'COMMAND'"
        raise ForgeError(f"no agent is named {name!r}", hint)
    return known[name]
