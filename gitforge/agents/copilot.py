"""Copilot CLI. It gets our hooks, and we do not drive it."""

from gitforge.agents.agent import Agent, Hooks, Json, matcher


def _entry(command: str, tools: str, seconds: int) -> Json:
    return {"type": "command", **matcher(tools), "bash": command, "timeoutSec": seconds}


AGENT = Agent(
    "copilot",
    hooks=Hooks(
        ".github/hooks/git-forge.json",
        "create|edit|apply_patch|bash",
        turn_event="userPromptSubmitted",
        tool_event="preToolUse",
        stop_event="agentStop",
        entry=_entry,
        header={"version": 1},
        tell_person=lambda message: {"type": "progress", "message": message},
        deny=lambda reason: {"permissionDecision": "deny", "permissionDecisionReason": reason},
    ),
    signs=(".copilot", ".github/copilot", ".github/copilot-instructions.md"),
)
