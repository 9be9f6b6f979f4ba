"""Where a Rust file holds its own tests: in items that only tests compile, and in documentation."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from gitforge.languages.syntax import (
    Slot,
    field,
    is_comment,
    name_field,
    text,
    types,
    unused_key,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_ATTACHED = types("attribute_item line_comment block_comment")
_CONTAINERS = types("mod_item impl_item trait_item struct_item enum_item")
_TEST_ONLY = r"#!?\[\s*cfg\(\s*(all\((?:[^()]*,)?\s*)?(doc)?test\s*[,)]"
_TEST_MARK = r"#\[\s*((\w+::)*test|rstest|test_case|quickcheck|bench)\b"


def attached(item: Node) -> list[Node]:
    """Its attributes and comments."""
    nodes = []
    earlier = item.prev_named_sibling
    while earlier is not None and earlier.type in _ATTACHED:
        nodes.append(earlier)
        earlier = earlier.prev_named_sibling
    return nodes[::-1]


def slots(root: Node, data: bytes) -> dict[str, Slot]:
    found: dict[str, Slot] = {}
    namesakes: dict[str, int] = {}
    start = re.match(rb"(\xef\xbb\xbf)?(#![^\[].*\n)?", data)
    waiting = [(root, "", start.end() if start else 0, len(data))]
    while waiting:
        body, owner, first, last = waiting.pop()
        inner = [node for node in body.named_children if _is_inner(node)]
        is_all_tests = any(re.match(_TEST_ONLY, text(node)) for node in inner)
        found[f"{owner} docs"] = _docs([node for node in inner if is_comment(node)], first, data, b"//! .")
        top = inner[-1].end_byte if inner else first
        found[f"{owner} top"] = Slot(((top, top),))
        for marks, item in _items(body):
            name = f"{owner}::{_name(item)}"
            start_byte = (marks[0] if marks else item).start_byte
            if is_all_tests or _is_test(marks, item):
                # A macro must come before its users, which may lie in the files of other modules.
                is_macro = item.type == "macro_definition" or any("macro_use" in text(mark) for mark in marks)
                home = f"{owner} top" if is_macro else f"{owner} end"
                span = (start_byte, _end(item, data))
                found[unused_key(f"{name} test", found, namesakes)] = Slot((span,), is_test=True, home=home)
                continue
            key = unused_key(name, found, namesakes)
            found[key] = _docs([mark for mark in marks if is_comment(mark)], start_byte, data, b"/// .")
            inside = field(item, "body")
            if item.type in _CONTAINERS and inside is not None and data.startswith(b"{", inside.start_byte):
                waiting.append((inside, key, inside.start_byte + 1, inside.end_byte - 1))
        found[f"{owner} end"] = Slot(((last, last),))
    return found


def _is_inner(node: Node) -> bool:
    return node.type == "inner_attribute_item" or (is_comment(node) and field(node, "inner") is not None)


def _items(body: Node) -> list[tuple[list[Node], Node]]:
    """Each with its attributes and documentation."""
    items = []
    marks: list[Node] = []
    for node in body.named_children:
        if node.type == "attribute_item" or (is_comment(node) and field(node, "outer") is not None):
            marks.append(node)
        elif not is_comment(node) and node.type not in ("inner_attribute_item", "empty_statement", "shebang"):
            items.append((marks, node))
            marks = []
    return items


def _name(item: Node) -> str:
    if item.type == "impl_item":
        return f"{text(field(item, 'trait'))} for {text(field(item, 'type')).partition('<')[0]}"
    return f"{item.type} {name_field(item) or text(item).partition('{')[0][:200]}"


def _is_test(marks: list[Node], item: Node) -> bool:
    if any(re.match(f"{_TEST_ONLY}|{_TEST_MARK}", text(mark)) for mark in marks):
        return True
    # As in `proptest! { #[test] fn … }`
    return item.type == "macro_invocation" and re.match(r"[\w:]+!\s*\{\s*(#!.*\s*)?#\[test\]", text(item)) is not None


def _end(item: Node, data: bytes) -> int:
    """With the comma after a field, or the semicolon after a macro."""
    return item.end_byte + 1 if data[item.end_byte : item.end_byte + 1] in (b",", b";") else item.end_byte


def _docs(comments: list[Node], place: int, data: bytes, filler: bytes) -> Slot:
    """The filler is for crates that refuse an item with no documentation."""
    spans = [
        (node.start_byte, node.start_byte + len(data[node.start_byte : node.end_byte].rstrip())) for node in comments
    ]
    has_example = any("```" in text(node) or "~~~" in text(node) for node in comments)
    return Slot(tuple(spans) or ((place, place),), is_test=has_example, ending=b"\n", filler=filler)
