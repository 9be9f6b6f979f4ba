"""What a step may know about the base commit. Every answer depends on that commit alone."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from gitforge.model.paths import Paths

BY_PATH = "matches by its path"  # a lead's reason


class Request(NamedTuple):
    headline: str
    details: str = ""
    folder: str = ""  # where it was typed


class Place(NamedTuple):
    path: str
    line: int
    name: str = ""  # of the definition at or around the line
    text: str = ""  # its signature
    owner: str = ""  # the definition around it, such as a method's class

    @property
    def full_name(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name


class Lead(NamedTuple):
    place: Place
    reason: str
    likelihood: float


class Ranking(NamedTuple):
    files: list[Lead]  # best first
    tests: list[Lead]
    likely: list[Lead]  # those of the files that belong in the bounds


class Runner(NamedTuple):
    changed: str  # runs the tests that the work changes
    everything: str
    source: str  # the file that it was learnt from


class Facts(Protocol):
    @property
    def paths(self) -> Paths: ...

    def text(self, path: str) -> str:
        """A committed text file; empty for a binary, generated, vendored or missing one."""

    def rank(self, request: Request) -> Ranking: ...

    def definitions(self, name: str) -> list[Place]:
        """Where source files define exactly this name."""

    def definition_at(self, path: str, line: int) -> Place | None: ...

    def uses(self, name: str) -> list[Place]:
        """The first line with this name in each source file that has it; none for a very common name."""

    def callers(self, definition: Place) -> list[Place]: ...

    def runner(self, path: str) -> Runner | None:
        """How the tests of the package that holds `path` are run."""

    def owners(self, path: str) -> list[str]: ...

    def companions(self, paths: Sequence[str], typed_in: str) -> dict[str, str]:
        """Patterns for the tests, docs and changelog that go with these files, and what each is."""
