"""The research step alone, for a prompt that has no scope."""

from typing import NamedTuple

from gitforge import markdown
from gitforge.drafting import outlining
from gitforge.model import outline
from gitforge.model.facts import Ranking
from gitforge.model.names import GRILL, OUTLINE
from gitforge.steps import grill, research
from gitforge.steps.step import Context
from gitforge.store import new_scope
from gitforge.store.scopes import Store
from gitforge.survey import Survey
from gitforge.text import Progress, quiet


class Research(NamedTuple):
    ranking: Ranking
    allow: list[str]
    create: list[str]
    deny: list[str]
    document: markdown.Document


def investigate(store: Store, text: str, base: str | None = None, progress: Progress = quiet) -> Research:
    """The research step alone. Commits nothing."""
    page = outline.render(outlining.draw(outlining.clean(text)))
    facts = Survey(store.git, new_scope.base_commit(store, base), progress)
    folder = store.git.layout.prefix
    decisions = grill.draft(Context({OUTLINE: page}, facts, folder))
    context = Context({OUTLINE: page, GRILL: markdown.write(decisions)}, facts, folder)
    document = research.draft(context)
    allow = grill.only(decisions) or research.allowed(document)
    return Research(research.ranking(context), allow, research.creatable(document), grill.denied(decisions), document)
