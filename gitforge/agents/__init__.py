"""Coding agents: a file for each, and the loop that drives one."""

from gitforge.agents import claude, codex, gemini
from gitforge.agents.agent import Agent

AGENTS: tuple[Agent, ...] = (
    claude.AGENT,
    codex.AGENT,
    gemini.AGENT,
)
