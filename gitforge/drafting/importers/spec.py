"""What an importer is, and what it returns."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gitforge.text import MIB, one_line

MAX_SPEC_BYTES = 8 * MIB


class Block(NamedTuple):
    """A paragraph, a list item, a fence or a heading of a page."""

    file: Path
    number: int  # its place in the file, which tells it from another with the same words
    headings: tuple[str, ...]  # the outermost first
    written: str = ""  # with its line breaks; a heading has none
    depth: int = 0  # 0 for a paragraph, 1 for a list item, 2 for one inside it, and so on
    code: str = ""  # a fence has this, and no text

    @property
    def text(self) -> str:
        return one_line(self.written)

    @property
    def is_heading(self) -> bool:
        return not self.written and not self.code

    def under(self, pattern: str) -> re.Match[str] | None:
        """The innermost heading above it that matches."""
        for heading in reversed(self.headings):
            if match := re.search(pattern, heading, re.IGNORECASE):
                return match
        return None


@dataclass
class Requirement:
    source: str  # its id in the spec
    text: str
    accept: list[str] = field(default_factory=list)


@dataclass
class Task:
    source: str  # its id in the spec
    title: str
    details: list[str] = field(default_factory=list)
    covers: list[str] = field(default_factory=list)  # the sources of requirements
    needs: list[str] = field(default_factory=list)  # the sources of tasks


@dataclass
class Spec:
    title: str
    requirements: list[Requirement]
    tasks: list[Task]
    summary: list[str] = field(default_factory=list)
    non_goals: list[str] = field(default_factory=list)
    unmapped: list[str] = field(default_factory=list)  # what the user should know was not carried over
    folder: Path = Path()
    files: list[Path] = field(default_factory=list)  # all that its folder holds
    taken: set[Block] = field(default_factory=set)  # what is mapped; every other block of its pages is carried
    unpaged: list[Block] = field(default_factory=list)  # what is to be carried, and stands in no page
    checklist: Path | None = None  # the file in which its tasks are ticked


class Importer(NamedTuple):
    looks_for: str  # ends the sentence "Looked for …"
    load: Callable[[Path], Spec | None]  # given a folder or a file; None if that is not this tool's
