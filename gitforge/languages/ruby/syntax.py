"""What a verdict needs to know of Ruby's syntax."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from gitforge.languages.syntax import (
    UNFINISHED,
    Functions,
    Layout,
    Literals,
    Part,
    Splice,
    Statements,
    Syntax,
    Tells,
    Use,
    children,
    enclosing,
    field,
    first_child,
    insert,
    part,
    replace,
    text,
    type_of,
    types,
    wrap,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_METHODS = types("method singleton_method")
_BLOCKS = types("program body_statement block_body then else ensure begin do")
_MODIFIERS = types("if_modifier unless_modifier while_modifier until_modifier")
_CONDITIONALS = _MODIFIERS | types("if unless elsif while until")
_JUMPS = types("return next break redo retry")
# These only hold other statements.
_STRUCTURES = (
    _METHODS | _BLOCKS | types("class module singleton_class case case_match for rescue heredoc_body empty_statement")
)
_DECLARES = r"(require\w*|autoload|include|extend|prepend|attr_\w+|alias\w*|def_delegators?|module_function)\b"


def _statements(method: Node) -> list[Node]:
    body = field(method, "body")
    if body is None or body.type == "body_statement":
        return children(body)
    return [body]


def _start_with(method: Node, statement: str) -> list[Splice]:
    body = field(method, "body")
    if body is None:
        return []
    if body.type == "body_statement":
        return insert(body.start_byte, f"{statement} ")
    return wrap(body, f"({statement} ", ")")


def _part(node: Node) -> Part | None:
    if node.type in _CONDITIONALS:
        return part(Use.CONDITION, field(node, "condition"))
    if node.type in _STRUCTURES:
        return None
    parent = node.parent
    is_whole_body = type_of(parent) in _METHODS | _MODIFIERS and field(parent, "body") == node
    if type_of(parent) not in _BLOCKS and not is_whole_body:
        return None
    if node.type == "assignment":
        return part(Use.VALUE, field(node, "right"))
    if node.type in _JUMPS:
        values = children(first_child(node))
        return Part(Use.RESULT, values[0]) if values else Part(Use.EFFECT, node)
    is_last = node.next_named_sibling is None and type_of(parent) not in _MODIFIERS
    return Part(Use.RESULT if is_last and node.type != "operator_assignment" else Use.EFFECT, node)


def _broken(target: Part) -> list[Splice]:
    use, node = target
    if use == Use.CONDITION:
        return wrap(node, " !(", ")")
    if node.type in _JUMPS:
        return replace(node, "nil")
    if node.type == "nil":
        return replace(node, "true")
    if node.type in ("right_assignment_list", "splat_argument", "pair"):
        return []
    return wrap(node, " (nil && (", "))")


SYNTAX = Syntax(
    layout=Layout(
        is_directive=lambda comment: re.match(r"#.*\b(frozen_string_literal|coding):", text(comment)) is not None,
        quoted=r"""(?P<prefix>)(?P<quote>['"])(?P<body>[^\\#]*)(?P=quote)""",
        optional=types(";"),
    ),
    functions=Functions(
        types=_METHODS,
        owners=types("class module"),
        statements=_statements,
        start_with=_start_with,
        descriptions="inspect|to_s|hash",
    ),
    statements=Statements(
        blocks=_BLOCKS,
        part=_part,
        broken=_broken,
        is_import=lambda node: node.type in ("call", "alias") and re.match(_DECLARES, text(node)) is not None,
        calls=types("call"),
        arms=types("when in_clause"),
        entries=types("pair"),
    ),
    literals=Literals(numbers=types("integer float"), strings=types("string simple_symbol")),
    tells=Tells(
        stub=rf"(raise|fail)[ (]+(NotImplementedError\b|.*['\"].*{UNFINISHED})",
        is_overridable=lambda method: bool(
            re.search(r"(?i)subclass|overrid|must (be )?implement", text(method))
            or re.search("Base|Abstract", text(field(enclosing(method, types("class module")), "name")))
        ),
        has_bare_abstracts=True,
        detects_tests=(
            r"\bdefined\?[ (]*(::)?(RSpec|Minitest|Test::Unit)\b|\bRails\.env\.test\?"
            r"|\b(RAILS|RACK|APP)_ENV\W+==\s*['\"]test['\"]|(\bcaller\b|\$0|\$PROGRAM_NAME).*(_spec|_test|rspec)"
        ),
        equality=r"==|===|eql\?",
        patches_assertions=(
            r"^\s*(module|class) (::)?(Minitest::Assertions|RSpec::(Matchers|Expectations))\b"
            r"|\bat_exit\b.*exit!"
        ),
        exits=r"exit!?[ (](0|true)\b",
        reads_code=r"\.source_location\b",
    ),
)
