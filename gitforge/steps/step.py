"""What a step is: a pure function from a frozen context to its artifact."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

from gitforge import markdown
from gitforge.markdown import Document, Item
from gitforge.model import names, outline
from gitforge.model.facts import Facts
from gitforge.model.outline import Outline

Problems = Iterable[tuple[int, str]]
"""Line numbers, each with what is wrong there and how to mend it."""


class About(StrEnum):
    """What a question settles. grill.md stores it under the key `about`."""

    WHERE = "where"  # the paths of a change that nothing in the repository matches
    WHICH = "which"  # the one file, of several, that a word means
    DONE = "done"  # what shows that the work is done
    RESTRICTION = "restriction"  # what some words keep from changing


@dataclass(frozen=True)
class Question:
    text: str
    recommended: str  # empty if nothing can be assumed
    about: About | None = None  # None if no step acts on the answer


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
        return outline.extract(self.files[names.OUTLINE])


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
    merge: Callable[[str, str, str], str | None] = lambda old, edited, new: None
    """Merges an edit into a new output by their meaning, where their lines conflict."""
    questions: Callable[[Context], Iterable[Question]] = lambda context: ()

    def problems(self, document: Document, context: Context) -> list[str]:
        """The step's own check runs only on a document of the right shape."""
        problems = list(markdown.shape_problems(document, self.shape)) or list(self.check(document, context))
        return [f"{self.output}:{line or 1}: {text}" for line, text in problems]


def without_keys(entries: Iterable[Item], *keys: str) -> tuple[Item, ...]:
    trimmed = []
    for entry in entries:
        fields = tuple((key, value) for key, value in entry.fields if key not in keys)
        trimmed.append(replace(entry, fields=fields))
    return tuple(trimmed)
