"""What a step is: a pure function from a frozen context to its artifact."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from gitforge import markdown
from gitforge.languages import quoted_commands
from gitforge.markdown import Document
from gitforge.model import bounds, outline
from gitforge.model.facts import Facts
from gitforge.model.outline import Outline

Problems = Iterable[tuple[int, str]]
"""Line numbers, each with what is wrong there and how to mend it."""


@dataclass(frozen=True)
class Question:
    text: str
    recommended: str


@dataclass(frozen=True)
class Context:
    files: Mapping[str, str]  # the step's inputs, as they stand on the branch
    facts: Facts
    folder: str = ""  # where the prompt was typed
    answers: Mapping[str, str] = field(default_factory=dict)  # by the question's text

    def document(self, name: str) -> Document:
        """An input that the branch lacks reads as empty."""
        return markdown.read(self.files.get(name, ""), name)

    @cached_property
    def outline(self) -> Outline:
        return outline.extract(self.files[outline.FILE])


@dataclass(frozen=True)
class Step:
    name: str
    inputs: tuple[str, ...]
    output: str
    draft: Callable[[Context], Document]
    subject: Callable[[Document], str] = lambda document: document.title
    """What was found, for the commit's subject."""
    shape: Mapping[str, Mapping[str, bool]] = field(default_factory=dict)
    """The sections that later steps read, their keys, and whether each key's value is code spans."""
    check: Callable[[Document, Context], Problems] = lambda document, context: ()
    """Holds for every version of the output, be it by rule, by an author or by a person."""
    keeps: Callable[[Document, Document], Iterable[str]] = lambda draft, answer: ()
    """What an author's answer has lost of the draft, and may not."""
    settle: Callable[[Document], Document] = lambda answer: answer
    """Rewrites the parts of an author's answer that follow from the rest."""
    data: Mapping[str, Callable[[Context], str]] = field(default_factory=dict)
    """Further files, which only rules write."""
    questions: Callable[[Context], Iterable[Question]] = lambda context: ()

    def problems(self, document: Document, context: Context) -> list[str]:
        found = [*markdown.shape_problems(document, self.shape)] or [*self.check(document, context)]
        return [f"{self.output}:{line or 1}: {text}" for line, text in found]


def pattern_problems(items: Iterable[markdown.Item]) -> Iterator[tuple[int, str]]:
    for entry in items:
        yield from ((entry.line, reason) for p in entry.spans("paths") if (reason := bounds.problem(p)))


def lost_items(draft: Document, answer: Document, *titles: str) -> Iterator[str]:
    """The draft's items under these titles that the answer does not hold unchanged."""
    for title in titles:
        for entry in draft.items(title):
            if not any(o.text == entry.text and {*o.fields} >= {*entry.fields} for o in answer.items(title)):
                yield f"keep {entry.id} ({entry.text}) under {title}, with its text and keys unchanged"


def risky_commands(drafted: Collection[str], answered: Iterable[str]) -> Iterator[str]:
    """An author reads the pasted text too, so the commands that it adds are held to the same rule."""
    for command in answered:
        if command not in drafted and not quoted_commands.may_draft(command, maybe_pasted=False):
            yield f"{command} is more than one plain command; give each command apart, with no pipe, redirection or $"
