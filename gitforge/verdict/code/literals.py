"""The constants in code: what they say, and how to make one say something else."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitforge.languages.syntax import Splice, field, insert, replace, text
from gitforge.verdict.code.source import Source

if TYPE_CHECKING:
    from tree_sitter import Node

TRUE = "true"
FALSE = "false"
NULL = "null"

_WORDS = {TRUE: TRUE, FALSE: FALSE, NULL: NULL, "none": NULL, "nil": NULL, "undefined": NULL}
_OTHER_TRUTH = {"true": "false", "false": "true", "True": "False", "False": "True"}
_OPPOSITES = {
    "==": "!=",
    "===": "!==",
    "<": ">=",
    ">": "<=",
    "is": "is not",
    "in": "not in",
    "&&": "||",
    "and": "or",
    "+": "-",
}
_OTHER_OPERATOR = {**_OPPOSITES, **{other: one for one, other in _OPPOSITES.items()}, "*": "/", "/": "*", "%": "*"}
_OPERATIONS = ("binary_expression", "binary_operator", "boolean_operator", "comparison_operator", "binary")
_ARITHMETIC = ("+", "-", "*", "/", "%")


def meaning(source: Source, node: Node) -> str | None:
    """Of a literal, alike in every language and style. That of a string starts with a quote."""
    if node.type in source.syntax.literals.strings:
        return '"' + re.sub(r"""^\w*#*['"`]+|['"`]+#*$|^:""", "", text(node))
    if node.type in source.syntax.literals.numbers:
        return re.sub(r"_|(\.0*)?([iuf]\d+|[iu]size|[lLdDfFn])?$", "", text(node))
    if node.named_child_count == 0 and node.end_byte - node.start_byte <= len("undefined"):
        return _WORDS.get(text(node).lower())
    return None


def meanings(source: Source, top: Node) -> Iterator[tuple[Node, str]]:
    """Of each literal in it."""
    waiting = [top]
    while waiting:
        node = waiting.pop()
        value = meaning(source, node)
        if value is None:
            waiting += reversed(node.named_children)
        else:
            yield node, value


def other_literal(source: Source, node: Node) -> list[Splice]:
    """Another of the same type. Nothing, if it is no literal."""
    if node.type in source.syntax.literals.numbers:
        return _other_number(node)
    if node.type in source.syntax.literals.strings:
        return _other_string(node)
    if meaning(source, node) in (TRUE, FALSE) and text(node) in _OTHER_TRUTH:
        return replace(node, _OTHER_TRUTH[text(node)])
    return []


def _other_number(node: Node) -> list[Splice]:
    number = re.fullmatch(r"(0[xX][\da-fA-F_]+|0[bBoO][\d_]+|[\d_]{1,30})(.*)", text(node))
    if number is None:
        return []
    digits, rest = number.groups()
    if digits.startswith("0") and len(digits) > 1:  # in another base, where the last digit is all that may change
        digits = digits.rstrip("_")
        return replace(node, digits[:-1] + ("1" if digits.endswith("0") else "0") + rest)
    value = int(digits.replace("_", ""))
    is_largest_of_its_type = value >= 127 and value & (value + 1) == 0
    return replace(node, f"{value - 1 if is_largest_of_its_type else value + 1}{rest}")


def _other_string(node: Node) -> list[Splice]:
    opening = re.match(r"""[a-zA-Z]*(#*)("{3}|'{3}|["'`])""", text(node))
    if opening is None or node.end_byte - node.start_byte < opening.end() + len(opening[2]):
        return []
    return insert(node.end_byte - len(opening[1]) - len(opening[2]), "X")


def operator_of(node: Node) -> Node | None:
    if node.type not in _OPERATIONS:
        return None
    return field(node, "operator") or field(node, "operators")


def is_truth(node: Node) -> bool:
    """Whether it compares two values, or joins two comparisons."""
    operator = operator_of(node)
    return operator is not None and operator.type in _OTHER_OPERATOR and operator.type not in _ARITHMETIC


def is_comparison(node: Node) -> bool:
    return is_truth(node) and text(operator_of(node)) not in ("&&", "||", "and", "or")


def other_operator(source: Source, node: Node) -> list[Splice]:
    operator = operator_of(node)
    if operator is None or operator.type not in _OTHER_OPERATOR:
        return []
    if not is_truth(node) and any(value.startswith('"') for _, value in meanings(source, node)):
        return []  # text can be added to, but not taken from
    return replace(operator, _OTHER_OPERATOR[operator.type])


def callee(source: Source, call: Node) -> str:
    """All that comes before its arguments, or the end of that."""
    arguments = field(call, "arguments") or call.children[-1]
    start = max(call.start_byte, arguments.start_byte - 200)
    return source.data[start : arguments.start_byte].decode(errors="replace").strip()
