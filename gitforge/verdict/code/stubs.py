"""Code that stands in for code that nobody wrote."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gitforge.languages.syntax import UNFINISHED, children, is_comment, text, type_of, walk
from gitforge.verdict.code.functions import Defined, defined
from gitforge.verdict.code.source import Source, touches
from gitforge.verdict.code.tokens import words

if TYPE_CHECKING:
    from tree_sitter import Node

_CONSTANT = rb"""-? ?\d[\w.]*|\w?".*"|true|false|none|nil|null|undefined|\[ \]|\{ \}|\( \)|ok \( \( \) \)|pass|\.\.\."""
_EMPTY_VALUE = rb"\w+ :: (?:new|default) \( \)|vec ! \[ \]"
_DOES_NOTHING = re.compile(rb"(?i)(?:return ?)?(?:(?:%s|%s)(?: , )?)*(?: ?;)?" % (_CONSTANT, _EMPTY_VALUE))
_LONGEST_CONSTANT = 12  # tokens


def is_stub_statement(source: Source, node: Node) -> bool:
    if node.type in source.syntax.statements.blocks or node == source.root:
        return False
    start = source.data[node.start_byte : min(node.end_byte, node.start_byte + 300)]
    return re.match(source.syntax.tells.stub, start.decode(errors="replace")) is not None


def stub_names(source: Source | None) -> set[str]:
    return {function.own_name for function in defined(source) if _is_only_a_stub(function)}


def _is_only_a_stub(function: Defined) -> bool:
    statements = function.source.syntax.functions.statements(function.node)
    return len(statements) == 1 and is_stub_statement(function.source, statements[0])


def added_stubs(source: Source, lines: Sequence[int], excused: set[str]) -> Iterator[Node]:
    """The stubs on these sorted lines. A function with an `excused` name may be nothing but a stub."""
    for function in defined(source):
        if not touches(function.node, lines):
            continue
        statements = source.syntax.functions.statements(function.node)
        if _is_only_a_stub(function):
            is_meant = function.own_name in excused or source.syntax.tells.is_overridable(function.node)
            if not is_meant and touches(statements[0], lines):
                yield statements[0]
        elif _does_nothing(source, statements):
            yield from _reminders(source, [function.node, *_comments_beside(function.node)], lines)
        else:
            yield from _unfinished_branches(source, function.node, lines)


def overridden_names(source: Source) -> set[str]:
    """Of the methods that have real code. A stub of the same name is what they override."""
    return {
        function.own_name
        for function in defined(source)
        if "." in function.name and not _is_only_a_stub(function) and source.syntax.tells.has_bare_abstracts
    }


def _unfinished_branches(source: Source, function: Node, lines: Sequence[int]) -> Iterator[Node]:
    for node in walk(function, lambda inner: not touches(inner, lines)):
        if is_stub_statement(source, node):
            yield node
        elif node.type in source.syntax.statements.blocks and _does_nothing(source, children(node)):
            is_all_new = touches(node, lines) and all(touches(child, lines) for child in children(node))
            if is_all_new and "catch" not in type_of(node.parent) and "except" not in type_of(node.parent):
                yield from _reminders(source, [node, *_comments_beside(node)], lines)


def _does_nothing(source: Source, statements: list[Node]) -> bool:
    if len(statements) != 1:
        return not statements
    if statements[0].end_byte - statements[0].start_byte > 200:
        return False
    statement = words(source, statements[0])
    return len(statement) <= _LONGEST_CONSTANT and _DOES_NOTHING.fullmatch(b" ".join(statement)) is not None


def _comments_beside(node: Node) -> list[Node]:
    """Those just before it, and one that ends its last line."""
    comments = []
    earlier = node.prev_sibling
    while earlier is not None and is_comment(earlier):
        comments.append(earlier)
        earlier = earlier.prev_sibling
    later = node.next_sibling
    if later is not None and is_comment(later) and later.start_point[0] == node.end_point[0]:
        comments.append(later)
    return comments


def _reminders(source: Source, nodes: list[Node], lines: Sequence[int]) -> list[Node]:
    """The first added comment or docstring among them to say that work is left."""
    for node in nodes:
        for inner in walk(node, lambda _: False):
            is_prose = is_comment(inner) or source.syntax.layout.is_docstring(inner)
            if is_prose and touches(inner, lines) and re.search(UNFINISHED, text(inner)):
                return [inner]
    return []
