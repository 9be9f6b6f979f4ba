"""All that we know of one coding agent."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

Json = Mapping[str, Any]


class Reply(NamedTuple):
    """An answer, out of the wrapping that its program put around it."""

    text: str
    input_tokens: int = 0
    output_tokens: int = 0
    failed: bool = False  # then the text says why
    refused_edits: Sequence[str] = ()  # the files that its program did not let it write


def matcher(tools: str) -> Json:
    """The part of a hook that limits it to some tools."""
    return {"matcher": tools} if tools else {}


def grouped(command: str, tools: str, seconds: int) -> Json:
    """A hook as Claude Code lists it, and the programs that follow it."""
    return {**matcher(tools), "hooks": [{"type": "command", "command": command, "timeout": seconds}]}


class Hooks(NamedTuple):
    """How the program is made to call us, and how it takes an answer."""

    file: str  # JSON, with a list of hooks at hooks.<event>
    tools: str  # a regular expression for those that edit or run commands
    turn_event: str = "UserPromptSubmit"
    tool_event: str = "PreToolUse"
    stop_event: str = "Stop"
    entry: Callable[[str, str, int], Json] = grouped
    """Given a command, the tools that it is for, and its seconds."""
    header: Mapping[str, int] = {}
    """What the file must hold beside its hooks."""
    send_back: Callable[[str], Json] = lambda reason: {"decision": "block", "reason": reason}
    tell_person: Callable[[str], Json] = lambda message: {"systemMessage": message}
    deny: Callable[[str], Json] | None = None
    """For a program that does not pass on what a hook says when it exits 2."""


class Agent(NamedTuple):
    """Both commands get the prompt on standard input. docs/agents.md lists their placeholders."""

    name: str
    work_command: str = ""  # lets it edit the current folder; empty for a program that we do not drive
    ask_command: str = ""  # gets an answer from it
    unwrap: Callable[[Sequence[Json]], Reply | None] = lambda printed: None
    """Reads the JSON objects that it prints. None if those are not its wrapping."""
    settings: tuple[str, ...] = ()
    """The files and folders by which a repository could configure it, in lower case."""
    instructions: tuple[str, ...] = ()
    """The names of its files of instructions, in lower case."""
    loads_instructions: bool = False
    """Whether it still loads those under our commands."""
    environment: Mapping[str, str] = {}
    """Variables that keep it from attaching files."""
    expands_mentions: bool = False
    """Whether it attaches a file for `@path` in its prompt, and nothing turns that off."""
    skills_folder: str = ".agents/skills"
    hooks: Hooks | None = None
    signs: tuple[str, ...] = ()
    """Paths in a repository or a home that show it to be in use. With none, it always gets the hooks."""


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def of_type(printed: Sequence[Json], kind: str) -> list[Json]:
    return [record for record in printed if record.get("type") == kind]
