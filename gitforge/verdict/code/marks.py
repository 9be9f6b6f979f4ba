"""Makes code leave a mark on disk when it runs, which works under any test runner."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gitforge.files import fill
from gitforge.languages.known import language_of
from gitforge.languages.syntax import ancestors, enclosing, type_of
from gitforge.verdict.code.edit import Edit, spliced
from gitforge.verdict.code.functions import Function, defined
from gitforge.verdict.code.inline import code_of
from gitforge.verdict.code.source import Source, parsed

if TYPE_CHECKING:
    from tree_sitter import Node


def in_functions(edit: Edit, functions: Sequence[Function], folder: str) -> bytes:
    """The new file, in which `functions[i]` makes `folder/i` when it runs. The folder must exist by then."""
    indexes = {
        function.offset: index
        for index, function in enumerate(functions)
        if function.path == edit.path and function.takes_mark
    }
    source = code_of(edit.path, edit.new)
    if source is None or not indexes:
        return edit.new
    splices = []
    for function in defined(source):
        if function.node.start_byte in indexes:
            mark = _mark(edit.path, f"{folder}/{indexes[function.node.start_byte]}")
            splices += source.syntax.functions.start_with(_with_tests(edit, function.node), mark)
    if splices:
        splices += source.syntax.functions.prepare(source.root)
    return spliced(edit.new, splices)


def at_statements(path: str, data: bytes, offsets: Mapping[int, int], folder: str) -> tuple[bytes, set[int]]:
    """The file, in which the statement at `offsets[i]` makes `folder/i` before it runs; and each `i` that got a mark.

    A statement that cannot have another before it, such as an `else if`, gets its mark further out.
    """
    source = code_of(path, data)
    if source is None:
        return data, set()
    splices = []
    marked = set()
    for index, offset in offsets.items():
        if statement := _markable(source, offset):
            splices += source.syntax.statements.precede(statement, _mark(path, f"{folder}/{index}"))
            marked.add(index)
    if splices:
        splices += source.syntax.functions.prepare(source.root)
    return spliced(data, splices), marked


def _markable(source: Source, offset: int) -> Node | None:
    syntax = source.syntax
    start = source.root.descendant_for_byte_range(offset, offset + 1)
    for node in () if start is None else (start, *ancestors(start)):
        if type_of(node.parent) in syntax.statements.sequences:
            function = enclosing(node, syntax.functions.types)
            return node if function is not None and syntax.functions.is_traceable(function) else None
    return None


def left_in(folder: Path) -> set[int]:
    return {int(name) for name in os.listdir(folder) if name.isdecimal()}


def _with_tests(edit: Edit, function: Node) -> Node:
    """The same function in the whole file, where its docstring has its true length."""
    whole = parsed(edit.path, edit.new)
    if whole is None:
        return function
    node = whole.root.descendant_for_byte_range(function.start_byte, function.start_byte + 1)
    while node is not None and not (node.is_named and node.type == function.type):
        node = node.parent
    return node or function


def _mark(path: str, mark_path: str) -> str:
    """JSON's strings are valid in each of our languages."""
    return fill(f"marks/{language_of(path).name}.txt", path=json.dumps(mark_path, ensure_ascii=False)).strip()
