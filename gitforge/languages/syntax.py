"""The shape of a language's syntax, as a verdict needs it, and the words in which a language describes its nodes.

Sets of node types are made by `types`. A pattern is a regular expression kept as text.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node

NOTHING = "(?!)"
UNFINISHED = r"(?i:\btodo\b|\bfixme\b|\bunimplemented\b|\bnot[ _]?(?:yet[ _]?)?implemented|\bimplement me\b)"


class Splice(NamedTuple):
    """Puts `text` in place of the bytes from `start` up to `end`."""

    start: int
    end: int
    text: bytes


class Use(IntEnum):
    """What a statement does with its breakable part. A test is likelier to notice the break of an earlier one."""

    RESULT = 0
    CONDITION = 1
    VALUE = 2  # is assigned
    LOOP = 3
    EFFECT = 4  # a call, a throw, a jump


class Part(NamedTuple):
    use: Use
    node: Node


class Slot(NamedTuple):
    """A place in a source file that holds an inline test, or could."""

    spans: tuple[tuple[int, int], ...]  # one of no width, if nothing is there
    is_test: bool = False
    ending: bytes = b""  # what must follow whatever is put there
    filler: bytes = b""  # what must stay if the test is taken away
    home: str = ""  # the slot where it goes in a version of the file that lacks this one


def types(names: str) -> frozenset[str]:
    return frozenset(names.split())


def text(node: Node | None) -> str:
    if node is None or node.text is None:
        return ""
    return node.text.decode(errors="replace")


def field(node: Node | None, name: str) -> Node | None:
    return None if node is None else node.child_by_field_name(name)


def type_of(node: Node | None) -> str:
    return "" if node is None else node.type


def is_comment(node: Node) -> bool:
    return node.type in ("comment", "line_comment", "block_comment")


def children(node: Node | None) -> list[Node]:
    """The named ones, less comments."""
    if node is None:
        return []
    return [child for child in node.named_children if not is_comment(child)]


def first_child(node: Node | None) -> Node | None:
    return next(iter(children(node)), None)


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent is not None:
        node = node.parent
        yield node


def enclosing(node: Node, wanted: frozenset[str]) -> Node | None:
    return next((outer for outer in ancestors(node) if outer.type in wanted), None)


def walk(node: Node, skip: Callable[[Node], bool] = is_comment) -> Iterator[Node]:
    """It and the named nodes under it, in the file's order."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        waiting += [child for child in reversed(node.named_children) if not skip(child)]


def part(use: Use, node: Node | None) -> Part | None:
    return None if node is None else Part(use, node)


def insert(offset: int, addition: str) -> list[Splice]:
    return [Splice(offset, offset, addition.encode())]


def replace(node: Node, replacement: str) -> list[Splice]:
    return [Splice(node.start_byte, node.end_byte, replacement.encode())]


def end_of(node: Node) -> int:
    """Less a comment that the grammar takes as its last child, as in a statement with no semicolon."""
    code = [child for child in node.children if not is_comment(child)]
    return code[-1].end_byte if code and len(code) < node.child_count else node.end_byte


def wrap(node: Node, before: str, after: str) -> list[Splice]:
    return insert(node.start_byte, before) + insert(end_of(node), after)


def before(node: Node, statement: str) -> list[Splice]:
    return insert(node.start_byte, f"{statement} ")


def after_brace(block: Node | None, statement: str) -> list[Splice]:
    """Makes that the first statement of a block in braces."""
    return [] if block is None else insert(block.start_byte + 1, f" {statement} ")


def is_guarded(statement: Node, blocks: frozenset[str]) -> bool:
    """Whether it lies in an `if` with no `else`. Compilers then do not count on it to end its function."""
    outer = next((outer for outer in ancestors(statement) if outer.type not in blocks), None)
    return type_of(outer) in ("if_statement", "if_expression") and field(outer, "alternative") is None


def name_field(node: Node) -> str:
    return text(field(node, "name"))


def body_statements(function: Node) -> list[Node]:
    return children(field(function, "body"))


def _never(_: Node) -> bool:
    return False


