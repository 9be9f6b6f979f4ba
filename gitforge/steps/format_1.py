"""The reader of format 1 as it was first released, when questions had no `about` and leads had no `match`.

Those files say it only in their sentences, so this is the one place that reads a sentence of ours. The sentences are
those that were stored, and must not follow a change in today's wording.
"""

from gitforge.markdown import Item
from gitforge.model.facts import Match
from gitforge.steps.step import About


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
