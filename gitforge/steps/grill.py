"""Step 1: what is demanded, what is excluded, and what the repository cannot answer."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from gitforge import markdown
from gitforge.languages import file_kinds, mentions, quoted_commands
from gitforge.markdown import Document, Item, Section, item, span, span_list
from gitforge.model import bounds, outline
from gitforge.model.facts import Request
from gitforge.model.names import IMPORTED
from gitforge.model.outline import Outline
from gitforge.steps import exclusions
from gitforge.steps.step import Context, Problems, Question, Step, lost_items, pattern_problems, risky_commands
from gitforge.text import count

FILE = "grill.md"
MOST_QUESTIONS = 5

DONE = "What shows that it is done?"
WHERE = "Nothing in the repository matches the request. Where does the change go?"
NEW_TEST = "a test that fails before the change and passes after it"
SAME_TESTS = "the tests that pass today still pass"
ADDED_TESTS = "the new or changed tests pass"
BY_TESTS = (NEW_TEST, SAME_TESTS, ADDED_TESTS)
BY_EYE = "a person reads the change"

_REFACTORING = re.compile(r"(?i)\W*(refactor|rename|extract|simplify|tidy|clean ?up|inline|dedup|reformat)")
_TESTING = re.compile(
    r"(?i)\W*((add|write)( \w+){0,2} tests? (for|of|to|that|cover)|(fix|deflake)( \w+){0,3} tests?\b|tests?:)"
)


_WORDING = re.compile(r"(?i)^\W*(document|describe|explain|mention)\b|\b(typos?|spelling|docstrings?)\b")


def usual_proof(demand: str, path: str) -> str:
    """What shows that such a demand is met, given the first file that it would change."""
    if file_kinds.kind(path) in ("doc", "config") or _WORDING.search(demand):
        return BY_EYE
    return SAME_TESTS if _REFACTORING.match(demand) else ADDED_TESTS if _TESTING.match(demand) else NEW_TEST


def request(demands: Sequence[str], plan: Outline, folder: str) -> Request:
    """What the research searches for. Exclusions are left out, or they would draw it to the wrong files."""
    details = [*demands[1:], *plan.expected, *(passage.text for passage in plan.background)]
    return Request(demands[0], "\n".join(details), folder)


def _meanings(demand: str, context: Context) -> dict[str, list[str]]:
    """Each path or name that a demand mentions, and the paths that it may mean."""
    facts, found = context.facts, {}
    for word in mentions.path_like(demand):
        if "*" in word:
            continue
        if paths := facts.paths.resolve(word, context.folder):
            found[word] = paths
        elif new := _new_path(word, demand, context):
            found[word] = [new]
    for name in mentions.code_names(demand)[:20]:
        if paths := list(dict.fromkeys(place.path for place in facts.definitions(name))):
            here = [path for path in paths if path.startswith(f"{context.folder}/")]
            found.setdefault(name, here or paths)
    return found


def _new_path(word: str, demand: str, context: Context) -> str | None:
    """A file that the demand wants made, as opposed to "Node.js" or a user's own file in a bug report."""
    wanted = re.search(r"(?i)\b(add|create|new|write|implement|move|extract|split|build|rename)\b", demand)
    if not wanted or not mentions.looks_like_file(word) or bounds.problem(bounds.escape(word)):
        return None
    from_root = "/" in word and word.partition("/")[0] in context.facts.paths.folders
    return word if from_root or not context.folder else f"{context.folder}/{word}"


def _choices(context: Context) -> Iterator[Question]:
    for demand in context.outline.demands[:20]:
        meanings = _meanings(demand, context)
        sure = {paths[0] for paths in meanings.values() if len(paths) == 1}
        for word, paths in meanings.items():
            # A name in many files is a common word; one beside a sure file is that file's.
            if 1 < len(paths) <= 4 and sure.isdisjoint(paths):
                ranking = context.facts.rank(request([demand], context.outline, context.folder))
                best = next((lead.place.path for lead in ranking.files if lead.place.path in paths), paths[0])
                yield Question(f"Which {span(word)} is meant: {' or '.join(map(span, paths))}?", span(best))


def _likely_home(context: Context) -> list[str]:
    """The folder that the prompt was typed in, else the one with most of the code."""
    sources = [path for path in context.facts.paths.files if file_kinds.kind(path) == "source"]
    if context.folder:
        return [f"{bounds.escape(context.folder)}/**"]
    if not sources:
        # A new project may take any shape; a spec for one has at least said that it is code with tests.
        return ["src/**", "?*.?*"] if IMPORTED in context.files else ["**"]
    tops = Counter(
        f"{bounds.escape(p.partition('/')[0])}/**" if "/" in p else f"*.{p.rpartition('.')[2]}" for p in sources
    )
    return [tops.most_common(1)[0][0]]


def offered_proofs(text: str) -> list[str]:
    """Commands that a text offers as proof."""
    if re.match(r"(?i)(verify|check|prove)( it)? (with|by)\b|.*` (must |should )?(pass|succeed|exits? 0)", text):
        return [found for found in markdown.spans(text) if " " in found or "/" in found] or mentions.test_commands(text)
    return mentions.test_commands(text) if re.search(r"(?i)\b(pass|done)", text) else []


def _stated_proofs(text: str, plan: Outline) -> list[str]:
    """Text with a background, such as symptoms or a log, may be someone else's report."""
    maybe_pasted = bool(plan.background)
    return [command for command in offered_proofs(text) if quoted_commands.may_draft(command, maybe_pasted)]


