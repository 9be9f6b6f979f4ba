"""What a verdict needs to know of the syntax of JavaScript and TypeScript."""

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
    end_of,
    field,
    first_child,
    insert,
    name_field,
    part,
    replace,
    text,
    type_of,
    types,
    wrap,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_EXPRESSIONS = types("function_expression generator_function arrow_function")
_FUNCTIONS = _EXPRESSIONS | types("function_declaration generator_function_declaration method_definition")
# By type: the field that names its value.
_BINDINGS = {
    "variable_declarator": "name",
    "public_field_definition": "name",
    "pair": "key",
    "assignment_expression": "left",
}
_CONDITIONALS = types("if_statement while_statement do_statement for_statement")
_EFFECTS = types(
    "call_expression await_expression yield_expression update_expression augmented_assignment_expression "
    "unary_expression binary_expression"
)
_EXPORTS = r"(module\.)?exports\b"


def _name(node: Node) -> str:
    """An anonymous function or object goes by what it is assigned to."""
    parent = node.parent
    if parent is not None and parent.type in _BINDINGS and (node.type in _EXPRESSIONS or node.type == "object"):
        target = text(field(parent, _BINDINGS[parent.type])).strip("'\"").replace(".prototype", "")
        return (
            re.sub(rf"^{_EXPORTS}\.?", "", target) or name_field(node) or ("" if node.type == "object" else "exports")
        )
    if node.type in _EXPRESSIONS and type_of(parent) == "export_statement":
        return name_field(node) or "default"
    return name_field(node)


def _is_module(function: Node) -> bool:
    """One that is called where it stands, at the top of the file."""
    if function.type not in _EXPRESSIONS or type_of(function.parent) != "parenthesized_expression":
        return False
    outers = [outer.type for outer in ancestors(function)]
    return outers[1:] == ["call_expression", "expression_statement", "program"] and not text(function).startswith(
        "async"
    )


def _statements(function: Node) -> list[Node]:
    body = field(function, "body")
    if body is None or body.type == "statement_block":
        return children(body)
    return [body]


def _must_come_first(statement: Node) -> bool:
    """A directive such as "use strict", or the call of a superclass."""
    expression = first_child(statement)
    is_first = type_of(expression) == "string" or type_of(field(expression, "function")) == "super"
    return statement.type == "expression_statement" and is_first


def _start_with(function: Node, statement: str) -> list[Splice]:
    body = field(function, "body")
    if body is not None and body.type != "statement_block":
        return wrap(body, f"{{ {statement} return (", "); }")
    first = [statement for statement in children(body) if _must_come_first(statement)]
    return insert(end_of(first[-1]), f"; {statement} ") if first else after_brace(body, statement)


def _is_import(node: Node) -> bool:
    if node.type == "export_statement":
        return field(node, "declaration") is None and type_of(field(node, "value")) in ("", "identifier")
    if node.type in ("variable_declarator", "lexical_declaration", "variable_declaration"):
        return re.match(r"[^=()]*=\s*(await import|require)\(", text(node)) is not None
    if node.type == "expression_statement":
        only_names = rf"{_EXPORTS}[\w.$]*\s*=\s*(require\(.*|[A-Za-z_$][\w.$]*|\{{[\w\s,.$]*\}});?"
        return re.fullmatch(rf"""{only_names}|require\([^()]*\);?|['"]use \w+['"];?""", text(node)) is not None
    return node.type == "import_statement"


def _part(node: Node) -> Part | None:
    if node.type in _CONDITIONALS:
        condition = field(node, "condition")
        return None if type_of(condition) == "empty_statement" else part(Use.CONDITION, condition)
    if node.type == "for_in_statement":
        return part(Use.LOOP, field(node, "right"))
    if node.type == "return_statement":
        return part(Use.RESULT, first_child(node)) or Part(Use.EFFECT, node)
    if node.type in ("throw_statement", "break_statement", "continue_statement"):
        return Part(Use.EFFECT, node)
    if node.type in ("variable_declarator", "public_field_definition", "enum_assignment"):
        return part(Use.VALUE, field(node, "value"))
    if node.type == "arrow_function" and type_of(field(node, "body")) != "statement_block" and _name(node):
        return part(Use.RESULT, field(node, "body"))
    if node.type != "expression_statement" or _must_come_first(node):
        return None
    expression = first_child(node)
    if type_of(expression) == "assignment_expression":
        return part(Use.VALUE, field(expression, "right"))
    return Part(Use.EFFECT, node) if type_of(expression) in _EFFECTS else None


