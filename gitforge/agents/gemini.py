"""Gemini CLI."""

from collections.abc import Mapping
from typing import Any

from gitforge.agents.agent import Agent, Reply, as_text

_PRINT = "gemini --skip-trust --output-format json"


def _unwrap(printed: Mapping[str, Any]) -> Reply | None:
    if printed.keys().isdisjoint({"response", "stats", "error"}):
        return None
    models = printed.get("stats", {}).get("models", {}).values()
    return Reply(
        as_text(printed.get("error") or printed.get("response") or printed),
        input_tokens=sum(model["tokens"].get("prompt", 0) for model in models),
        output_tokens=sum(model["tokens"].get("candidates", 0) for model in models),
        failed=bool(printed.get("error")),
    )


AGENT = Agent(
    "gemini",
    work_command=f"{_PRINT} --approval-mode auto_edit -p 'Do the task above.'",
    ask_command=f"{_PRINT} -p 'Answer as the task above asks.'",
    unwrap=_unwrap,
    settings=(".agents", ".env", ".gemini"),
    instructions=("gemini.md",),
    expands_mentions=True,
)
