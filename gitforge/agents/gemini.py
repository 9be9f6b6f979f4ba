"""Gemini CLI."""

from collections.abc import Sequence

from gitforge.agents.agent import Agent, Hooks, Json, Reply, as_text, grouped, of_type

_EDITS = ("write_file", "replace")
_ALLOWED = "--allowed-tools 'run_shell_command(git proof)' --allowed-tools 'run_shell_command(git forge ask)'"
# Only the stream tells which edits were refused.
_WORK = f"gemini --skip-trust --output-format stream-json --approval-mode auto_edit {_ALLOWED}"


def _unwrap(printed: Sequence[Json]) -> Reply | None:
    last = printed[-1]
    if last.get("type") == "result" and "status" in last:
        return _of_stream(printed)
    if "type" in last or last.keys().isdisjoint({"response", "stats", "error"}):
        return None
    models = last.get("stats", {}).get("models", {}).values()
    return Reply(
        _words_of(last.get("error")) or as_text(last.get("response") or ""),
        input_tokens=sum(model["tokens"].get("prompt", 0) for model in models),
        output_tokens=sum(model["tokens"].get("candidates", 0) for model in models),
        failed=bool(last.get("error")),
    )


def _of_stream(printed: Sequence[Json]) -> Reply:
    result = printed[-1]
    stats = result.get("stats", {})
    said = "".join(each["content"] for each in of_type(printed, "message") if each["role"] == "assistant")
    errors = {each["tool_id"]: each.get("error", {}).get("type") for each in of_type(printed, "tool_result")}
    edits = [call for call in of_type(printed, "tool_use") if call["tool_name"] in _EDITS]
    refused = [edit for edit in edits if errors.get(edit["tool_id"]) == "policy_violation"]
    return Reply(
        _words_of(result.get("error")) or said,
        input_tokens=stats.get("input_tokens", 0),
        output_tokens=stats.get("output_tokens", 0),
        failed=result["status"] != "success",
        refused_edits=tuple(edit["parameters"]["file_path"] for edit in refused),
    )


def _words_of(error: Json | None) -> str:
    return as_text(error.get("message") or error) if error else ""


def _in_milliseconds(command: str, tools: str, seconds: int) -> Json:
    return grouped(command, tools, seconds * 1000)


AGENT = Agent(
    "gemini",
    work_command=f"{_WORK} -p 'Do the task above.'",
    ask_command="gemini --skip-trust --output-format json -p 'Answer as the task above asks.'",
    unwrap=_unwrap,
    settings=(".agents", ".env", ".gemini"),
    instructions=("gemini.md",),
    loads_instructions=True,
    expands_mentions=True,
    hooks=Hooks(
        ".gemini/settings.json",
        f"^({'|'.join(_EDITS)}|run_shell_command)$",
        turn_event="BeforeAgent",
        tool_event="BeforeTool",
        stop_event="AfterAgent",
        entry=_in_milliseconds,
    ),
    signs=(".gemini", "GEMINI.md"),
)