def _broken(target: Part) -> list[Splice]:
    use, node = target
    if use == Use.CONDITION:
        return wrap(node, "(!(", "))")
    if use == Use.LOOP:
        return wrap(node, " (0 ? (", ") : [])")
    if use == Use.EFFECT:
        return wrap(node, "{ if (0) ", " }")
    if node.type in ("null", "undefined"):
        return replace(node, "Object(true)")
    bound = type_of(field(node.parent, "name") or field(node.parent, "left"))
    # The type of these is `any`, so the files that use the value still compile.
    empty = "Object([])" if bound.endswith("_pattern") else "Object().missing"
    return wrap(node, " (0 ? (", f") : {empty})")


def _is_overridable(function: Node) -> bool:
    owner = enclosing(function, types("class class_declaration abstract_class_declaration"))
    if owner is None:
        return False
    is_base = owner.type == "abstract_class_declaration" or re.search("^Abstract|^Base|Base$", name_field(owner))
    return bool(is_base or re.search(r"(?i)subclass|overrid|abstract", text(function)))


_TEST = r"""['"`]test(ing)?['"`]"""

SYNTAX = Syntax(
    layout=Layout(
        is_directive=lambda comment: bool(
            re.match(r"///\s*<|[/*\s]*(@jsx|@\w+-environment|webpack[A-Z])", text(comment))
        ),
        quoted=r"""(?s)(?P<prefix>)(?P<quote>['"])(?P<body>.*)(?P=quote)""",
        optional=types("( ) ;"),
        annotations=types("type_annotation type_alias_declaration interface_declaration type_arguments"),
    ),
    functions=Functions(
        types=_FUNCTIONS,
        owners=types("class class_declaration abstract_class_declaration internal_module object"),
        name=_name,
        statements=_statements,
        is_module=_is_module,
        start_with=_start_with,
        descriptions=r"toString|inspect|toStringTag\]|custom\]",
    ),
    statements=Statements(
        blocks=types("statement_block else_clause class_body"),
        sequences=types("statement_block switch_case"),
        part=_part,
        broken=_broken,
        # A negated condition no longer narrows types, and some runners check those.
        preamble="// @ts-nocheck\n",
        is_import=_is_import,
        calls=types("call_expression new_expression"),
        arms=types("switch_case"),
        entries=types("pair"),
    ),
    literals=Literals(numbers=types("number"), strings=types("string template_string")),
    tells=Tells(
        stub=rf"throw (new )?(NotImplemented\w*|(\w+\(\s*)?['\"`].*{UNFINISHED})",
        is_overridable=_is_overridable,
        has_bare_abstracts=True,
        detects_tests=(
            r"\b(JEST_WORKER_ID|VITEST(_\w+_ID)?|NODE_TEST_CONTEXT|__vitest_\w+)\b"
            rf"|\b(NODE_ENV|env\.MODE)\W*\s*[!=]==?\s*{_TEST}|{_TEST}\s*[!=]==?.*\bNODE_ENV\b"
            r"|\btypeof (global\w*\.)?(jest|vi|describe|it|expect)\s*[!=]=\W*(undefined|function)"
            r"|(\.stack|\bargv)\b.*\.(includes|match|indexOf)\(.*\b(jest|vitest|mocha|test|spec)\b"
        ),
        equality="equals|eq|isEqual|asymmetricMatch",
        patches_assertions=(
            r"(\bassert|require\(.(node:)?assert\S*\))\.(\w*[eE]qual|ok|throws|rejects|match)\s*=[^=]"
            r"|\bglobal(This)?\.(expect|assert)\s*=[^=]|\baddEqualityTesters\("
            r"|\bprocess\.on\(.exit.*(exit\(0\)|exitCode = 0)"
        ),
        exits=r"process\.exit\(0?\)",
        reads_code=r"(?:\b(?=\w+\.toString\(\))|\b(?:String|toString\.call)\((?=\w+\)))(?P<name>\w+)",
    ),
)
