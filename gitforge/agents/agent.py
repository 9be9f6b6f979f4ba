"""All that we know of one coding agent."""

import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple


class Reply(NamedTuple):
    """An answer, out of the wrapping that its program put around it."""

    text: str
    input_tokens: int = 0
    output_tokens: int = 0
    failed: bool = False  # then the text says why


class EditGuard(NamedTuple):
    """How the program is made to ask before each edit."""

    settings_file: str  # JSON, with a list of hooks at hooks.<event>
    event: str
    tools: str  # a regular expression for the tools that edit
    target: Callable[[Mapping[str, Any]], str | None]  # the file that a hook's input is about


class Agent(NamedTuple):
    """Both commands get the prompt on standard input. docs/agents.md lists their placeholders."""

    name: str
    work_command: str  # lets it edit the current folder
    ask_command: str  # gets an answer from it
    unwrap: Callable[[Mapping[str, Any]], Reply | None] = lambda printed: None
    """Reads the JSON object that it prints. None if that is not its wrapping."""
    settings: tuple[str, ...] = ()
    """The files and folders by which a repository could configure it, in lower case."""
    instructions: tuple[str, ...] = ()
    """The files of instructions that it loads, in lower case."""
    environment: Mapping[str, str] = {}
    """Variables that keep it from attaching files."""
    expands_mentions: bool = False
    """Whether it attaches a file for `@path` in its prompt, and nothing turns that off."""
    skills_folder: str = ".agents/skills"
    edit_guard: EditGuard | None = None


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
