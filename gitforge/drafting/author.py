"""What every author does: is asked, has its answer checked, and is asked again with the faults."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from gitforge import markdown, secrets
from gitforge.errors import ForgeError
from gitforge.files import data_file, data_text, fill
from gitforge.git import Git
from gitforge.markdown import Document
from gitforge.model import bounds, outline
from gitforge.model.outline import Outline
from gitforge.model.seal import Seal
from gitforge.steps import Context, Step, research
from gitforge.store.snapshot import Snapshot
from gitforge.text import Progress, one_line, printable

if TYPE_CHECKING:
    from gitforge.drafting.answers import Answer

MAX_INPUT_CHARACTERS = 8000
MAX_EXCERPTS, EXCERPT_LINES = 4, 50
DEFAULT_ATTEMPTS = 3
GO_ON = "Finished steps are kept. Run the command again, or go on without an author by adding --offline."

Shape = TypeVar("Shape", bound="Answer")
Result = TypeVar("Result")


class Author(ABC):
    def __init__(self, git: Git, name: str, progress: Progress) -> None:
        self.git, self.name, self.progress = git, name, progress
        self.tokens = {"input": 0, "output": 0}

    @abstractmethod
    def complete(self, prompt: str, schema: dict[str, Any], base: str) -> str:
        """The raw answer, which should be JSON of this schema. `base` is the commit that it is about."""

    def spike(self, scope: Snapshot) -> str | None:
        """A throwaway patch that tests the approach, from an author that can write one."""
        return None

    def _ask(self, what: str, prompt: str, shape: type[Shape], base: str, accept: Callable[[Shape], Result]) -> Result:
        """`accept` turns an answer into the result, or raises the faults as a ForgeError."""
        from pydantic import ValidationError

        schema, faults = shape.model_json_schema(), ""
        prompt = f"{data_text('prompts/author.md')}\n{prompt}\n{fill('prompts/answer.md', schema=json.dumps(schema))}"
        attempts, retry = self.git.number("forge.attempts", DEFAULT_ATTEMPTS), ""
        for attempt in range(1, attempts + 1):
            self.progress(f"{what}: asking {self.name}" + f", attempt {attempt}" * (attempt > 1))
            raw = secrets.redact(self.complete(secrets.redact(prompt + retry), schema, base))
            try:
                return accept(shape.model_validate_json(raw[raw.find("{") : raw.rfind("}") + 1] or raw))
            except ValidationError as error:
                faults = "\n".join(
                    f"{'.'.join(map(str, e['loc'])) or 'the answer'}: {e['msg']}" for e in error.errors()[:10]
                )
            except ForgeError as error:
                faults = error.message
            retry = fill("prompts/retry.md", answer=_clipped(raw, 2000), faults=faults)
        raise ForgeError(f"{self.name} gave no valid {what} in {attempts} attempts:\n{faults}", GO_ON)

    def outline(self, prompt: str, drawn: Outline, base: str) -> Outline:
        from gitforge.drafting.answers import Plan

        def accept(answer: Plan) -> Outline:
            improved = answer.outline(drawn)
            if lost := [text for text in drawn.exclusions if text not in improved.exclusions]:
                raise ForgeError("\n".join(f"keep this exclusion word for word: {text}" for text in lost))
            return improved

        asked = fill(
            "prompts/outline.md", prompt=markdown.fenced(_clipped(prompt)), draft=Plan.of(drawn).model_dump_json()
        )
        return self._ask("outline", asked, Plan, base, accept)

    def improve(self, step: Step, context: Context, draft: Document, base: str) -> Document:
        from gitforge.drafting.answers import Artifact

        # The user's own background is not the author's to rewrite, and may be long.
        held = tuple(section for section in draft.sections if section.title == "Background")
        shown = replace(draft, sections=tuple(section for section in draft.sections if section not in held))

        def accept(answer: Artifact) -> Document:
            written = answer.document()
            text = printable(markdown.write(replace(written, sections=written.sections + held, intro=draft.intro)))
            document = step.settle(markdown.read(text, step.output))
            if faults := step.problems(document, context) or list(step.keeps(draft, document)):
                raise ForgeError("\n".join(map(one_line, faults[:10])))
            return document

        task = data_file(f"prompts/{step.name}.md")
        asked = fill(
            "prompts/step.md",
            task=task.read_text(encoding="utf-8") if task.exists() else f"Improve {step.output}.",
            inputs="\n\n".join(
                f"{name}:\n{markdown.fenced(_input(name, text))}" for name, text in context.files.items()
            ),
            excerpts="\n\n".join(_excerpts(context, draft)) or "None.",
            draft=Artifact.of(shown).model_dump_json(),
        )
        return self._ask(step.name, asked, Artifact, base, accept)

    def vote(self, seal: Seal, base: str) -> tuple[bool, str]:
        from gitforge.drafting.answers import Vote

        terms = markdown.fenced(
            _clipped(json.dumps({"contract": seal.contract, "plan": seal.plan}, ensure_ascii=False))
        )
        asked = fill("prompts/council.md", goal=markdown.fenced(_clipped(seal.goal)), terms=terms)
        return self._ask("vote", asked, Vote, base, lambda answer: (answer.go, answer.reason))


def _clipped(text: str, most: int = MAX_INPUT_CHARACTERS) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}\n[…]\n{text[-most // 2 :]}"


def _input(name: str, text: str) -> str:
    return _clipped(text.rpartition("</style>")[2] if name == outline.FILE else text)


def _excerpts(context: Context, draft: Document) -> Iterator[str]:
    """Numbered lines around what the research cites, from the base commit."""
    cited = map(research.cited, (*draft.items("Leads"), *context.document(research.FILE).items("Leads", "Tests")))
    for path, line in list(dict.fromkeys(cited))[:MAX_EXCERPTS]:
        lines, first = context.facts.text(bounds.named_path(path) or path).split("\n"), max(line - 10, 1)
        if line and any(lines):
            shown = (f"{n} {text[:160]}" for n, text in enumerate(lines[first - 1 : first - 1 + EXCERPT_LINES], first))
            yield f"{path}:\n{markdown.fenced(chr(10).join(shown))}"
