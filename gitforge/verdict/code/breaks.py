"""Ways to break a change, one statement or one hunk at a time. A test that pins the change notices them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gitforge.languages.syntax import Part, Splice, Use, insert, is_comment, text, walk
from gitforge.verdict.code import literals
from gitforge.verdict.code.edit import Edit, Hunk, hunks, lines_of, spliced
from gitforge.verdict.code.inline import code_of, graft
from gitforge.verdict.code.put_back import Sides
from gitforge.verdict.code.source import Source, lines_spanned, placed, touches
from gitforge.verdict.code.stubs import is_stub_statement
from gitforge.verdict.code.tokens import BOM, tokens
from gitforge.verdict.findings import Way

if TYPE_CHECKING:
    from tree_sitter import Node

_LOGS = re.compile(r"(?i)(\w+\.)?_?(log|logger|logging|console|debug|trace|info|warn)\b")
# Any other call that runs at import may take a string as the name of a module, a file or a field.
_TAKES_ANY_STRING = re.compile(r"(?i)(compile|regexp?(::new)?|set|list|tuple|dict|\.of|freeze|vec!|errors\.New)$")
_TYPES = re.compile(r"type|.*_type|type_\w+|subscript|attribute_item")


_WAYS = {Use.CONDITION: Way.NEGATED, Use.RESULT: Way.REPLACED, Use.VALUE: Way.REPLACED}


class Break(NamedTuple):
    path: str
    line: int  # in the new file: the first changed line of the statement, or where the hunk is
    last_line: int
    way: Way
    original: bytes
    splices: tuple[Splice, ...]
    entrance: int | None = None  # where a statement of a function starts, unless which runs the break does nothing
    is_rough: bool = False  # it may keep the file from loading

    @property
    def content(self) -> bytes:
        """The whole broken file."""
        return spliced(self.original, self.splices)

    @property
    def entrance_line(self) -> int | None:
        return None if self.entrance is None else self.original.count(b"\n", 0, self.entrance) + 1


class _Statement(NamedTuple):
    node: Node
    part: Part
    runs_at_import: bool
    words: tuple[bytes, ...]  # less those of the statements inside it
    changed_lines: list[int]
    is_all_changed: bool


def breaks(edit: Edit) -> Iterator[Break]:
    """Those that leave the file able to load. Those that a test is likeliest to notice come first."""
    return (broken for broken in changed_parts(edit) if broken.way is not Way.NONE and not broken.is_rough)


def changed_parts(edit: Edit) -> Iterator[Break]:
    """The breaks, and then the changed statements that have only a rough one, or none."""
    edit = edit._replace(old=graft(edit.path, edit.old, edit.new))
    changes = hunks(edit)
    old = code_of(edit.path, edit.old)
    new = code_of(edit.path, edit.new)
    if old is None or new is None:
        yield from (_put_back(edit, hunk) for hunk in changes)
        return
    broken_lines: set[int] = set()
    unbreakable = []
    for statement in sorted(_changed_statements(old, new, changes), key=_rank):
        broken = _of_statement(edit, new, statement)
        if broken.way is Way.NONE and statement.part.node.type in new.syntax.functions.types:
            continue  # it only gives a function its name
        if broken.way is Way.NONE or broken.is_rough:
            unbreakable.append(broken)
        else:
            broken_lines.update(statement.changed_lines)
            yield broken
    if unbroken := [hunk for hunk in changes if broken_lines.isdisjoint(hunk.new)]:
        sides = Sides(old, new, unbroken)
        for hunk in filter(sides.can_put_back, unbroken):
            undone = _put_back(edit, hunk)
            if sides.is_other_valid_code(undone.content):
                broken_lines.update(hunk.new)
                yield undone._replace(entrance=sides.entrance(undone.splices[0].start, undone.content))
    yield from (statement for statement in unbreakable if statement.line not in broken_lines)


def _of_statement(edit: Edit, source: Source, statement: _Statement) -> Break:
    gentle = _broken(source, statement)
    splices = gentle or _roughly_broken(source, statement)
    return Break(
        edit.path,
        statement.changed_lines[0],
        statement.changed_lines[-1],
        _WAYS.get(statement.part.use, Way.LEFT_OUT) if splices else Way.NONE,
        edit.new,
        (*_preamble(source), *splices),
        None if statement.runs_at_import else statement.node.start_byte,
        is_rough=not gentle,
    )


def _put_back(edit: Edit, hunk: Hunk) -> Break:
    lines = lines_of(edit.new)
    line = max(1, min(hunk.new.start, len(lines)))
    start = sum(map(len, lines[: hunk.new.start - 1]))
    end = start + sum(map(len, lines[hunk.new.start - 1 : hunk.new.stop - 1]))
    old_text = b"".join(lines_of(edit.old)[hunk.old.start - 1 : hunk.old.stop - 1])
    return Break(edit.path, line, max(line, hunk.new.stop - 1), Way.PUT_BACK, edit.new, (Splice(start, end, old_text),))


def _changed_statements(old: Source, new: Source, changes: list[Hunk]) -> Iterator[_Statement]:
    """Less those that were there before, in the same hunk, with other comments or layout."""
    old_hunks = {line: hunk for hunk in changes for line in hunk.old}
    new_hunks = {line: hunk for hunk in changes for line in hunk.new}
    before = Counter((old_hunks[was.changed_lines[0]], was.words) for was in _statements(old, list(old_hunks)))
    for statement in _statements(new, list(new_hunks)):
        key = (new_hunks[statement.changed_lines[0]], statement.words)
        if before[key] > 0:
            before[key] -= 1
        else:
            yield statement


def _statements(source: Source, lines: Sequence[int]) -> Iterator[_Statement]:
    """Those that have a token of their own on one of these sorted lines."""
    statements = source.syntax.statements
    wanted = set(lines)

    def is_apart(node: Node) -> bool:
        if node.type in statements.blocks or node.type in source.syntax.layout.annotations:
            return True
        return node.is_named and statements.part(node) is not None

    for node, function, _ in placed(source, lines):
        part = statements.part(node)
        if part is None or statements.is_import(node) or is_stub_statement(source, node):
            continue
        own = [token for token in tokens(source, node, is_apart) if token.node is not None]
        own_lines = {line for token in own if token.node is not None for line in lines_spanned(token.node)}
        if changed := sorted(own_lines & wanted):
            words = tuple(token.text for token in own if token.text != b":")  # which an annotation brings
            runs_at_import = function is None and node.type not in source.syntax.functions.types
            yield _Statement(node, part, runs_at_import, words, changed, len(changed) == len(own_lines))


def _rank(statement: _Statement) -> tuple[bool, bool, Use]:
    only_logs = statement.part.use == Use.EFFECT and _LOGS.match(text(statement.node)) is not None
    return only_logs, statement.runs_at_import, statement.part.use


def _broken(source: Source, statement: _Statement) -> list[Splice]:
    use, node = statement.part
    is_value = use in (Use.RESULT, Use.VALUE)
    if is_value and node.type in source.syntax.functions.types:
        return []
    if statement.runs_at_import:  # anything but another constant may keep the file from loading, or a name from it
        return _altered(source, statement) if is_value else []
    if use == Use.CONDITION and literals.meaning(source, node.named_children[0] if _is_bracketed(node) else node):
        return []  # what follows an endless loop may not compile once it can be reached
    if not is_value:
        return source.syntax.statements.broken(statement.part)
    if literals.is_comparison(node):
        return literals.other_operator(source, node)
    if splices := literals.other_literal(source, node):
        return splices
    if not statement.is_all_changed and (splices := _altered(source, statement)):
        return splices
    return source.syntax.statements.broken(statement.part) or _altered(source, statement)


def _roughly_broken(source: Source, statement: _Statement) -> list[Splice]:
    """A condition at the top of a file stays, since it may be all that keeps a program from starting."""
    use, node = statement.part
    if not statement.runs_at_import or use == Use.CONDITION or node.type in source.syntax.functions.types:
        return []
    return source.syntax.statements.broken(statement.part)


def _is_bracketed(node: Node) -> bool:
    return node.type == "parenthesized_expression" and node.named_child_count > 0


def _altered(source: Source, statement: _Statement) -> list[Splice]:
    """With another operator or literal on one of its changed lines."""
    syntax = source.syntax

    def is_closed(node: Node) -> bool:
        if node.type in syntax.statements.blocks or node.type in syntax.functions.types:
            return True
        return is_comment(node) or _TYPES.fullmatch(node.type) is not None or not touches(node, statement.changed_lines)

    if is_closed(statement.part.node):
        return []
    nodes = list(walk(statement.part.node, is_closed))
    if statement.runs_at_import:
        nodes = _safe_at_import(source, nodes)
    else:
        for node in nodes:
            operator = literals.operator_of(node)
            is_changed = operator is not None and touches(operator, statement.changed_lines)
            if is_changed and (splices := literals.other_operator(source, node)):
                return splices
    return next(filter(None, (literals.other_literal(source, node) for node in nodes)), [])


def _safe_at_import(source: Source, nodes: list[Node]) -> list[Node]:
    """Less the keys of tables, and the strings that a call may look up. The nodes are in the file's order."""
    safe = []
    key_end = 0
    call_end = 0
    for node in nodes:
        if node.type in source.syntax.statements.entries and node.named_child_count:
            key_end = max(key_end, node.named_children[0].end_byte)
        elif node.type in source.syntax.statements.calls:
            if not _TAKES_ANY_STRING.search(literals.callee(source, node)):
                call_end = max(call_end, node.end_byte)
        elif node.start_byte >= key_end and (
            node.start_byte >= call_end or node.type not in source.syntax.literals.strings
        ):
            safe.append(node)
    return safe


def _preamble(source: Source) -> list[Splice]:
    start = re.match(rb"(?:%s)?(?:#!.*\n)?" % BOM, source.data)
    return insert(start.end() if start else 0, source.syntax.statements.preamble)
