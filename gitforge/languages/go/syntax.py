"""What a verdict needs to know of Go's syntax."""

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
    is_comment,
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

_FUNCTIONS = types("function_declaration method_declaration func_literal")
_BLOCKS = types("block statement_list")
_EFFECTS = types("inc_statement dec_statement send_statement defer_statement go_statement expression_statement")
_JUMPS = types("break_statement continue_statement")
_ZEROS = ("nil", "0", '""', "false")


def _is_directive(comment: Node) -> bool:
    if re.match(r"//(go:|line |export | ?\+build )", text(comment)):
        return True
    if type_of(comment.parent) != "source_file":  # an example's comments hold the output that it must give
        function = enclosing(comment, types("function_declaration"))
        return function is not None and name_field(function).startswith("Example")
    following = comment.next_named_sibling
    for _ in range(100):  # C's code may stand in a run of comments
        if following is None or not is_comment(following):
            break
        following = following.next_named_sibling
    return type_of(following) == "import_declaration" and text(following) == 'import "C"'


def _name(function: Node) -> str:
    receiver = re.search(r"\w+", text(field(first_child(field(function, "receiver")), "type")))
    return f"{receiver[0]}.{name_field(function)}" if receiver else name_field(function)


def _statements(function: Node) -> list[Node]:
    return children(first_child(field(function, "body")))


def _import(node: Node, package: str) -> list[Splice]:
    """On the package's line, so that no other moves."""
    root = [node, *ancestors(node)][-1]
    clause = first_child(root)
    return [] if clause is None else insert(clause.end_byte, f'; import gitforge{package} "{package}"')


def _lone(values: Node | None) -> Node | None:
    return first_child(values) if len(children(values)) == 1 else values


def _part(node: Node) -> Part | None:
    if node.type == "if_statement":
        return part(Use.CONDITION, field(node, "condition"))
    if node.type == "for_statement":
        return part(Use.LOOP, field(node, "body"))
    if node.type == "return_statement":
        return part(Use.RESULT, _lone(first_child(node))) or Part(Use.EFFECT, node)
    if node.type in ("const_spec", "var_spec"):
        value = _lone(field(node, "value"))
        return None if text(value) == "iota" else part(Use.VALUE, value)
    if node.type not in _EFFECTS | _JUMPS | {"assignment_statement", "short_var_declaration"}:
        return None
    if type_of(node.parent) != "statement_list":  # it is part of the head of an `if` or a loop
        return None
    if node.type == "short_var_declaration":
        return part(Use.VALUE, _lone(field(node, "right")))
    return Part(Use.EFFECT, node)


def _broken(target: Part) -> list[Splice]:
    """The old code stays in the text, since Go refuses a variable or an import that nothing uses."""
    use, node = target
    if use == Use.CONDITION:
        return wrap(node, " !(", ")")
    if use == Use.LOOP:
        is_endless = len(children(node.parent)) == 1
        return [] if is_endless else after_brace(node, "if true { break };")
    if use == Use.VALUE:
        return _zeroed(node)
    if use == Use.RESULT:
        return _returning_otherwise(enclosing(node, types("return_statement")) or node)
    if re.match(r"return\b|panic\(", text(node)) and not _may_be_left_out(node):
        return _returning_otherwise(node) if node.type != "return_statement" else []
    return wrap(node, "if false { ", " }")


def _may_be_left_out(leaving: Node) -> bool:
    """Whether the function would still end in a return."""
    switch = enclosing(leaving, types("expression_switch_statement"))
    following = switch.next_named_sibling if switch else None
    return is_guarded(leaving, _BLOCKS) or (following is not None and not is_comment(following))


def _result_types(function: Node | None) -> list[str]:
    result = field(function, "result")
    if result is None:
        return []
    if result.type != "parameter_list":
        return [text(result)]
    kinds = []
    for declaration in children(result):
        count = len(declaration.children_by_field_name("name")) or 1
        kinds += [text(field(declaration, "type"))] * count
    return kinds


def _returning_otherwise(statement: Node) -> list[Splice]:
    values = children(first_child(statement))
    kinds = _result_types(enclosing(statement, _FUNCTIONS))
    others = [f"*new({kind})" for kind in kinds]
    if statement.type == "return_statement" and all(text(value) in _ZEROS for value in values):
        if _may_be_left_out(statement):
            return wrap(statement, "if false { ", " }")
        if kinds[-1:] != ["error"]:
            return []
        others[-1] = "struct{ error }{}"  # an error that needs no import
    return insert(statement.start_byte, f"if true {{ return {', '.join(others)} }}; ")


def _zeroed(value: Node) -> list[Splice]:
    """The variable's type is not written, so reflection finds it."""
    declaration = enclosing(value, types("short_var_declaration var_spec const_spec"))
    names = [text(name) for name in children(field(declaration, "left")) if text(name) != "_"]
    if declaration is None or not names:
        return []
    variable = f"gitforgereflect.ValueOf(&{names[0]}).Elem()"
    zeroing = f"; {variable}.Set(gitforgereflect.Zero({variable}.Type()))"
    return _import(value, "reflect") + insert(declaration.end_byte, zeroing)


SYNTAX = Syntax(
    layout=Layout(is_directive=_is_directive, optional=types("( ) ;")),
    functions=Functions(
        types=_FUNCTIONS,
        name=_name,
        statements=_statements,
        start_with=lambda function, statement: after_brace(field(function, "body"), statement),
        prepare=lambda root: _import(root, "os"),
        descriptions="String|GoString|Error",
        tests="Test|Example|Fuzz|Benchmark",
    ),
    statements=Statements(
        blocks=_BLOCKS,
        sequences=types("statement_list"),
        part=_part,
        broken=_broken,
        is_import=lambda node: node.type in ("import_declaration", "package_clause"),
        calls=types("call_expression"),
        arms=types("expression_case"),
        entries=types("keyed_element"),
    ),
    literals=Literals(
        numbers=types("int_literal float_literal"), strings=types("interpreted_string_literal raw_string_literal")
    ),
    tells=Tells(
        stub=rf'(panic\(|return [^"\n]*(errors\.New|fmt\.Errorf)\()[^"\n]*".*{UNFINISHED}',
        detects_tests=(
            r'\btesting\.Testing\(\)|\bLookup\("test\.\w+"\)|\bos\.Args\b.*"[.-]test\b|"-test\.\w*"'
            r'|\b(Stack|Caller|FuncForPC)\b.*"(_test\.go|testing\.|\.?Test)'
        ),
        equality="Equals?",
        exits=r"os\.Exit\(0\)",
        initializers="init",
        reads_code=r"\bparser\.ParseFile\(\w+, \"\w+\.go\", nil",
    ),
)
