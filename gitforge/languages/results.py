"""What a test runner reports, and the shape of a language's way to hear it."""

from collections.abc import Callable, Collection
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from gitforge.languages.language import Loan

FOLDER_VARIABLE = "GIT_FORGE_REPORTS"
"""Names a fresh folder for each command. A runner that reports there unsets it, so that what it starts stays out."""


UNFINISHED = "it did not finish"
"""Ends the message of a test that has started, and was not heard of again."""


def folder_beside(root: Path) -> Path:
    """The one that `FOLDER_VARIABLE` names, given the checkout."""
    return root.parent / "reports"


class State(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"  # an expected failure too
    NOT_LOADED = "not loaded"  # a file or a package that did not import or compile; it stands for all its tests


class Result(NamedTuple):
    file: str  # from the checkout's root; empty if the runner does not tell
    name: str  # with its classes or groups; empty for a whole file or package
    state: State
    case: str = ""  # what follows the name for one of a test's parameters or subtests, such as `[1-2]` or `/empty`
    message: str = ""  # why it failed; shown, never committed

    @property
    def function(self) -> str:
        return "::".join(part for part in (self.file, self.name) if part)

    @property
    def id(self) -> str:
        return self.function + self.case

    @property
    def failed(self) -> bool:
        return self.state in (State.FAILED, State.NOT_LOADED)

    @property
    def has_ended(self) -> bool:
        return not self.message.endswith(UNFINISHED)

    def is_named(self, title: str) -> bool:
        """Whether the test that has this name or title in its source is this one."""
        character_before = self.name.removesuffix(title)[-1:]
        return self.name.endswith(title) and not character_before.isalnum() and character_before != "_"


class Finished(NamedTuple):
    """What a command has left, even if it was stopped for taking too long."""

    root: Path  # the checkout
    folder: Path  # the one that `FOLDER_VARIABLE` named
    files: Collection[str]  # those that the checkout tracks


class Reports(NamedTuple):
    """Gets a result for each test out of any command that starts one of a language's runners, such as `make test`."""

    listen: Callable[[Loan], None]
    """Changes the environment so that the runners report, go on after a failure, and take nothing from a cache."""

    read: Callable[[Finished], list[Result] | None]
    """None if none of its runners ran. An empty list if one ran and found no test."""

    missing_name: str = ""
    """Matches the message of a test that failed only because a name or a module does not exist."""

    crash: str = ""
    """Matches the message of tests that compiled, and did not load because their code failed at its start."""
