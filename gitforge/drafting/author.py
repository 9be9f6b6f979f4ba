"""What every author does: is asked, has its answer checked, and is asked again with the faults.

Pydantic is slow to load, so it and `answers` are imported only when an author is asked.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from gitforge import markdown, secrets
from gitforge.drafting import author_prompts
from gitforge.errors import ForgeError
from gitforge.git import Git
from gitforge.markdown import Document
from gitforge.model.outline import Outline
from gitforge.model.seal import Seal
from gitforge.steps.step import Context, Step
from gitforge.store.snapshot import Snapshot
from gitforge.text import Progress, one_line, printable

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

    from gitforge.drafting.answers import Answer

DEFAULT_ATTEMPTS = 3
MAX_FAULTS = 10
GO_ON = "Finished steps are kept. Run the command again, or go on without an author by adding --offline."

Shape = TypeVar("Shape", bound="Answer")
Result = TypeVar("Result")


@dataclass
class Tokens:
    """What an author has used so far. False until it reports any."""

    input: int = 0
    output: int = 0

    def add(self, input: int, output: int) -> None:
        self.input += input
        self.output += output

    def __bool__(self) -> bool:
        return bool(self.input or self.output)

    def __str__(self) -> str:
        return f"{self.input:,} tokens in, {self.output:,} out"


class Ballot(NamedTuple):
    go: bool
    reason: str


class Author(ABC):
    def __init__(self, git: Git, name: str, progress: Progress) -> None:
        self.git = git
        self.name = name
        self.progress = progress
        self.tokens = Tokens()

    @abstractmethod
    def complete(self, prompt: str, schema: dict[str, Any], base: str) -> str:
        """The raw answer, which should be JSON of this schema. `base` is the commit that it is about."""

    def spike(self, scope: Snapshot) -> str | None:
        """A throwaway patch that tests the approach, from an author that can write one."""
        return None

    def outline(self, prompt: str, drawn: Outline, base: str) -> Outline:
        from gitforge.drafting.answers import Plan

        def accept(answer: Plan) -> Outline:
            improved = answer.outline(drawn)
            lost = [text for text in drawn.exclusions if text not in improved.exclusions]
            if lost:
                raise ForgeError("\n".join(f"keep this exclusion word for word: {text}" for text in lost))
            return improved

        request = author_prompts.for_outline(prompt, Plan.of(drawn).model_dump_json())
        return self._ask("outline", request, Plan, base, accept)

    def improve(self, step: Step, context: Context, draft: Document, base: str) -> Document:
        from gitforge.drafting.answers import Artifact

        # The user's own background is not the author's to rewrite, and may be long.
        held_back = tuple(section for section in draft.sections if section.title == "Background")
        shown = replace(draft, sections=tuple(section for section in draft.sections if section not in held_back))

        def accept(answer: Artifact) -> Document:
            written = answer.document()
            whole = replace(written, sections=written.sections + held_back, intro=draft.intro)
            # What is checked is what later steps will read back.
            document = step.settle(markdown.read(printable(markdown.write(whole)), step.output))
            faults = step.problems(document, context) or list(step.keeps(draft, document))
            if faults:
                raise ForgeError("\n".join(map(one_line, faults[:MAX_FAULTS])))
            return document

        request = author_prompts.for_step(step, context, draft, Artifact.of(shown).model_dump_json())
        return self._ask(step.name, request, Artifact, base, accept)

    def vote(self, seal: Seal, base: str) -> Ballot:
        from gitforge.drafting.answers import Vote

        def accept(answer: Vote) -> Ballot:
            return Ballot(answer.go, answer.reason)

        return self._ask("vote", author_prompts.for_vote(seal), Vote, base, accept)

    def _ask(self, what: str, request: str, shape: type[Shape], base: str, accept: Callable[[Shape], Result]) -> Result:
        """`accept` turns an answer into the result, or raises the faults as a ForgeError."""
        from pydantic import ValidationError

        schema = shape.model_json_schema()
        prompt = author_prompts.framed(request, schema)
        attempts = self.git.number("forge.attempts", DEFAULT_ATTEMPTS)
        faults = retry = ""
        for attempt in range(1, attempts + 1):
            again = f", attempt {attempt}" if attempt > 1 else ""
            self.progress(f"{what}: asking {self.name}{again}")
            raw = secrets.redact(self.complete(secrets.redact(prompt + retry), schema, base))
            try:
                return accept(shape.model_validate_json(_json_in(raw)))
            except ValidationError as error:
                faults = "\n".join(map(_fault, error.errors()[:MAX_FAULTS]))
            except ForgeError as error:
                faults = error.message
            retry = author_prompts.retry(raw, faults)
        raise ForgeError(f"{self.name} gave no valid {what} in {attempts} attempts:\n{faults}", GO_ON)


def _json_in(raw: str) -> str:
    """The outermost object, less any prose or code fence around it."""
    return raw[raw.find("{") : raw.rfind("}") + 1] or raw


def _fault(error: "ErrorDetails") -> str:
    place = ".".join(map(str, error["loc"])) or "the answer"
    return f"{place}: {error['msg']}"
