"""The questions that the repository cannot answer, each with a recommended answer."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from gitforge import markdown
from gitforge.languages import file_kinds
from gitforge.markdown import span, span_list
from gitforge.model import bounds, names
from gitforge.steps import acceptance, dependencies, first_tests, meanings, restrictions
from gitforge.steps.acceptance import Acceptance
from gitforge.steps.step import About, Context, Question
from gitforge.text import one_line

MOST_QUESTIONS = 5
MOST_DEMANDS = 20
MOST_CHOICES = 4  # a name in more files is a common word

DONE = "What shows that it is done?"
WHERE = "Nothing in the repository matches the request. Where does the change go?"
RESTRICTION = "What does “{}” keep from changing? Answer `never PATHS`, `only PATHS` or `nothing`."


def to_ask(context: Context) -> list[Question]:
    unclear = restrictions.unclear(context)
    about_restrictions = [Question(RESTRICTION.format(one_line(text, 200)), "", About.RESTRICTION) for text in unclear]
    return [*_with_recommendations(context), *about_restrictions]


def _with_recommendations(context: Context) -> list[Question]:
    adopted = [
        bounds.example(markdown.spans(entry.text)[0]) for entry in context.document(names.ADOPTED).items("Files")
    ]
    first_files = dict.fromkeys(context.outline.demands, adopted[0]) if adopted else _first_files(context)
    placed = adopted or list(first_files.values())
    for task in context.document(names.IMPORTED).items("Tasks"):
        placed += task.spans("paths")

    questions = []
    if _has_no_home(placed, context):
        questions.append(Question(WHERE, span_list(_likely_home(context)), About.WHERE))
    if not adopted:
        questions += _which_questions(context)
    if _is_proof_settled(placed, context):
        return questions[:MOST_QUESTIONS]
    done = Question(DONE, _likely_acceptance(first_files, placed, context).value, About.DONE)
    return [*questions[: MOST_QUESTIONS - 1], done]


def _first_files(context: Context) -> dict[str, str]:
    """For each demand, the file that it names or else the best match, unless that is excluded."""
    plan = context.outline
    readings = [restrictions.read(clause, context) for clause in plan.exclusions]
    off_limits = bounds.Bounds((), [pattern for reading in readings for pattern in reading.deny])
    only = [bounds.example(pattern) for reading in readings for pattern in reading.only]
    ranking = meanings.ranking(plan.demands, context)
    matched = [lead.place.path for lead in ranking.likely]

    first_files = {}
    for demand in plan.demands[:MOST_DEMANDS]:
        named = [paths[0] for paths in meanings.of(demand, context).values()]
        declaring = dependencies.files_alone(demand, context.folder, context.facts)
        allowed = [path for path in (*only, *declaring, *named, *matched) if not off_limits.denied_by(path)]
        if allowed:
            first_files[demand] = allowed[0]
    return first_files


def _has_no_home(placed: Sequence[str], context: Context) -> bool:
    """A spec that names only pages and tests has not said where its code goes."""
    if names.IMPORTED in context.files:
        return all(file_kinds.kind(path) in ("doc", "test") for path in placed)
    return not placed


def _likely_home(context: Context) -> list[str]:
    """The folder that the prompt was typed in, else the one with most of the code."""
    if context.folder:
        return [f"{bounds.escape(context.folder)}/**"]
    sources = [path for path in context.facts.paths.files if file_kinds.kind(path) == "source"]
    if sources:
        homes = Counter(map(_home_of, sources))
        return [max(homes, key=homes.__getitem__)]
    # A new project may take any shape; a spec for one has at least said that it is code with tests.
    return ["src/**", "?*.?*"] if names.IMPORTED in context.files else ["**"]


def _home_of(path: str) -> str:
    """A file's top folder; for a file at the root, its like."""
    if "/" in path:
        return f"{bounds.escape(path.partition('/')[0])}/**"
    return f"*.{path.rpartition('.')[2]}"


def _which_questions(context: Context) -> list[Question]:
    by_text = {}
    for demand in context.outline.demands[:MOST_DEMANDS]:
        for word, paths in _unclear_words(demand, context):
            text = f"Which {span(word)} is meant: {' or '.join(map(span, paths))}?"
            by_text[text] = Question(text, span(_best_for(demand, paths, context)), About.WHICH)
    return list(by_text.values())


def _unclear_words(demand: str, context: Context) -> Iterator[tuple[str, list[str]]]:
    mentioned = meanings.of(demand, context)
    sure = {paths[0] for paths in mentioned.values() if len(paths) == 1}
    for word, paths in mentioned.items():
        # A name beside a sure file is that file's.
        if 1 < len(paths) <= MOST_CHOICES and sure.isdisjoint(paths):
            yield word, paths


def _best_for(demand: str, paths: Sequence[str], context: Context) -> str:
    ranking = meanings.ranking([demand], context)
    return next((lead.place.path for lead in ranking.files if lead.place.path in paths), paths[0])


def _is_proof_settled(placed: Sequence[str], context: Context) -> bool:
    """The request gives a command, or changes only pages."""
    plan = context.outline
    if any(acceptance.draftable_commands(text, plan) for text in plan.expected):
        return True
    return bool(placed) and all(file_kinds.kind(path) == "doc" for path in placed)


def _likely_acceptance(first_files: Mapping[str, str], placed: Sequence[str], context: Context) -> Acceptance:
    """One answer for all the demands."""
    some_file_here = f"{context.folder}/_".lstrip("/")
    code = next((path for path in placed if file_kinds.kind(path) != "doc"), some_file_here)
    usual = {acceptance.usual(demand, first_files.get(demand, code)) for demand in context.outline.demands}
    by_tests = usual & acceptance.BY_TESTS
    if not by_tests or not first_tests.runner(code, context):
        return Acceptance.BY_EYE
    return by_tests.pop() if len(by_tests) == 1 else Acceptance.NEW_TEST
