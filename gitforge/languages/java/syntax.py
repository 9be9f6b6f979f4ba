"""What a verdict needs to know of Java's syntax."""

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
    after_brace,
    ancestors,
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
    walk,
    wrap,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_FUNCTIONS = types("method_declaration constructor_declaration compact_constructor_declaration lambda_expression")
_BLOCKS = types("block constructor_body class_body switch_block")
_CONDITIONALS = types("if_statement while_statement do_statement for_statement")
_DECLARATIONS = types("local_variable_declaration field_declaration constant_declaration")
_NUMBERS = ("byte", "short", "int", "long", "float", "double", "char")


def _start_with(function: Node, statement: str) -> list[Splice]:
    body = field(function, "body")
    first = first_child(body)
    if first is not None and first.type == "explicit_constructor_invocation":
        return insert(first.end_byte, f" {statement}")
    return after_brace(body, statement)


def _is_overridable(function: Node) -> bool:
    """An interface's default, or an optional operation of a collection."""
    if re.search(r"\bdefault\b", text(first_child(function))):
        return True
    is_optional = "@Override" in text(first_child(function)) and name_field(function) in _OPTIONAL_OPERATIONS
    return is_optional and not re.search(UNFINISHED, text(function))


_OPTIONAL_OPERATIONS = "add addAll clear put putAll remove removeAll retainAll set setValue reset".split()


def _part(node: Node) -> Part | None:
    if node.type in _CONDITIONALS:
        return part(Use.CONDITION, field(node, "condition"))
    if node.type == "enhanced_for_statement":
        return part(Use.LOOP, field(node, "body"))
    if node.type == "return_statement":
        return part(Use.RESULT, first_child(node)) or Part(Use.EFFECT, node)
    if node.type in ("throw_statement", "break_statement", "continue_statement"):
        return Part(Use.EFFECT, node)
    if node.type == "variable_declarator":
        return part(Use.VALUE, field(node, "value"))
    if node.type == "yield_statement":
        return part(Use.VALUE, first_child(node))
    if node.type != "expression_statement":
        return None
    expression = first_child(node)
    if text(field(expression, "operator")) == "=":
        return part(Use.VALUE, field(expression, "right"))
    if type_of(node.parent) == "switch_rule" and _is_switch_value(node):
        return part(Use.VALUE, expression)
    return Part(Use.EFFECT, node)


def _is_switch_value(node: Node) -> bool:
    switch = enclosing(node, types("switch_expression"))
    return switch is not None and type_of(switch.parent) not in _BLOCKS


def _zero(kind: str) -> str:
    if kind in _NUMBERS:
        return f"({kind}) 0"
    return "false" if kind == "boolean" else "null"


def _broken(target: Part) -> list[Splice]:
    """The compiler takes what follows `if (true) return` as reachable, so the old code can stay."""
    use, node = target
    if use == Use.CONDITION:
        binds = any(inner.type == "instanceof_expression" and name_field(inner) for inner in walk(node))
        return [] if binds else wrap(node, "(!(", "))")
    if use == Use.LOOP:
        return wrap(node, "{ if (true) break; ", " }")
    if use == Use.VALUE:
        return _other_value(node, _assigned_type(node))
    statement = node if use == Use.EFFECT else node.parent or node
    function = enclosing(node, _FUNCTIONS)
    kind = text(field(function, "type"))
    if use == Use.RESULT and node.type != "null_literal":
        return _other_value(node, kind)
    if statement.type == "expression_statement" or is_guarded(statement, _BLOCKS):
        return wrap(statement, "{ if (false) ", " }")
    if statement.type == "throw_statement" and kind:
        return wrap(statement, f"{{ if (true) return {'' if kind == 'void' else _zero(kind)}; ", " }")
    return []


def _other_value(value: Node, kind: str) -> list[Splice]:
    if kind in ("", "var") or value.type in ("null_literal", "array_initializer"):
        return []
    if kind == "boolean":
        return wrap(value, " !(", ")")
    return wrap(value, f" (true ? {_zero(kind)} : (", "))")


def _assigned_type(value: Node) -> str:
    """As it is declared in this file."""
    holder = value.parent
    if holder is not None and holder.type == "variable_declarator":
        return _declared_type(holder.parent, name_field(holder))
    target = text(field(holder, "left"))
    name = target.removeprefix("this.")
    for scope in ancestors(value):
        if target == name or scope.type in ("class_body", "enum_body_declarations"):
            for declaration in children(field(scope, "parameters")) + children(scope):
                if kind := _declared_type(declaration, name):
                    return kind
    return ""


def _declared_type(declaration: Node | None, name: str) -> str:
    if declaration is None or declaration.type not in _DECLARATIONS | {"formal_parameter"}:
        return ""
    for declarator in [declaration, *declaration.children_by_field_name("declarator")]:
        if name and name_field(declarator) == name:
            return text(field(declaration, "type")) + text(field(declarator, "dimensions"))
    return ""


SYNTAX = Syntax(
    layout=Layout(optional=types("( )")),
    functions=Functions(
        types=_FUNCTIONS,
        owners=types("class_declaration interface_declaration enum_declaration record_declaration enum_constant"),
        start_with=_start_with,
        descriptions="toString|hashCode",
    ),
    statements=Statements(
        blocks=_BLOCKS,
        sequences=types("block constructor_body switch_block_statement_group"),
        part=_part,
        broken=_broken,
        is_import=lambda node: node.type in ("import_declaration", "package_declaration"),
        calls=types("method_invocation object_creation_expression"),
        arms=types("switch_rule switch_block_statement_group"),
    ),
    literals=Literals(
        numbers=types("decimal_integer_literal hex_integer_literal decimal_floating_point_literal"),
        strings=types("string_literal"),
    ),
    tells=Tells(
        stub=rf'throw new (UnsupportedOperationException\(\)|NotImplemented\w*|\w+\(\s*".*{UNFINISHED})',
        is_overridable=_is_overridable,
        detects_tests=(
            r'\b(contains|startsWith|forName|equals|getProperty)\("(org\.)?(junit|testng|surefire)'
            r'|\bget(Method|Class)Name\(\)\.\w+\("[tT]est'
        ),
        equality="equals",
        exits=r"System\.exit\(0\)",
    ),
)
