"""A file with its syntax tree."""

from __future__ import annotations

import importlib
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from gitforge.languages import parsing
from gitforge.languages.known import language_of
from gitforge.languages.symbols import grammar_of
from gitforge.languages.syntax import Syntax, is_comment

if TYPE_CHECKING:
    from tree_sitter import Node

# To find a node's parent takes time for each level above it. People do not nest statements this deep.
MOST_DEPTH = 150


class Source(NamedTuple):
    path: str
    data: bytes
    root: Node
    syntax: Syntax


class Placed(NamedTuple):
    node: Node
    function: Node | None  # the nearest around it; with none, the node runs when the file is loaded
    owners: tuple[str, ...]


def syntax_of(path: str) -> Syntax:
    module = language_of(path).syntax
    if not module:
        return Syntax()
    syntax: Syntax = importlib.import_module(module).SYNTAX
    return syntax


@lru_cache(maxsize=16)
def parsed(path: str, data: bytes) -> Source | None:
    """None for a file that has no grammar, or would take too long."""
    grammar = grammar_of(path)
    if grammar is None:
        return None
    # One letter stands for each invalid byte, so that offsets hold.
    valid = re.sub("[\udc80-\udcff]", "_", data.decode(errors="surrogateescape")).encode()
    root = parsing.root_of(grammar, valid)
    return None if root is None else Source(path, data, root, syntax_of(path))


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    row, column = node.end_point
    return max(row + 1 if column else row, first_line(node))


def lines_spanned(node: Node) -> range:
    return range(first_line(node), last_line(node) + 1)


def touches(node: Node, lines: Sequence[int]) -> bool:
    """`lines` is sorted."""
    index = bisect_left(lines, first_line(node))
    return index < len(lines) and lines[index] <= last_line(node)


def placed(source: Source, lines: Sequence[int] | None = None) -> Iterator[Placed]:
    """The named nodes in the file's order, less comments. Given sorted `lines`, only those that touch one."""
    functions = source.syntax.functions
    waiting = [(Placed(source.root, None, ()), 0)]
    while waiting:
        place, depth = waiting.pop()
        yield place
        node, function, owners = place
        if node.type in functions.types and not functions.is_module(node):
            function = node
        elif node.type in functions.owners:
            owners = (*owners, functions.name(node))
        if depth == MOST_DEPTH:
            continue
        for child in reversed(node.named_children):
            if not is_comment(child) and (lines is None or touches(child, lines)):
                waiting.append((Placed(child, function, owners), depth + 1))
