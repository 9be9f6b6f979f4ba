"""The checks that several steps make of their file, and of an author's version of it."""

from collections.abc import Collection, Iterable, Iterator
from enum import StrEnum
from itertools import count, product

from gitforge.languages import quoted_commands
from gitforge.markdown import Document, Item
from gitforge.model import bounds
from gitforge.steps.step import Problems


def pattern_problems(items: Iterable[Item], keys: Iterable[str] = ("paths",)) -> Problems:
    for entry, key in product(items, keys):
        for pattern in entry.spans(key):
            if reason := bounds.problem(pattern):
                yield entry.line, reason


def word_problems(items: Iterable[Item], key: str, vocabulary: type[StrEnum]) -> Problems:
    """The key may be left out, but if given it is one of these words."""
    known = list(vocabulary)
    for entry in items:
        if entry.value(key) and word(entry, key) not in known:
            yield entry.line, f"{entry.id}'s {key} must be one of {', '.join(known)}; or leave the key out"


def word(entry: Item, key: str) -> str:
    """A value of one word, however a person has dressed it."""
    return entry.value(key).strip("`").lower()


def lost_items(draft: Document, answer: Document, *titles: str) -> Iterator[str]:
    """The draft's items under these titles that the answer does not hold unchanged."""
    for title in titles:
        answered = answer.items(title)
        for entry in draft.items(title):
            if not any(_holds(other, entry) for other in answered):
                yield f"keep {entry.id} ({entry.text}) under {title}, with its text and keys unchanged"


def _holds(answered: Item, drafted: Item) -> bool:
    return answered.text == drafted.text and set(answered.fields) >= set(drafted.fields)


def risky_commands(drafted: Collection[str], answered: Iterable[str]) -> Iterator[str]:
    """An author reads the pasted text too, so the commands that it adds are held to the same rule."""
    for command in answered:
        if command not in drafted and not quoted_commands.may_draft(command, maybe_pasted=False):
            yield f"{command} is more than one plain command; give each command apart, with no pipe, redirection or $"


def free_id(letter: str, entries: Collection[Item]) -> str:
    taken = {entry.id for entry in entries}
    return next(f"{letter}{number}" for number in count(1) if f"{letter}{number}" not in taken)
