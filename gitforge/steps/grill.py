"""Step 1: what is demanded, what is excluded, and what the repository cannot answer."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitforge import markdown
from gitforge.languages import file_kinds, mentions
from gitforge.markdown import Document, Item, Section, item, span, span_list
from gitforge.model import bounds, names
from gitforge.steps import acceptance, checks, format_1, meanings, questions, restrictions
from gitforge.steps.step import About, Context, Problems, Step
from gitforge.text import count

OPEN = "Open questions"
ASKED = (OPEN, "Assumptions", "Decisions")

_RESTRICTING_ANSWERS = ("never", "only", "nothing")


def draft(context: Context) -> Document:
    plan = context.outline
    demands = [_demand(f"D{number}", text, context) for number, text in enumerate(plan.demands, 1)]
    expected = [
        item(f"E{number}", text, proof=span_list(acceptance.draftable_commands(text, plan)))
        for number, text in enumerate(plan.expected, 1)
    ]
    excluded = [_exclusion(f"X{number}", text, context) for number, text in enumerate(plan.exclusions, 1)]
    decided = []
    assumed = []
    unanswered = []
    for number, question in enumerate(questions.to_ask(context), 1):
        given = context.answers.get(question.text)
        entry = item(f"Q{number}", question.text, answer=given or question.recommended, about=question.about or "")
        if given:
            decided.append(entry)
        elif question.recommended:
            assumed.append(entry)
        else:
            unanswered.append(entry)
    return markdown.document(
        "Grill",
        Section("Demands", tuple(demands)),
        Section("Done when", tuple(expected)),
        Section("Exclusions", tuple(excluded)),
        Section("Decisions", tuple(decided)),
        Section("Assumptions", tuple(assumed)),
        Section(OPEN, tuple(unanswered)),
    )


def _exclusion(name: str, text: str, context: Context) -> Item:
    reading = restrictions.read(text, context)
    return item(name, text, paths=span_list(reading.deny), only=span_list(reading.only))


def _demand(name: str, text: str, context: Context) -> Item:
    """A demand, with what its words surely mean."""
    path_like = mentions.path_like(text)
    patterns = []
    definitions = []
    for word, paths in meanings.of(text, context).items():
        if len(paths) > 1:
            continue
        path = paths[0]
        # "Scaffold" looks like a file's name, as "Makefile" does, but is a class in some source file.
        names_the_path = word in path or "." in word or file_kinds.kind(path) != "source"
        if word in path_like and names_the_path:
            patterns.append(context.facts.paths.pattern(path))
        else:
            definitions.append(f"{span(word)} in {span(path)}")
    return item(name, text, paths=span_list(patterns), names="; ".join(definitions))


# What later steps read from the file


class _Answer(NamedTuple):
    about: About | None
    text: str


def about(question: Item) -> About | None:
    """What a decision or an assumption settles."""
    stored = checks.word(question, "about")
    return About(stored) if stored in list(About) else format_1.about(question)


def _answers(document: Document) -> dict[str, _Answer]:
    """By the question's text. A decision beats an assumption."""
    asked = [question for question in document.items(*ASKED) if question.value("answer")]
    return {question.text: _Answer(about(question), question.value("answer")) for question in asked}


def answers(document: Document) -> dict[str, str]:
    return {question: answer.text for question, answer in _answers(document).items()}


def done_answer(document: Document) -> str | None:
    """What shows that it is done; None if that was not asked."""
    given = [answer.text for answer in _answers(document).values() if answer.about is About.DONE]
    return given[-1] if given else None


def chosen_paths(document: Document) -> list[str]:
    """The patterns that the answers to "which" and "where" give."""
    chosen: list[str] = []
    for answer in _answers(document).values():
        if answer.about in (About.WHICH, About.WHERE):
            chosen += _patterns_in(answer.text)
    return chosen


def passed_over_paths(document: Document) -> list[str]:
    """The files that a person was offered and did not choose. An assumption rules nothing out."""
    offered = []
    for question in document.items("Decisions"):
        if about(question) is About.WHICH:
            offered += markdown.spans(question.text)[1:]  # the first is the word in question
    chosen = chosen_paths(document)
    return [path for path in offered if path not in chosen]


