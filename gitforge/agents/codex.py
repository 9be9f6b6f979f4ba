"""Codex."""

from gitforge.agents.agent import Agent

AGENT = Agent(
    "codex",
    work_command="codex exec --sandbox workspace-write -",
    ask_command="codex exec --sandbox read-only --output-schema {schema_file} --output-last-message {answer_file} -",
    settings=(".agents", ".codex"),
    instructions=("agents.md", "agents.override.md"),
)
