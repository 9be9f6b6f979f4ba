"""Parses a file, and runs its language's query. Only this module loads tree-sitter, and only when it is asked to."""

import importlib
import time
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from gitforge.languages.language import Grammar
from gitforge.text import MIB

if TYPE_CHECKING:
    from tree_sitter import Language as Syntax
    from tree_sitter import Node, Query, Tree

MOST_BYTES = MIB
MOST_BYTES_AT_ONCE = MIB // 8
MOST_SECONDS = 2.0  # of CPU; real code of the largest size takes a fifth of that
# Each may open a generic or compare. Thousands in a row cost gigabytes, in one step that no deadline can end.
MOST_UNCLOSED_ANGLES = 2000

_CHUNK_BYTES = 4096

Match = dict[str, list["Node"]]  # by capture


class Parsed(NamedTuple):
    matches: list[Match]
    has_errors: bool


def parse(grammar: Grammar, data: bytes) -> Parsed | None:
    """None for a file that would take too long. `data` must be valid UTF-8."""
    root = root_of(grammar, data)
    if root is None:
        return None
    return Parsed(matches_in(grammar, root), root.has_error)


def root_of(grammar: Grammar, data: bytes) -> "Node | None":
    """The whole tree, within the same limits as `parse`."""
    if len(data) > MOST_BYTES or data.count(b"<") - data.count(b">") > MOST_UNCLOSED_ANGLES:
        return None
    tree = _tree(grammar, data)
    return None if tree is None else tree.root_node


def matches_in(grammar: Grammar, root: "Node") -> list[Match]:
    from tree_sitter import QueryCursor

    cursor = QueryCursor(_query(grammar))
    cursor.set_max_start_depth(grammar.depth)
    return [match for _, match in cursor.matches(root)]


def _tree(grammar: Grammar, data: bytes) -> "Tree | None":
    """Recovering from errors can take quadratic time, so a large file is fed in pieces, and starved if it is late."""
    from tree_sitter import Parser

    parser = Parser(_syntax(grammar))
    if len(data) <= MOST_BYTES_AT_ONCE:
        return parser.parse(data)
    deadline = time.thread_time() + MOST_SECONDS

    def read(offset: int, _point: object) -> bytes:
        if time.thread_time() > deadline:
            return b""
        return data[offset : offset + _CHUNK_BYTES]

    tree = parser.parse(read)
    if time.thread_time() > deadline:
        return None
    deadline = float("inf")  # the query reads the text too
    return tree


@cache
def _syntax(grammar: Grammar) -> "Syntax":
    from tree_sitter import Language

    module, _, function = grammar.loader.rpartition(".")
    return Language(getattr(importlib.import_module(module), function)())


@cache
def _query(grammar: Grammar) -> "Query":
    from tree_sitter import Query

    return Query(_syntax(grammar), grammar.query)
