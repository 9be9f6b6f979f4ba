"""Claude Code."""

from collections.abc import Sequence

from gitforge.agents.agent import Agent, Hooks, Json, Reply, as_text

_PRINT = "claude -p --safe-mode --setting-sources user --no-session-persistence --output-format json"
_EDITS = ("Edit", "Write", "MultiEdit", "NotebookEdit")


def _unwrap(printed: Sequence[Json]) -> Reply | None:
    """With `verbose` it prints every message, and the result last."""
    result = printed[-1]
    is_ours = not result.keys().isdisjoint({"structured_output", "result", "is_error"})
    if not is_ours:
        return None
    usage = result.get("usage", {})
    edits = [denial["tool_input"] for denial in result.get("permission_denials", ()) if denial["tool_name"] in _EDITS]
    return Reply(
        as_text(result.get("structured_output") or result.get("result") or result.get("errors") or ""),
        # Tokens that are read from its cache, or written to it, are counted apart.
        input_tokens=sum(tokens for kind, tokens in usage.items() if kind.endswith("input_tokens")),
        output_tokens=usage.get("output_tokens", 0),
        failed=bool(result.get("is_error")),
        refused_edits=tuple(edit.get("file_path") or edit["notebook_path"] for edit in edits),
    )


AGENT = Agent(
    "claude",
    work_command=f"{_PRINT} --permission-mode acceptEdits --allowedTools 'Bash(git proof *)' 'Bash(git forge ask *)'",
    ask_command=f"{_PRINT} --json-schema {{schema}}",
    unwrap=_unwrap,
    settings=(".claude", ".mcp.json"),
    instructions=("claude.md", "claude.local.md"),
    environment={"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"},
    skills_folder=".claude/skills",
    hooks=Hooks(".claude/settings.json", "|".join((*_EDITS, "Bash"))),
)
