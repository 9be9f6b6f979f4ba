"""The reader of format 1 as it was first released, when questions had no `about` and leads had no `match`.

Those files say it only in their sentences, so this is the one place that reads a sentence of ours. The sentences are
those that were stored, and must not follow a change in today's wording.
"""

from dataclasses import replace

from gitforge.markdown import Document, Item
from gitforge.model.facts import Match
from gitforge.steps.step import About, without_keys

_NEW_KEYS = {"about": ("Decisions", "Assumptions"), "match": ("Leads",)}


def about(question: Item) -> About | None:
    if question.text == "What shows that it is done?":
        return About.DONE
    if question.text == "Nothing in the repository matches the request. Where does the change go?":
        return About.WHERE
    if question.text.startswith("Which `"):
        return About.WHICH
    return None


def match(lead: Item) -> Match | None:
    """Only a word match is told apart, since no step treats the others differently."""
    return Match.WORDS if " has the word" in lead.text else None


def in_format_of(previous: Document, fresh: Document) -> Document:
    """A step's new output, without the keys if its last output had none.

    A person's edit is merged line by line, and a key that appeared beside an edited line would conflict with it.
    """
    for key, titles in _NEW_KEYS.items():
        entries = previous.items(*titles)
        if entries and not any(entry.value(key) for entry in entries):
            sections = (replace(section, items=without_keys(section.items, key)) for section in fresh.sections)
            fresh = replace(fresh, sections=tuple(sections))
    return fresh
