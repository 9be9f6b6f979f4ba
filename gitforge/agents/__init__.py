"""Coding agents: a file for each, and the loop that drives one."""

from gitforge.agents.agent import Agent
from gitforge.registry import gather

AGENTS = gather(__name__, Agent, "claude", "codex", "gemini")
