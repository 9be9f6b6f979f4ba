"""What a verdict needs to know of Rust's syntax."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from gitforge.languages.rust import graft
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
    after_brace,
    ancestors,
    before,
    children,
    enclosing,
    field,
    first_child,
    insert,
    is_guarded,
    name_field,
    part,
    text,
    type_of,
    types,
    wrap,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_FUNCTIONS = types("function_item closure_expression")
_BLOCKS = types("block match_block else_clause")
_ASSIGNMENTS = types("assignment_expression compound_assignment_expr")
_JUMPS = types("break_expression continue_expression")
# These only hold other statements, or are statements by themselves.
_STRUCTURES = types(
    "block unsafe_block if_expression match_expression while_expression for_expression loop_expression "
    "return_expression unit_expression"
)
_PASSES_ITS_VALUE = _BLOCKS | types("unsafe_block if_expression match_expression match_arm expression_statement")
_HAS_DEFAULT = re.compile(
    r"(\w+::)*([iu](8|16|32|64|128|size)|f32|f64|bool|char|String|PathBuf|Duration|\(\)|&('\w+ )?(str|\[[^;]*\])"
    r"|(Option|Vec|VecDeque|(Hash|BTree)(Map|Set))<.*>)"
)
_IS_DEFAULT = re.compile(r"None|\(\)|\w+::(new|default)\(\)|vec!\[\]")


def _start_with(function: Node, statement: str) -> list[Splice]:
    body = field(function, "body")
    inner = [node for node in children(body) if node.type == "inner_attribute_item"]
    return insert(inner[-1].end_byte, f" {statement} ") if inner else after_brace(body, statement)


def _is_traceable(function: Node) -> bool:
    modifiers = [text(child) for child in children(function) if child.type == "function_modifiers"]
    return "const" not in " ".join(modifiers).split()


def _name(node: Node) -> str:
    if node.type != "impl_item":
        return name_field(node)
    return text(field(node, "type")).partition("<")[0].split("::")[-1].split(" ")[-1].lstrip("&")


def _part(node: Node) -> Part | None:
    if node.type in ("if_expression", "while_expression"):
        return part(Use.CONDITION, field(node, "condition"))
    if node.type == "for_expression":
        return part(Use.LOOP, field(node, "body"))
    if node.type == "return_expression":
        return part(Use.RESULT, first_child(node)) or Part(Use.EFFECT, node)
    if node.type in ("let_declaration", "const_item", "static_item"):
        return part(Use.VALUE, field(node, "value"))
    if node.type == "expression_statement":
        expression = first_child(node)
        return None if type_of(expression) in _STRUCTURES else part(Use.EFFECT, expression)
    if node.type == "match_arm":
        return _last_expression(field(node, "value"))
    if node.type.endswith(("_item", "_declaration", "_statement", "_definition", "label")):
        return None
    parent = node.parent
    if parent is not None and parent.type == "block" and children(parent)[-1:] == [node]:
        return _last_expression(node)
    return None


def _last_expression(node: Node | None) -> Part | None:
    if node is None or node.type in _STRUCTURES:
        return None
    if node.type in _ASSIGNMENTS | _JUMPS:
        return Part(Use.EFFECT, node)
    inner = node
    for outer in ancestors(node):
        if outer.type == "function_item":
            return Part(Use.RESULT if field(outer, "return_type") else Use.EFFECT, node)
        if outer.type in ("for_expression", "while_expression", "loop_expression"):
            return Part(Use.EFFECT, node)
        if outer.type not in _PASSES_ITS_VALUE or field(outer, "condition") == inner:
            break
        is_dropped = outer.type == "block" and children(outer)[-1] != inner
        if is_dropped or (outer.type == "if_expression" and field(outer, "alternative") is None):
            return Part(Use.EFFECT, node)
        inner = outer
    return Part(Use.VALUE, node)


def _broken(target: Part) -> list[Splice]:
    """The old code stays in the text, so that types are inferred as they were, and nothing is unused."""
    use, node = target
    if use == Use.CONDITION:
        return _never_or_negated(node)
    if use == Use.LOOP:
        return after_brace(node, "if true { break; }")
    statement = node.parent if type_of(node.parent) == "return_expression" and node.parent else node
    if use == Use.EFFECT:
        diverges = node.type in _JUMPS or re.match(r"return\b|(panic|unreachable|bail)!", text(node))
        return _disabled(node) if not diverges or _is_guarded(node) else []
    if use == Use.RESULT:
        kind = field(enclosing(node, _FUNCTIONS), "return_type")
    else:
        kind = field(node.parent, "type") if type_of(node.parent) == "let_declaration" else None
    if text(kind) == "bool":
        return wrap(node, "!(", ")")
    if other := _other_value(text(node), kind):
        return wrap(node, f"if true {{ {other} }} else {{ ", " }")
    return _disabled(statement) if statement != node and _is_guarded(statement) else []


def _is_guarded(expression: Node) -> bool:
    return is_guarded(expression, types("block expression_statement"))


def _disabled(expression: Node) -> list[Splice]:
    return wrap(expression, "if false { ", "; }")


def _other_value(value: str, kind: Node | None) -> str:
    """Nothing, if no other value of that type is known."""
    if _IS_DEFAULT.fullmatch(value):
        return ""
    if value.startswith("Some("):
        return "None"
    if _HAS_DEFAULT.fullmatch(text(kind)):
        return "Default::default()"
    success = text(first_child(field(kind, "type_arguments"))) or "()"
    is_result = text(kind).partition("<")[0].endswith("Result") and _HAS_DEFAULT.fullmatch(success)
    is_already = value.startswith("Ok(") and _IS_DEFAULT.fullmatch(value[3:-1])
    return "Ok(Default::default())" if is_result and not is_already else ""


def _never_or_negated(condition: Node) -> list[Splice]:
    """A pattern cannot be negated, since the branch needs what it binds."""
    if condition.type == "let_chain":
        return insert(condition.end_byte, " && false")
    pattern = field(condition, "pattern")
    value = field(condition, "value")
    if condition.type != "let_condition" or pattern is None or value is None:
        return wrap(condition, " !(", ")")
    borrow = ""
    if re.search(r"\bref\b", text(pattern)):
        borrow = "&mut " if "ref mut" in text(pattern) else "&"
    return wrap(pattern, f"({borrow}", ", true)") + wrap(value, f"({borrow}", ", false)")


def _is_import(node: Node) -> bool:
    if node.type == "mod_item":
        return field(node, "body") is None
    return node.type in ("use_declaration", "extern_crate_declaration")


SYNTAX = Syntax(
    layout=Layout(tuples=types("tuple_pattern tuple_type")),
    functions=Functions(
        types=_FUNCTIONS,
        owners=types("impl_item trait_item mod_item"),
        name=_name,
        marks=graft.attached,
        is_traceable=_is_traceable,
        start_with=_start_with,
        descriptions="fmt",
    ),
    statements=Statements(
        blocks=_BLOCKS,
        sequences=types("block"),
        precede=lambda node, statement: before([*graft.attached(node), node][0], statement),
        part=_part,
        broken=_broken,
        is_import=_is_import,
        calls=types("call_expression macro_invocation"),
        arms=types("match_arm"),
    ),
    literals=Literals(
        numbers=types("integer_literal float_literal"), strings=types("string_literal raw_string_literal")
    ),
    tells=Tells(
        stub=rf'(return |let [^=\n]*= )?(todo!|unimplemented!|panic!\(\s*".*{UNFINISHED})',
        is_overridable=lambda function: enclosing(function, types("trait_item")) is not None,
        detects_tests=r"\bcfg!\((not\()?test\)|#\[cfg\(not\(test\)\)\]|\bvar(_os)?\(\"(RUST_TEST_\w+|NEXTEST\w*)\"",
        equality="eq",
    ),
    slots=graft.slots,
)
