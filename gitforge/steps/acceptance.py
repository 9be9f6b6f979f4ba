"""What shows that a demand is met: one of the usual checks, or commands that the request offers."""

import re
from enum import StrEnum

from gitforge import markdown
from gitforge.languages import file_kinds, mentions, quoted_commands
from gitforge.model.outline import Outline
from gitforge.steps import dependencies

_REFACTORING = re.compile(
    r"(?i)\W*(refactor|rename|extract|simplify|tidy|clean ?up|inline|dedup|reformat"
    r"|(remove|delete|drop) (the )?(unused|dead|unreachable))"
)
_NEW_BEHAVIOUR = re.compile(r"(?i)\b(no longer|crash\w*|(and|to) (fix|handle|accept|reject|support|ignore))\b")
_ABOUT_TESTS = re.compile(
    r"""
    \W*(
        (add|write)(\ \w+){0,2}\ tests?\ (for|of|to|that|cover)
        | (fix|deflake)(?!.*\b(fail|broken|red\b))(\ \w+){0,3}\ tests?\b  # a red test shows the code's mend
        | tests?:
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ABOUT_WORDING = re.compile(r"(?i)^\W*(document|describe|explain|mention)\b|\b(typos?|spelling|docstrings?)\b")
_NAMES_DOCS = re.compile(r"(?i)\b(docs?|documentation|readme|changelog|guide|tutorial)\b|\.(mdx?|rst|adoc)\b")
_OFFERS_COMMAND = re.compile(
    r"""
    (verify|check|prove)(\ it)?\ (with|by)\b
    | .*`\ (must\ |should\ )?(pass|succeed|exits?\ 0)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SPEAKS_OF_RED = re.compile(r"(?i)\b(fail(s|ing)?|broken|red|green|(to|should|must) pass)\b|^(make|get) .* pass")
_SPEAKS_OF_PASSING = re.compile(r"(?i)\b(pass|done)")
_TEST_WORD = re.compile(
    r"""
    (?i: (?<![a-z]) (py|unit|doc|vi|nex|c|re)? test (s|ed|ing|cases?|suites?)? (?![a-z]) )  # but not "latest"
    | (?<![A-Za-z]) test (?=[A-Z])  # testLogin
    | Tests? (?![a-z])              # LoginTest, TestLogin
    """,
    re.VERBOSE,
)


class Acceptance(StrEnum):
    """The usual checks, as an `answer` in grill.md and an `accept` in prd.md store them.

    People overwrite those values with their own, so a key beside them would go stale. The phrases are therefore part
    of the format, like keys: they cannot be reworded.
    """

    NEW_TEST = "a test that fails before the change and passes after it"
    SAME_TESTS = "the tests that pass today still pass"
    ADDED_TESTS = "the new or changed tests pass"
    BY_EYE = "a person reads the change"


BY_TESTS = frozenset((Acceptance.NEW_TEST, Acceptance.SAME_TESTS, Acceptance.ADDED_TESTS))


def parse(stored: str) -> Acceptance | None:
    """None for a person's own words."""
    try:
        return Acceptance(stored)
    except ValueError:
        return None


def usual(demand: str, path: str) -> Acceptance:
    """What shows that such a demand is met, given the first file that it would change."""
    if dependencies.is_their_file(path) and dependencies.is_all_of(demand):
        return Acceptance.SAME_TESTS
    if file_kinds.kind(path) in ("doc", "config") or _ABOUT_WORDING.search(demand):
        return Acceptance.BY_EYE
    if _REFACTORING.match(demand) and not _NEW_BEHAVIOUR.search(demand):
        return Acceptance.SAME_TESTS
    if _ABOUT_TESTS.match(demand):
        return Acceptance.ADDED_TESTS
    return Acceptance.NEW_TEST


def is_about_docs(demand: str) -> bool:
    return bool(_ABOUT_WORDING.search(demand) or _NAMES_DOCS.search(demand))


def mends_a_test(demand: str) -> bool:
    """Whether it asks for a red test to pass."""
    return speaks_of_tests(demand) and _SPEAKS_OF_RED.search(demand) is not None and not _ABOUT_TESTS.match(demand)


def speaks_of_tests(own_words: str) -> bool:
    return _TEST_WORD.search(own_words) is not None


def offered_commands(text: str) -> list[str]:
    """The commands that a text offers as proof."""
    if _OFFERS_COMMAND.match(text):
        commands = [span for span in markdown.spans(text) if " " in span or "/" in span]
        return commands or mentions.test_commands(text)
    if _SPEAKS_OF_PASSING.search(text):
        return mentions.test_commands(text)
    return []


def draftable_commands(text: str, plan: Outline) -> list[str]:
    """Those that may be drafted. A request with a background, such as a log, may be someone else's report."""
    maybe_pasted = bool(plan.background)
    return [command for command in offered_commands(text) if quoted_commands.may_draft(command, maybe_pasted)]
