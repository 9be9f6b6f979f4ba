"""Cursor. It gets our hooks, and we do not drive it."""

from gitforge.agents.agent import Agent, Hooks, Json, matcher


def _entry(command: str, tools: str, seconds: int) -> Json:
    return {"command": command, **matcher(tools), "timeout": seconds}


AGENT = Agent(
    "cursor",
    hooks=Hooks(
        ".cursor/hooks.json",
        "Write|StrReplace|Delete|Shell",
        turn_event="beforeSubmitPrompt",
        tool_event="preToolUse",
        stop_event="stop",
        entry=_entry,
        header={"version": 1},
        send_back=lambda reason: {"followup_message": reason},
        tell_person=lambda message: {},  # its stop hook has no way to
        deny=lambda reason: {"permission": "deny", "user_message": reason, "agent_message": reason},
    ),
    signs=(".cursor", ".cursorrules"),
)
