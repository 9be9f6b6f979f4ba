"""Codex."""

from collections.abc import Sequence

from gitforge.agents.agent import Agent, Hooks, Json, Reply, of_type

_EXEC = "codex exec --json --ephemeral"


def _unwrap(printed: Sequence[Json]) -> Reply | None:
    if failures := of_type(printed, "turn.failed"):
        return Reply(failures[-1]["error"]["message"], failed=True)
    usages = [turn["usage"] for turn in of_type(printed, "turn.completed")]
    if not usages:
        return None
    items = [event["item"] for event in of_type(printed, "item.completed")]
    messages = [item["text"] for item in of_type(items, "agent_message")]
    return Reply(
        messages[-1] if messages else "",
        input_tokens=sum(usage["input_tokens"] for usage in usages),
        output_tokens=sum(usage["output_tokens"] for usage in usages),
    )


AGENT = Agent(
    "codex",
    work_command=f"{_EXEC} --sandbox workspace-write -",
    ask_command=f"{_EXEC} --sandbox read-only --output-schema {{schema_file}} -",
    unwrap=_unwrap,
    settings=(".agents", ".codex"),
    instructions=("agents.md", "agents.override.md"),
    loads_instructions=True,
    hooks=Hooks(".codex/hooks.json", "apply_patch|Bash"),
    signs=(".codex",),
)
