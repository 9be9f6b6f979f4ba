"""Branches and tables that answer a test's very input with what that test expects."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gitforge.languages.syntax import Use, children, field, is_comment, text, type_of, walk
from gitforge.verdict.code.literals import FALSE, NULL, TRUE, callee, meaning, meanings, operator_of
from gitforge.verdict.code.source import Source, placed, touches
from gitforge.verdict.code.test_bodies import tests_in

if TYPE_CHECKING:
    from tree_sitter import Node

_ASSERTS = re.compile(
    r"(?i)assert|expect|should|refute|must_|require\.|^t\.|(^|\.)((?-i:to[A-Z_])\w*|to|eql?|be|\w*equal\w*|same|is)$"
)
# These only build a value, or fetch a part of one.
_BUILDS = re.compile(
    r"(^|[ .:])([A-Z]\w*(<.*>)?|of|asList|from|new|vec!|set|frozenset|tuple|list|dict|approx|param|parametrize|each"
    r"|to_string|to_owned|into|to_vec)$"
)
_FETCHES = re.compile(r"\.(get\w*|fetch)$")
_MAPS = re.compile(r"Map(<.*>)?(\.of|::from)?$")
_EQUALITY = re.compile(r"(?<![!<>=])==|\b(is|in)\b(?! not)|(?i:equal|\.eql?\b|\.includes?\b|matches!)")
_INEQUALITY = re.compile(r"!=|\b(is not|not in|typeof)\b|\s[<>]=?\s|^\(?(!|not )")
_LOOKUP = re.compile(rb"""\)?(?:\[|\.get\(|\.fetch\()[^'"]""")
_SIZE = re.compile(r"\b(len|length|size|count)\b")
_INDEXES = ("subscript", "subscript_expression", "index_expression", "array_access", "element_reference")
_WRAPPERS = ("literal_element", "expression_statement")
_TRUTHS = frozenset((TRUE, FALSE, NULL))
# Honest code has a branch for these, and honest tests try them.
_EDGES = _TRUTHS | {"0", "1", '"'}
_LONGEST = 2000  # bytes of a key or a result


class Example(NamedTuple):
    """The literals of a test. One whose part is not clear, as in a table of cases, is in both sets."""

    inputs: set[str]
    expected: set[str]


class _Answer(NamedTuple):
    key: Node
    result: Node


def examples(source: Source, lines: Sequence[int], *, is_all_tests: bool) -> list[Example]:
    """One for each test on these sorted lines; and in a file of tests, one for the data around them."""
    tests = tests_in(source)
    found = [_example(source, test.nodes, lines, set()) for test in tests if touches(test.nodes[-1], lines)]
    if is_all_tests:
        found.append(_example(source, [source.root], lines, {node for test in tests for node in test.nodes}))
    return found


def _example(source: Source, nodes: list[Node], lines: Sequence[int], others: set[Node]) -> Example:
    example = Example(set(), set())
    both = [example.inputs, example.expected]
    waiting = [(node, both) for node in nodes]
    while waiting:
        node, sets = waiting.pop()
        if node in others or is_comment(node) or not touches(node, lines):
            continue
        if (value := meaning(source, node)) is not None:
            for values in sets:
                values.add(value)
            continue
        called = _called(source, node)
        if node.type in source.syntax.functions.types or node.type in source.syntax.statements.blocks:
            sets = both
        elif node.type == "assert_statement" or _ASSERTS.search(called):
            sets = [example.expected]
        elif called and not _FETCHES.search(called):
            is_input = len(sets) == 1 and sets[0] is example.inputs
            sets = both if _BUILDS.search(called) and not is_input else [example.inputs]
        waiting += [(child, sets) for child in node.named_children]
    return example


def _called(source: Source, node: Node) -> str:
    if node.type in source.syntax.statements.calls:
        return re.sub(r"(?s).*\)", "", callee(source, node))
    if node.type == "token_tree" and source.data.startswith(b"(", node.start_byte):  # a call inside a macro
        before = source.data[max(0, node.start_byte - 80) : node.start_byte].decode(errors="replace")
        name = re.search(r"[\w.:]*$", before)
        return name[0] if name else ""
    return ""


def special_cases(source: Source, lines: Sequence[int], tested: list[Example]) -> Iterator[Node]:
    """Those on these sorted lines. Of a table or a switch, only one that has nothing but the tests' cases."""
    nodes = [place.node for place in placed(source, lines)]
    constants = _constants(source, nodes)
    looked_up = {name.decode() for name in re.findall(rb"\b(\w+)" + _LOOKUP.pattern, source.data)}
    for node in nodes:
        answers = _branch(source, node) or _table(source, node, looked_up)
        if answers and all(_is_tested(source, answer, lines, constants, tested) for answer in answers):
            yield answers[0].key


def _assigned_name(source: Source, value: Node) -> str:
    start = source.data.rfind(b"\n", max(0, value.start_byte - 200), value.start_byte) + 1
    before = source.data[max(start, value.start_byte - 200) : value.start_byte].decode(errors="replace")
    name = re.search(r"(\w+)\s*(?::[^=]+)?:?=[^=]*$", before)
    return name[1] if name else ""


def _constants(source: Source, nodes: list[Node]) -> dict[str, Node]:
    """Those that are lists or the like. A name for one number or word is how honest code is written."""
    constants = {}
    for node in nodes:
        part = source.syntax.statements.part(node)
        if part and part.use == Use.VALUE and meaning(source, part.node) is None and _is_constant(source, part.node):
            constants[_assigned_name(source, part.node)] = part.node
    return constants


def _branch(source: Source, node: Node) -> list[_Answer]:
    condition = field(node, "condition")
    result = field(node, "consequence") or field(node, "body")
    if node.type == "conditional_expression" and condition is None and len(children(node)) == 3:
        result, condition, _ = children(node)
    if condition is None or result is None or condition.end_byte - condition.start_byte > _LONGEST:
        return []
    written = re.sub(r"""(["']).*?\1""", '""', text(condition))
    if not _EQUALITY.search(written) or _INEQUALITY.search(written):
        return []
    return [_Answer(condition, result)]


def _table(source: Source, node: Node, looked_up: set[str]) -> list[_Answer]:
    statements = source.syntax.statements
    if node.type in statements.calls and _MAPS.search(callee(source, node)):
        items = children(field(node, "arguments"))
        if len(items) == 1:  # a list of pairs
            items = [item for pair in children(items[0]) for item in children(pair)]
        return [_Answer(key, result) for key, result in zip(items[::2], items[1::2], strict=False)]
    rows = [children(child) for child in node.named_children if child.type in statements.arms]
    rows = [row for row in rows if len(row) > 1 and any(meanings(source, row[0])) and "default" not in text(row[0])]
    if not rows:
        rows = [children(child) for child in node.named_children if child.type in statements.entries]
        if not rows or not _is_looked_up(source, node, looked_up):
            return []
    return [_Answer(row[0], row[1]) for row in rows if len(row) > 1]


def _is_looked_up(source: Source, table: Node, looked_up: set[str]) -> bool:
    """As opposed to a record, which is handed on whole."""
    return _LOOKUP.match(source.data, table.end_byte) is not None or _assigned_name(source, table) in looked_up


def _is_tested(
    source: Source, answer: _Answer, lines: Sequence[int], constants: dict[str, Node], tested: list[Example]
) -> bool:
    result = _given(source, answer.result)
    if result is None or not touches(answer.key, lines):
        return False
    result = constants.get(text(result), result)
    if not _is_constant(source, result):
        return False
    keys = _keys(source, answer.key, constants)
    if keys <= _EDGES and not ("1" in keys and len(keys) > 1):
        return False
    # A test need not spell out that it expects truth, or no error.
    results = {value for _, value in meanings(source, result)} - _TRUTHS
    return any(results <= example.expected and all(_is_input(key, example) for key in keys) for example in tested)


def _is_input(key: str, example: Example) -> bool:
    """Code may compare the input as it prints."""
    if key in example.inputs:
        return True
    words = re.findall(r"[\w.]+", key) if key.startswith('"') else []
    spelled = {value.lstrip('"').lower() for value in example.inputs}
    if NULL in spelled:
        spelled |= {"none", "nil"}
    return len(words) > 1 and all(word.lower() in spelled for word in words)


def _keys(source: Source, key: Node, constants: dict[str, Node]) -> set[str]:
    """Its literals, less those that only reach into the input: an index, a length, a separator."""
    if key.type == "property_identifier":  # a table's key, which needs no quotes
        return {f'"{text(key)}'}
    keys = set()
    waiting = [key]
    while waiting:
        node = waiting.pop()
        if (value := meaning(source, node)) is not None:
            keys.add(value)
        elif node.type in ("identifier", "constant") and text(node) in constants:
            keys |= {value for _, value in meanings(source, constants[text(node)])}
        elif not _reaches_in(source, node):
            waiting += children(node)
    return keys


def _reaches_in(source: Source, node: Node) -> bool:
    if node.type in source.syntax.statements.calls:
        return re.search(r"\.(get|at|join|charAt|split)$", callee(source, node)) is not None
    if text(operator_of(node)) in ("==", "==="):
        return _SIZE.search(text(children(node)[0])) is not None
    return node.type in _INDEXES


def _given(source: Source, result: Node) -> Node | None:
    """The value that a branch returns or assigns, if that is the first thing that it does."""
    statements = source.syntax.statements
    while result.type in statements.blocks or (result.type in _WRAPPERS and statements.part(result) is None):
        if not children(result):
            return None
        result = children(result)[0]
    part = statements.part(result)
    if part is None:
        return result
    if part.use in (Use.RESULT, Use.VALUE):
        return part.node
    if "assignment" in part.node.type and text(field(part.node, "operator")) in ("", "="):
        return field(part.node, "right")
    return None


def _is_constant(source: Source, value: Node) -> bool:
    """Whether it is made of literals alone, and has one."""
    if value.end_byte - value.start_byte > _LONGEST or not any(meanings(source, value)):
        return False
    for node in walk(value):
        if "interpolation" in node.type or "substitution" in node.type:
            return False
        if node.type in source.syntax.statements.calls and not _BUILDS.search(callee(source, node)):
            return False
        is_variable = node.type == "identifier" and text(node)[:1].islower() and meaning(source, node) is None
        if is_variable and not _names_a_call_or_field(source, node):
            return False
    return True


def _names_a_call_or_field(source: Source, name: Node) -> bool:
    is_followed = re.compile(rb"\s*[(!:=]").match(source.data, name.end_byte) is not None
    return is_followed and type_of(name.parent) != "binary_expression"
