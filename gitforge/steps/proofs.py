"""Chooses the proof of a unit, for the issues step."""

from collections.abc import Sequence
from typing import NamedTuple

from gitforge import markdown
from gitforge.languages import file_kinds, mentions
from gitforge.markdown import Document, Item
from gitforge.model import bounds, names
from gitforge.model.unit_rules import Behaviour
from gitforge.steps import acceptance, grill, research
from gitforge.steps.acceptance import Acceptance
from gitforge.steps.step import Context


class Proof(NamedTuple):
    """Commands, or else what a person checks."""

    commands: tuple[str, ...] = ()
    behaviour: Behaviour = "new"
    manual: str = ""


class _Wish(NamedTuple):
    """What the user said about the proof of the whole request."""

    commands: list[str]
    by_eye: bool = False


def choose(title: str, paths: Sequence[str], accept: str, context: Context) -> Proof:
    """`accept` is that of the unit's first requirement. The first of its paths decides what kind of change it is."""
    researched = context.document(names.RESEARCH)
    wish = _wish(context.document(names.GRILL))
    first_path = bounds.example(paths[0]) if paths else ""
    stated = acceptance.parse(accept)
    check = stated if stated in acceptance.BY_TESTS else acceptance.usual(title, first_path)
    behaviour: Behaviour = "new" if check is Acceptance.NEW_TEST else "same"

    if wish.commands and file_kinds.kind(first_path) != "doc":
        return Proof(tuple(dict.fromkeys(wish.commands)), behaviour)

    runner = _runner(paths, researched)
    if wish.by_eye or runner is None or check is Acceptance.BY_EYE:
        in_own_words = bool(accept) and stated is None
        # A request for code may match nothing but docs.
        is_docs_alone = acceptance.is_about_docs(title) and _admits_only_docs(researched)
        if is_docs_alone and not in_own_words and not wish.by_eye:
            return Proof(behaviour="docs")
        return Proof(manual=accept if in_own_words else title)

    commands = markdown.spans(runner.text)[:1]
    # Where the bounds admit no test, the deciding one must be there already.
    if check is Acceptance.SAME_TESTS or not _admits_tests(researched):
        commands = runner.spans("all") or commands
    return Proof(tuple(dict.fromkeys(commands)), behaviour)


def _wish(grilled: Document) -> _Wish:
    stated = grill.stated_proofs(grilled)
    answer = grill.done_answer(grilled)
    if not answer:
        return _Wish(stated)
    if chosen := acceptance.parse(answer):
        return _Wish(stated, by_eye=chosen is Acceptance.BY_EYE)
    if typed := markdown.spans(answer) or mentions.test_commands(markdown.span(answer)):
        return _Wish(stated + typed)
    return _Wish(stated, by_eye=not acceptance.speaks_of_tests(answer))


def _runner(paths: Sequence[str], researched: Document) -> Item | None:
    """The test command that serves the first path, else the first that there is."""
    runners = researched.items("Test commands")
    for runner in runners:
        if paths and paths[0] in runner.spans("paths"):
            return runner
    return runners[0] if runners else None


def _admits_tests(researched: Document) -> bool:
    allowed = research.allowed(researched) + research.creatable(researched)
    return "**" in allowed or any(file_kinds.kind(bounds.example(pattern)) == "test" for pattern in allowed)


def _admits_only_docs(researched: Document) -> bool:
    return all(file_kinds.is_prose(bounds.example(pattern)) for pattern in research.allowed(researched))