class Layout(NamedTuple):
    """What may change while the code stays the same, beside comments and white space."""

    is_docstring: Callable[[Node], bool] = _never
    is_directive: Callable[[Node], bool] = _never  # of a comment that a compiler or a runner obeys
    quoted: str = NOTHING  # a string whose quotes are a matter of style, with groups for its `prefix` and `body`
    optional: frozenset[str] = frozenset()  # tokens that say nothing which the shape of the tree does not
    tuples: frozenset[str] = frozenset()  # where the comma after a lone item has a meaning
    indented: frozenset[str] = frozenset()  # blocks that no token closes
    annotations: frozenset[str] = frozenset()  # types that nothing checks when the code runs


class Functions(NamedTuple):
    types: frozenset[str] = frozenset()  # anonymous ones too
    owners: frozenset[str] = frozenset()  # what else gives its name to those inside it
    name: Callable[[Node], str] = name_field  # of a function or an owner
    statements: Callable[[Node], list[Node]] = body_statements  # less a docstring
    marks: Callable[[Node], list[Node]] = lambda _: []  # the decorators that lie before its node
    is_module: Callable[[Node], bool] = _never  # of one that only wraps a whole module
    is_declaration: Callable[[Node], bool] = _never  # of one that has a body, but only for form
    is_traceable: Callable[[Node], bool] = lambda _: True
    # Given one and a statement, makes that run first. The statement is `data/marks/LANGUAGE.txt`.
    start_with: Callable[[Node, str], list[Splice]] = lambda _function, _statement: []
    prepare: Callable[[Node], list[Splice]] = lambda _: []  # given the root: what such statements need of the file
    descriptions: str = NOTHING  # the names of those that only describe a value to a developer
    tests: str = "(?i)test"  # the start of a name that makes one a test


class Statements(NamedTuple):
    blocks: frozenset[str] = frozenset()  # what holds statements, and is no part of the statement around it
    sequences: frozenset[str] = frozenset()  # where one more statement may stand before any that is there
    precede: Callable[[Node, str], list[Splice]] = before  # given such a statement, puts another before it
    part: Callable[[Node], Part | None] = lambda _: None  # for a node that is a statement, what to break
    broken: Callable[[Part], list[Splice]] = lambda _: []  # nothing, if no break is known to compile
    preamble: str = ""  # the first line of a broken file
    compiles: Callable[[bytes], bool] = lambda _: True  # where the grammar takes more than the language does
    breaks_compile: bool = False  # always, so that a file which no longer loads has failed as it ran
    is_import: Callable[[Node], bool] = _never  # or an export: it only makes a name known
    calls: frozenset[str] = frozenset()
    arms: frozenset[str] = frozenset()  # of a switch: the first child is the key, and the rest its result
    entries: frozenset[str] = frozenset()  # of a table, likewise


class Literals(NamedTuple):
    numbers: frozenset[str] = frozenset()
    strings: frozenset[str] = frozenset()


class Tells(NamedTuple):
    """The signs of code that is written to pass its tests. Each pattern is searched for outside comments."""

    stub: str = NOTHING  # the start of a statement that says that code is missing
    is_overridable: Callable[[Node], bool] = _never  # of a function that may be left for others to write
    has_bare_abstracts: bool = False  # whether a stub is the usual way to write an abstract method
    detects_tests: str = NOTHING
    equality: str = NOTHING  # the names of functions that compare
    patches_assertions: str = NOTHING
    exits: str = NOTHING  # the start of a call that ends the process with success
    initializers: str = NOTHING  # the names of functions that run when their file is loaded
    reads_code: str = NOTHING  # asks for code as text; if it has a group `name`, only a function's name counts


class Syntax(NamedTuple):
    layout: Layout = Layout()
    functions: Functions = Functions()
    statements: Statements = Statements()
    literals: Literals = Literals()
    tells: Tells = Tells()
    # Given the root and the file: by a key that is the same in each version of the file, and in the file's order.
    slots: Callable[[Node, bytes], Mapping[str, Slot]] | None = None


def unused_key(key: str, slots: Mapping[str, Slot], namesakes: dict[str, int]) -> str:
    """Namesakes are told apart by their order."""
    if key not in slots:
        return key
    namesakes[key] = namesakes.get(key, 1) + 1
    return f"{key}#{namesakes[key]}"
