"""Coding agents: a file for each, the loop that drives one, and the verdict on one that wants to stop."""

from gitforge.agents.agent import Agent
from gitforge.registry import gather

AGENTS = gather(__name__, Agent, "claude", "codex", "gemini", "cursor", "copilot")
HOOKS = {agent.name: agent.hooks for agent in AGENTS if agent.hooks}
