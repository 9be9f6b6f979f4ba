"""What an importer is, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gitforge.text import MIB

MAX_SPEC_BYTES = 8 * MIB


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
    as_written: list[str] = field(default_factory=list)  # its lines, before an importer took them apart


@dataclass
class Spec:
    title: str
    requirements: list[Requirement]
    tasks: list[Task]
    summary: list[str] = field(default_factory=list)
    non_goals: list[str] = field(default_factory=list)
    unmapped: list[str] = field(default_factory=list)  # what the user should know was not carried over
    pages: list[Path] = field(default_factory=list)  # the Markdown files of its folder
    checklist: Path | None = None  # the file in which its tasks are ticked


class Importer(NamedTuple):
    looks_for: str  # ends the sentence "Looked for …"
    load: Callable[[Path], Spec | None]  # given a folder or a file; None if that is not this tool's
