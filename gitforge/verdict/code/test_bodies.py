"""What each test of a file does, apart from what it is called."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gitforge.languages import parsing
from gitforge.languages.known import language_of
from gitforge.languages.symbols import Role, Symbol, grammar_of, symbols
from gitforge.languages.syntax import field, text
from gitforge.verdict.code.edit import Edit, hunks
from gitforge.verdict.code.functions import defined
from gitforge.verdict.code.source import Source, first_line, lines_spanned, parsed, placed
from gitforge.verdict.code.tokens import words

if TYPE_CHECKING:
    from tree_sitter import Node

# Blank, a comment, an import, or the opening or the end of a group of tests
_INERT_LINE = re.compile(
    rb"\s*($|#|//|/?\*|[})\];]+\s*$"
    rb"|(import|from|use|package|class|describe)\b|(const|var) .*= require\("
    rb"|(for \(|\w+\.forEach\().*\{\s*$)"
)
_RENAMED_SIMILARITY = 0.9
_MOST_COMPARED_TOKENS = 2000
_SERVES_OTHER_FILES = r"autouse|session|package"
_NAMES_A_VALUE = r"(?P<keyword>(const|let|var) )?(?!pytest_)\w+\s*(:[^=\n]+)?=[^=]"


class Written(NamedTuple):
    """A test."""

    name: str
    title: Node
    nodes: list[Node]  # its decorators, and itself


def bodies(path: str, data: bytes) -> dict[str, tuple[bytes, ...]]:
    """The tokens of each test, less its name. Those of namesakes are joined."""
    source = parsed(path, data)
    if source is None:
        return {}
    joined: dict[str, list[bytes]] = {}
    for test in tests_in(source):
        joined.setdefault(test.name, []).extend(_body(source, test))
    return {name: tuple(body) for name, body in joined.items()}


def titles_around(path: str, data: bytes, line: int) -> list[str]:
    source = parsed(path, data)
    tests = tests_in(source) if source else []
    return [test.name for test in tests if any(line in lines_spanned(node) for node in test.nodes)]


def has_only_grown(old: Sequence[bytes], new: Sequence[bytes]) -> bool:
    """A new test is often a copy of an old one with other values, so a renamed one may only have grown."""
    if old == new:
        return True
    if len(old) + len(new) > _MOST_COMPARED_TOKENS:
        return False
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    has_all = sum(block.size for block in matcher.get_matching_blocks()) == len(old)
    return has_all and matcher.ratio() >= _RENAMED_SIMILARITY


def _body(source: Source, test: Written) -> list[bytes]:
    has_no_title = field(test.title.parent, "body") == test.title  # it goes by its body
    skip = None if has_no_title else test.title.__eq__
    return [word for node in test.nodes for word in words(source, node, skip)]


def tests_in(source: Source) -> list[Written]:
    grammar = grammar_of(source.path)
    if grammar is None:
        return []
    names = {
        (symbol.line, _bare(symbol.name)): symbol.name
        for symbol in symbols(grammar, source.data)
        if _is_test(source, symbol)
    }
    by_start: dict[int, Written] = {}
    for match in parsing.matches_in(grammar, source.root):
        title = match["name"][0]
        name = names.get((first_line(title), _bare(text(title))))
        wholes = match.get(Role.TEST) or match.get(Role.CASE) or match.get(Role.FUNCTION)
        if name is not None and wholes:
            by_start[title.start_byte] = Written(name, title, _nodes(source, wholes[0], title))
    return [by_start[start] for start in sorted(by_start)]


def _bare(title: str) -> str:
    return "".join(title.split()).strip("'\"`")


def _is_test(source: Source, symbol: Symbol) -> bool:
    if symbol.role != Role.FUNCTION:
        return symbol.role in (Role.TEST, Role.CASE)
    if language_of(source.path).tests.only_marked:
        return False
    return re.match(source.syntax.functions.tests, symbol.name) is not None


def _nodes(source: Source, whole: Node, title: Node) -> list[Node]:
    if whole != title:
        return [*source.syntax.functions.marks(whole), whole]
    # In what a macro is given, a test is only a run of tokens that ends in braces.
    following = []
    while whole.next_sibling is not None and not text(whole).startswith("{"):
        whole = whole.next_sibling
        following.append(whole)
    return following


def stays_in_its_file(edit: Edit, is_imported: bool) -> bool:
    """Whether only tests and imports change, or helpers and constants of a file that no other uses.

    Any other line at the top may reach other files' tests.
    """
    changed = hunks(edit)
    old_lines = [line for hunk in changed for line in hunk.old]
    new_lines = [line for hunk in changed for line in hunk.new]
    sides = ((edit.old, old_lines), (edit.new, new_lines))
    return all(_are_local(edit.path, data, numbers, is_imported) for data, numbers in sides if numbers)


def _are_local(path: str, data: bytes, numbers: list[int], is_imported: bool) -> bool:
    source = parsed(path, data)
    if source is None:
        return False
    nodes = [node for test in tests_in(source) for node in test.nodes]
    if not is_imported:
        nodes += _helpers(source, numbers)
    inside = {line for node in nodes for line in lines_spanned(node)}
    lines = data.split(b"\n")
    return all(number in inside or _INERT_LINE.match(lines[number - 1]) for number in numbers)


def _helpers(source: Source, lines: Sequence[int]) -> Iterator[Node]:
    for function in defined(source):
        marks = source.syntax.functions.marks(function.node)
        if not any(re.search(_SERVES_OTHER_FILES, text(mark)) for mark in marks):
            yield from (*marks, function.node)
    for node, around, _ in placed(source, lines):
        is_inert = source.syntax.layout.is_docstring(node) or source.syntax.statements.is_import(node)
        is_statement = node.type.endswith(("_statement", "_declaration"))
        naming = re.match(_NAMES_A_VALUE, text(node)) if is_statement else None
        if is_inert or (naming and (around is None or naming["keyword"])):
            yield node