def passed_over_proofs(document: Document) -> list[str]:
    """The commands that the request offers as proof, and that were not drafted."""
    expected = document.items("Done when")
    return [
        command for entry in expected for command in offered_proofs(entry.text) if command not in entry.spans("proof")
    ]


def _first_files(context: Context) -> dict[str, str]:
    """For each demand, the file that it names or else the best match, unless that is excluded."""
    plan = context.outline
    off_limits = bounds.Bounds((), (p for clause in plan.exclusions for p in exclusions.resolve(clause, context)))
    matched = [lead.place.path for lead in context.facts.rank(request(plan.demands, plan, context.folder)).likely]
    found = {}
    for demand in plan.demands[:20]:
        named = [paths[0] for paths in _meanings(demand, context).values()]
        if path := next((path for path in (*named, *matched) if not off_limits.denied_by(path)), None):
            found[demand] = path
    return found


def questions(context: Context) -> list[Question]:
    plan, first = context.outline, _first_files(context)
    asked = list({question.text: question for question in _choices(context)}.values())
    placed = [*first.values(), *(p for task in context.document(IMPORTED).items("Tasks") for p in task.spans("paths"))]
    if not placed or (IMPORTED in context.files and all(file_kinds.kind(path) in ("doc", "test") for path in placed)):
        asked.insert(0, Question(WHERE, span_list(_likely_home(context))))
    has_proof = any(_stated_proofs(text, plan) for text in plan.expected)
    if has_proof or (placed and all(file_kinds.kind(path) == "doc" for path in placed)):
        return asked[:MOST_QUESTIONS]
    code = next((path for path in placed if file_kinds.kind(path) != "doc"), f"{context.folder}/_".lstrip("/"))
    usual = {usual_proof(demand, first.get(demand, code)) for demand in plan.demands} - {BY_EYE}
    tested = BY_EYE if not usual or not context.facts.runner(code) else usual.pop() if len(usual) == 1 else NEW_TEST
    return [*asked[: MOST_QUESTIONS - 1], Question(DONE, tested)]


def _demand(number: int, text: str, context: Context) -> Item:
    sure = {word: paths[0] for word, paths in _meanings(text, context).items() if len(paths) == 1}
    files = mentions.path_like(text)
    named = {
        word: path
        for word, path in sure.items()
        if word in files and (word in path or file_kinds.kind(path) != "source" or "." in word)
    }
    return item(
        f"D{number}",
        text,
        paths=span_list(exclusions.pattern_for(path, context) for path in named.values()),
        names="; ".join(f"{span(word)} in {span(path)}" for word, path in sure.items() if word not in named),
    )


def draft(context: Context) -> Document:
    plan = context.outline
    decided, assumed = list[Item](), list[Item]()
    for number, question in enumerate(questions(context), 1):
        answer = context.answers.get(question.text)
        (decided if answer else assumed).append(
            item(f"Q{number}", question.text, answer=answer or question.recommended)
        )
    excluded = (
        item(f"X{number}", text, paths=span_list(exclusions.resolve(text, context)))
        for number, text in enumerate(plan.exclusions, 1)
    )
    expected = (
        item(f"E{number}", text, proof=span_list(_stated_proofs(text, plan)))
        for number, text in enumerate(plan.expected, 1)
    )
    return markdown.document(
        "Grill",
        Section("Demands", tuple(_demand(number, text, context) for number, text in enumerate(plan.demands, 1))),
        Section("Done when", tuple(expected)),
        Section("Exclusions", tuple(excluded)),
        Section("Decisions", tuple(decided)),
        Section("Assumptions", tuple(assumed)),
    )


def answers(document: Document) -> dict[str, str]:
    return {entry.text: entry.value("answer") for entry in document.items("Assumptions", "Decisions")}


def chosen_paths(document: Document) -> list[str]:
    """The patterns that the answers to "which" and "where" give."""
    given = (answer for text, answer in answers(document).items() if text == WHERE or text.startswith("Which `"))
    return [path for answer in given for path in markdown.spans(answer) or re.findall(r"[^\s,]+", answer)]


def denied(document: Document) -> list[str]:
    return list(dict.fromkeys(path for entry in document.items("Exclusions") for path in entry.spans("paths")))


def _check(document: Document, context: Context) -> Problems:
    if not document.items("Demands"):
        yield 1, "there is no demand; add '- D1 what should change' under '## Demands'"
    yield from pattern_problems(document.items("Demands", "Exclusions"))
    yield from ((1, reason) for path in chosen_paths(document) if (reason := bounds.problem(path)))


def _commands(document: Document) -> list[str]:
    stated = [command for entry in document.items("Done when") for command in entry.spans("proof")]
    return stated + markdown.spans(answers(document).get(DONE, ""))


def _keeps(draft: Document, answer: Document) -> Iterator[str]:
    yield from lost_items(draft, answer, "Exclusions", "Decisions")
    yield from risky_commands(_commands(draft), _commands(answer))
    if len(answer.items("Decisions")) > len(draft.items("Decisions")):
        yield "only the user makes Decisions; put yours under Assumptions"


def _subject(document: Document) -> str:
    found = {title: len(document.items(title)) for title in ("Demands", "Exclusions", "Decisions", "Assumptions")}
    return ", ".join(count(number, title.lower()[:-1]) for title, number in found.items() if number)


STEP = Step(
    "grill",
    (outline.FILE, IMPORTED),
    FILE,
    draft,
    _subject,
    shape={
        "Demands": {"paths": True, "names": False},
        "Done when": {"proof": True},
        "Exclusions": {"paths": True},
        "Decisions": {"answer": False},
        "Assumptions": {"answer": False},
    },
    check=_check,
    keeps=_keeps,
    questions=questions,
)
