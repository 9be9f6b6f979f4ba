"""Claude Code."""

from collections.abc import Mapping
from typing import Any

from gitforge.agents.agent import Agent, EditGuard, Reply, as_text

_PRINT = "claude -p --safe-mode --setting-sources user --output-format json"


def _unwrap(printed: Mapping[str, Any]) -> Reply | None:
    if printed.keys().isdisjoint({"structured_output", "result", "is_error", "usage"}):
        return None
    usage = printed.get("usage", {})
    return Reply(
        as_text(printed.get("structured_output") or printed.get("result") or printed),
        # Tokens that are read from its cache, or written to it, are counted apart.
        input_tokens=sum(tokens for kind, tokens in usage.items() if kind.endswith("input_tokens")),
        output_tokens=usage.get("output_tokens", 0),
        failed=bool(printed.get("is_error")),
    )


def _edited_file(call: Mapping[str, Any]) -> str | None:
    arguments = call["tool_input"]
    path: str | None = arguments.get("file_path") or arguments.get("notebook_path")
    return path


AGENT = Agent(
    "claude",
    work_command=f"{_PRINT} --permission-mode acceptEdits",
    ask_command=f"{_PRINT} --json-schema {{schema}}",
    unwrap=_unwrap,
    settings=(".claude", ".mcp.json"),
    instructions=("claude.md", "claude.local.md"),
    environment={"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"},
    skills_folder=".claude/skills",
    edit_guard=EditGuard(".claude/settings.json", "PreToolUse", "Edit|Write|MultiEdit|NotebookEdit", _edited_file),
)