def _patterns_in(answer: str) -> list[str]:
    return markdown.spans(answer) or re.findall(r"[^\s,]+", answer)


def _first_word(answer: str) -> tuple[str, str]:
    """And the rest. All of an answer may be in one pair of backticks, as the question shows it."""
    bare = answer[1:-1] if re.fullmatch("`[^`]*`", answer) else answer
    word, _, rest = bare.partition(" ")
    return word.lower().rstrip(".:,"), rest


def _answered_with(word: str, document: Document) -> list[str]:
    given = [_first_word(answer.text) for answer in _answers(document).values() if answer.about is About.RESTRICTION]
    return [pattern for first, rest in given if first == word for pattern in _patterns_in(rest)]


def denied(document: Document) -> list[str]:
    excluded = [path for entry in document.items("Exclusions") for path in entry.spans("paths")]
    return list(dict.fromkeys([*excluded, *_answered_with("never", document)]))


def only(document: Document) -> list[str]:
    """The only patterns that may change; none if the request does not say."""
    stated = [path for entry in document.items("Exclusions") for path in entry.spans("only")]
    return list(dict.fromkeys([*stated, *_answered_with("only", document)]))


def unanswered(document: Document) -> list[Item]:
    return [question for question in document.items(OPEN) if not question.value("answer")]


def stated_proofs(document: Document) -> list[str]:
    return [command for entry in document.items("Done when") for command in entry.spans("proof")]


def passed_over_proofs(document: Document) -> list[str]:
    """The commands that the request offers as proof, and that were not drafted."""
    passed_over = []
    for entry in document.items("Done when"):
        offered = acceptance.offered_commands(entry.text)
        passed_over += [command for command in offered if command not in entry.spans("proof")]
    return passed_over


# What must hold for the file


def _check(document: Document, context: Context) -> Problems:
    if not document.items("Demands"):
        yield 1, "there is no demand; add '- D1 what should change' under '## Demands'"
    yield from checks.pattern_problems(document.items("Demands", "Exclusions"), ("paths", "only"))
    yield from checks.word_problems(document.items(*ASKED), "about", About)
    for question in document.items(*ASKED):
        word, rest = _first_word(question.value("answer"))
        is_sound = word in _RESTRICTING_ANSWERS and (word == "nothing" or bool(rest))
        if about(question) is About.RESTRICTION and word and not is_sound:
            yield question.line, f"answer {question.id} with 'never PATHS', 'only PATHS' or 'nothing'"
    for path in (*chosen_paths(document), *_answered_with("never", document), *_answered_with("only", document)):
        if reason := bounds.problem(path):
            yield 1, reason


def _commands(document: Document) -> list[str]:
    return stated_proofs(document) + markdown.spans(done_answer(document) or "")


def _keeps(draft: Document, answer: Document) -> Iterator[str]:
    yield from checks.lost_items(draft, answer, "Exclusions", "Decisions", OPEN)
    yield from checks.risky_commands(_commands(draft), _commands(answer))
    if len(answer.items("Decisions")) > len(draft.items("Decisions")):
        yield "only the user makes Decisions; put yours under Assumptions"


def _subject(document: Document) -> str:
    nouns = {"Demands": "demand", "Exclusions": "exclusion", "Decisions": "decision", "Assumptions": "assumption"}
    nouns[OPEN] = "open question"
    return ", ".join(count(len(document.items(title)), noun) for title, noun in nouns.items() if document.items(title))


STEP = Step(
    name="grill",
    inputs=(names.OUTLINE, names.IMPORTED, names.ADOPTED),
    output=names.GRILL,
    draft=draft,
    subject=_subject,
    shape={
        "Demands": {"paths": True, "names": False},
        "Done when": {"proof": True},
        "Exclusions": {"paths": True, "only": True},
        **{title: {"answer": False, "about": False} for title in ASKED},
    },
    check=_check,
    keeps=_keeps,
    questions=questions.to_ask,
)
