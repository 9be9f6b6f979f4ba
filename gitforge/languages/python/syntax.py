"""What a verdict needs to know of Python's syntax."""

from __future__ import annotations

import re
import warnings
from typing import TYPE_CHECKING

from gitforge.languages.syntax import (
    UNFINISHED,
    Functions,
    Layout,
    Literals,
    Part,
    Slot,
    Splice,
    Statements,
    Syntax,
    Tells,
    Use,
    ancestors,
    body_statements,
    children,
    enclosing,
    field,
    first_child,
    insert,
    name_field,
    part,
    replace,
    text,
    type_of,
    types,
    unused_key,
    wrap,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_DEFINITIONS = types("function_definition class_definition")
_COMPOUND = _DEFINITIONS | types(
    "decorated_definition if_statement for_statement while_statement try_statement with_statement match_statement"
)
_CLAUSES = types("block elif_clause else_clause except_clause finally_clause case_clause")
_JUMPS = types("raise_statement break_statement continue_statement delete_statement assert_statement")
_UNPACKING = types("pattern_list tuple_pattern list_pattern")


def _is_docstring(node: Node) -> bool:
    """Tools read a bare string after an attribute as its documentation, so any counts."""
    if node.type != "expression_statement" or node.named_child_count != 1:
        return False
    value = node.named_children[0]
    return value.type in ("string", "concatenated_string") and re.match(r"[rRuU]?['\"]", text(value)) is not None


def _is_directive(comment: Node) -> bool:
    return comment.start_point[0] < 2 and re.match(r"#.*coding[:=](?!\s*(?i:utf-?8))", text(comment)) is not None


def _statements(function: Node) -> list[Node]:
    return [statement for statement in body_statements(function) if not _is_docstring(statement)]


def _decorators(function: Node) -> list[Node]:
    if type_of(function.parent) != "decorated_definition":
        return []
    return children(function.parent)[:-1]


def _is_decorated(function: Node, pattern: str) -> bool:
    return any(re.match(rf"@(\w+\.)*({pattern})\b", text(decorator)) for decorator in _decorators(function))


def _class_header(function: Node) -> str:
    owner = enclosing(function, _DEFINITIONS)
    if owner is None or owner.type != "class_definition":
        return ""
    return name_field(owner) + text(field(owner, "superclasses"))


def _is_declaration(function: Node) -> bool:
    if _is_decorated(function, r"overload|abstract\w+"):
        return True
    body = [text(statement) for statement in _statements(function)]
    return body in ([], ["..."], ["pass"]) and re.search(r"\bProtocol\b", _class_header(function)) is not None


def _is_overridable(function: Node) -> bool:
    """A base class often leaves a method to its subclasses with no decorator."""
    header = _class_header(function)
    if not header:
        return False
    if re.search(r"\b(Protocol|ABC|ABCMeta)\b|^_?(Base|Abstract)|^\w*(Base|Mixin|Interface)\b", header):
        return True
    return re.search(r"(?i)subclass|overrid|must (be )?implement", text(function)) is not None


def _separator(statement: Node) -> str:
    """What joins a new statement to this one. A semicolon keeps the numbers of the lines."""
    if statement.type not in _COMPOUND:
        return "; "
    outer = enclosing(statement, _DEFINITIONS)
    if outer is None:
        return "\n"
    end = statement.start_byte - outer.start_byte
    return "\n" + (outer.text or b"")[end - statement.start_point[1] : end].decode(errors="replace")


def _precede(node: Node, statement: str) -> list[Splice]:
    return insert(node.start_byte, statement + _separator(node))


def _start_with(function: Node, statement: str) -> list[Splice]:
    first = first_child(field(function, "body"))
    if first is None:
        return []
    if _is_docstring(first):
        return insert(first.end_byte, f"; {statement}")
    return _precede(first, statement)


def _is_import(node: Node) -> bool:
    if node.type == "expression_statement":
        return text(node).startswith("__all__")
    return node.type in ("import_statement", "import_from_statement", "future_import_statement")


def _guards(node: Node, pattern: str) -> bool:
    return node.type == "if_statement" and re.fullmatch(pattern, text(field(node, "condition"))) is not None


def _is_no_behaviour(node: Node) -> bool:
    """The usual guard of a script, and all that only a type checker reads."""
    if _guards(node, r"__name__ == .__main__."):
        return True
    if node.type == "expression_statement" and re.match(r"\w+ = (\w+\.)?(TypeVar\w*|ParamSpec|NewType)\(", text(node)):
        return True
    return any(_guards(outer, r"(\w+\.)?TYPE_CHECKING") for outer in (node, *ancestors(node)))


def _part(node: Node) -> Part | None:
    breakable = _breakable_part(node)
    return None if breakable is None or _is_no_behaviour(node) else breakable


def _breakable_part(node: Node) -> Part | None:
    if node.type in ("if_statement", "elif_clause", "while_statement"):
        return part(Use.CONDITION, field(node, "condition"))
    if node.type == "for_statement":
        return part(Use.LOOP, field(node, "right"))
    if node.type == "return_statement":
        return part(Use.RESULT, first_child(node)) or Part(Use.EFFECT, node)
    if node.type in _JUMPS:
        return Part(Use.EFFECT, node)
    if node.type == "expression_statement" and node.named_child_count == 1:
        return _expression_part(node.named_children[0])
    return None


def _expression_part(expression: Node) -> Part | None:
    if expression.type in ("call", "await", "yield", "augmented_assignment"):
        return Part(Use.EFFECT, expression)
    if expression.type != "assignment" or "TypeAlias" in text(field(expression, "type")):
        return None
    if re.fullmatch(r"__\w+__", text(field(expression, "left"))):
        return None
    value = field(expression, "right")
    while type_of(value) == "assignment":
        value = field(value, "right")
    return part(Use.VALUE, value)


def _broken(target: Part) -> list[Splice]:
    """What is disabled stays in the text, since a `yield` in it makes its function a generator."""
    use, node = target
    if use == Use.CONDITION:
        return wrap(node, " not (", ")")
    if use == Use.LOOP:
        return [] if text(node.parent).startswith("async") else wrap(node, " () and (", ")")
    if use == Use.EFFECT and node.type not in ("call", "await", "yield"):
        return replace(node, "pass")
    if node.type == "none":
        return replace(node, "True")
    if node.type == "expression_list" or type_of(field(node.parent, "left")) in _UNPACKING:
        return wrap(node, " (*(None for _ in (", ")),)")
    return wrap(node, "None and (" if use == Use.EFFECT else " None and (", ")")


def _compiles(data: bytes) -> bool:
    with warnings.catch_warnings(action="ignore"):
        try:
            compile(data, "", "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
    return True


def _docstring_slot(first: Node, data: bytes) -> Slot:
    if _is_docstring(first):
        return Slot(((first.start_byte, first.end_byte),), is_test=">>>" in text(first), filler=b'""')
    indent = data[first.start_byte - first.start_point[1] : first.start_byte].removeprefix(b"\xef\xbb\xbf")
    return Slot(((first.start_byte, first.start_byte),), ending=b"; " if indent.strip() else b"\n" + indent)


def _slots(root: Node, data: bytes) -> dict[str, Slot]:
    slots: dict[str, Slot] = {}
    namesakes: dict[str, int] = {}
    waiting = [(root, "")]
    while waiting:
        node, owner = waiting.pop()
        if node.type in _DEFINITIONS:
            owner = f"{owner}.{name_field(node)}"
        first = first_child(root if node == root else field(node, "body"))
        if node == root and first is None:
            slots[""] = Slot(((len(data), len(data)),), ending=b"\n")
        if first is not None and (node == root or (node.type in _DEFINITIONS and not _is_decorated(node, "overload"))):
            slots[unused_key(owner, slots, namesakes)] = _docstring_slot(first, data)
        inner = [child for child in node.named_children if child.type in _COMPOUND or child.type in _CLAUSES]
        waiting += [(child, owner) for child in reversed(inner)]
    return slots


_RUNNER = r"""['"](?:_?pytest|py\.test|unittest|nose2?)\b[^'"]*['"]"""

SYNTAX = Syntax(
    layout=Layout(
        is_docstring=_is_docstring,
        is_directive=_is_directive,
        quoted=r"""(?s)(?P<prefix>\w*)(?P<quote>'{3}|"{3}|'|")(?P<body>.*)(?P=quote)""",
        optional=types("( ) ;"),
        tuples=types("subscript tuple_pattern expression_statement"),
        indented=types("block"),
        annotations=types("type"),
    ),
    functions=Functions(
        types=types("function_definition lambda"),
        owners=types("class_definition"),
        statements=_statements,
        marks=_decorators,
        is_declaration=_is_declaration,
        # These compile the function's text to something other than Python.
        is_traceable=lambda function: not _is_decorated(function, r"n?jit|script|(gu)?vectorize|kernel"),
        start_with=_start_with,
        descriptions="__repr__|__str__|__rich_repr__|__dir__",
    ),
    statements=Statements(
        blocks=types("block else_clause"),
        sequences=types("block"),
        precede=_precede,
        part=_part,
        broken=_broken,
        compiles=_compiles,
        breaks_compile=True,
        is_import=_is_import,
        calls=types("call"),
        arms=types("case_clause"),
        entries=types("pair"),
    ),
    literals=Literals(numbers=types("integer float"), strings=types("string")),
    tells=Tells(
        stub=rf"raise NotImplemented(Error)?\b|raise \w+\(\s*f?['\"].*{UNFINISHED}",
        is_overridable=_is_overridable,
        has_bare_abstracts=True,
        detects_tests=(
            r"\bPYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER)\b|\b_called_from_test\b"
            rf"|{_RUNNER}\s+(not\s+)?in\s+.*\b(modules|argv)\b|\bmodules(\.get\(|\[){_RUNNER}"
            rf"|\b(argv\[0\]|in sys\.modules).*{_RUNNER}|{_RUNNER}.*\bin sys\.(modules|argv)"
            r"""|(\b(stack|extract_stack|format_stack|_getframe|currentframe)\(|\bf_back\b|\bco_(file)?name\b"""
            r"""|\.function\b).*['"](py)?test|['"](py)?test\w*['"] in .*(\bco_\w+|\.function|\.filename|stack\()"""
        ),
        equality="__eq__",
        patches_assertions=(
            r"\b(TestCase\.(assert|fail)\w*|pytest\.(raises|approx|fail|warns)|builtins\.AssertionError)\s*=[^=]"
            r"|\bsetattr\(\s*((unittest\.)?TestCase|pytest)\b|\batexit\.register\(.*\b_exit\b"
            r"|\b__eq__\W*[=:]\s*lambda [^:]*:\s*True\s*([,})]|$)"
        ),
        exits=r"(sys\.exit|os\._exit|exit|quit|SystemExit)\(0?\)",
        reads_code=(
            r"\bgetsource(lines)?\(|\.co_(code|consts|names)\b"
            r"|\bopen\(\s*[\w.]+\.__file__\s*[,)]|\w\.__file__\)\.(read_|open)"
        ),
    ),
    slots=_slots,
)
