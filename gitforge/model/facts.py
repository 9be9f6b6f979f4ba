"""What a step may know about the base commit. Every answer depends on that commit alone."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple, Protocol

from gitforge.model.paths import Paths
from gitforge.model.proof_commands import Runner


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

    @property
    def location(self) -> str:
        return f"{self.path}:{self.line}"


class Match(StrEnum):
    """How a lead was found. research.md stores it under the key `match`."""

    NAMED = "named"  # the request, an answer or an imported task names the path
    TRACE = "trace"  # it is in a stack trace
    DEFINITION = "definition"  # it defines a name in the request
    USE = "use"  # it uses a name that is to be renamed, moved or removed
    WORDS = "words"  # its text has words of the request
    PATH = "path"  # only its path has
    WEAK = "weak"  # it ranks too low to have been looked into


class Lead(NamedTuple):
    place: Place
    match: Match
    terms: tuple[str, ...] = ()  # the words or names that matched
    likelihood: float = 0.0

    @property
    def reason(self) -> str:
        """The match in words, to follow the lead's path."""
        # Hooks load the model, and must not pay for the Markdown module.
        from gitforge.markdown import span_list

        match self.match:
            case Match.NAMED:
                return "is named in the request"
            case Match.TRACE:
                return "is in the stack trace"
            case Match.DEFINITION:
                return f"defines {span_list(self.terms)}"
            case Match.USE:
                return f"has {span_list(self.terms)}"
            case Match.WORDS:
                noun = "words" if len(self.terms) > 1 else "word"
                return f"has the {noun} {', '.join(self.terms)}"
            case Match.PATH:
                return "matches by its path"
            case Match.WEAK:
                return "is a weaker match"


class Ranking(NamedTuple):
    files: list[Lead]  # best first
    tests: list[Lead]
    likely: list[Lead]  # those of the files that belong in the bounds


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
