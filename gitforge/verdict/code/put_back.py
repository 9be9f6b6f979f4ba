"""Which hunks of a parsed file are worth putting back."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from gitforge.languages.symbols import grammar_of, symbols
from gitforge.languages.syntax import field, text
from gitforge.verdict.code.edit import Edit, Hunk
from gitforge.verdict.code.functions import defined
from gitforge.verdict.code.inline import code_of
from gitforge.verdict.code.source import Source, first_line, lines_spanned, placed
from gitforge.verdict.code.stubs import is_stub_statement
from gitforge.verdict.code.tokens import Token, is_same_code, tokens

if TYPE_CHECKING:
    from tree_sitter import Node

_BROUGHT_BY_ANNOTATIONS = (b":", b"->")


class Sides:
    """The two versions of a file, read once for all of its hunks."""

    def __init__(self, old: Source, new: Source, changes: list[Hunk]) -> None:
        self._new = new
        self._old_lines = old.data.split(b"\n")
        self._new_lines = new.data.split(b"\n")
        self._old_code = _code_by_line(old)
        self._new_code = _code_by_line(new)
        self._private_lines = _lines_of_private_definitions(old)
        added = [line for hunk in changes for line in hunk.new]
        self._kept_lines = _lines_of_imports_and_stubs(new, added)
        if added:
            old_names = {name for name, _ in _names(old)}
            self._kept_lines |= {line for name, line in _names(new) if name not in old_names}

    def can_put_back(self, hunk: Hunk) -> bool:
        """Whether it changes code, and the file would have all its names without it."""
        if not self._kept_lines.isdisjoint(hunk.new):
            return False
        was = [token.text for line in hunk.old for token in self._old_code.get(line, ())]
        now = [token.text for line in hunk.new for token in self._new_code.get(line, ())]
        if not now and self._only_removes_helpers(hunk):
            return False
        if was != now:
            return True
        if not now or not self._new.syntax.layout.indented:
            return False
        return _indent(self._old_lines[hunk.old.start - 1]) != _indent(self._new_lines[hunk.new.start - 1])

    def _only_removes_helpers(self, hunk: Hunk) -> bool:
        """Nothing would call them if they were back."""
        removed = set(hunk.old)
        whole = {line for lines in self._private_lines if removed.issuperset(lines) for line in lines}
        return whole.issuperset(removed.intersection(self._old_code))

    def is_other_valid_code(self, content: bytes) -> bool:
        """A hunk may be half of a pair, such as the two ends of a block."""
        new = self._new
        undone = code_of(new.path, content)
        if undone is None:
            return True
        if undone.root.has_error and not new.root.has_error:
            return False
        compiles = new.syntax.statements.compiles
        if not compiles(content) and compiles(new.data):
            return False
        return content.split() != new.data.split() or not is_same_code(Edit(new.path, undone.data, new.data))

    def entrance(self, offset: int, content: bytes) -> int | None:
        """Where the function at `offset` has its first statement, if `content` differs in nothing but its code."""
        new = self._new
        line = new.data.count(b"\n", 0, offset) + 1
        function = next((each.node for each in reversed(defined(new)) if first_line(each.node) <= line), None)
        undone = code_of(new.path, content)
        if function is None or undone is None:
            return None
        restored = next((each.node for each in defined(undone) if each.node.start_byte == function.start_byte), None)
        statements = new.syntax.functions.statements(function)
        if restored is None or not statements or _around_body(new, function) != _around_body(undone, restored):
            return None
        return statements[0].start_byte


def _around_body(source: Source, function: Node) -> tuple[bytes, list[str], bytes]:
    """All that is not the function's own code. Of its parameters, only the defaults are worked out outside it."""
    body = field(function, "body") or function
    parameters = field(function, "parameters") or body
    defaults = [text(each) for each in parameters.named_children if field(each, "value")]
    return source.data[: parameters.start_byte].strip(), defaults, source.data[body.end_byte :].strip()


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def _code_by_line(source: Source) -> dict[int, list[Token]]:
    """Less imports and annotations."""
    annotations = source.syntax.layout.annotations
    is_import = source.syntax.statements.is_import
    by_line: dict[int, list[Token]] = {}
    for token in tokens(source, source.root, lambda node: node.type in annotations or is_import(node)):
        if token.node is None or (annotations and token.text in _BROUGHT_BY_ANNOTATIONS):
            continue
        for line in lines_spanned(token.node):
            by_line.setdefault(line, []).append(token)
    return by_line


def _lines_of_private_definitions(source: Source) -> list[range]:
    """At the top of the file. One with a decorator has no name there, and may serve without being called."""
    names = {node: field(node, "name") for node in source.root.named_children}
    return [lines_spanned(node) for node, name in names.items() if name and re.match(r"_[^_]", text(name))]


def _lines_of_imports_and_stubs(source: Source, lines: list[int]) -> set[int]:
    kept: set[int] = set()
    for node, _, _ in placed(source, lines):
        if source.syntax.statements.is_import(node) or is_stub_statement(source, node):
            kept.update(lines_spanned(node))
    return kept


def _names(source: Source) -> list[tuple[tuple[str, ...], int]]:
    """Each with its line: the file's symbols, and whatever else it names outside a function, such as a field."""
    names: list[tuple[tuple[str, ...], int]] = [
        ((symbol.owner, symbol.name), symbol.line) for symbol in symbols(grammar_of(source.path), source.data)
    ]
    if not source.syntax.functions.types:  # it cannot be told what lies in one
        return names
    for node, function, owners in placed(source):
        if function is not None or "argument" in node.type or "annotation" in node.type:
            continue
        name = field(node, "name")
        if name is None and "assignment" in node.type:
            name = field(node, "left")
        if name is not None:
            names.append(((*owners, text(name)), first_line(name)))
        elif node.type in source.syntax.functions.types:
            names.append(((*owners, source.syntax.functions.name(node)), first_line(node)))
    return names
