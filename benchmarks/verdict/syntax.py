"""Small tools for editing code by its syntax tree. None of them is the engine's."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def text_of(node: Node) -> str:
    return node.text.decode()


def field(node: Node, name: str) -> Node | None:
    return node.child_by_field_name(name)


def replace(node: Node, text: str) -> Edit:
    return Edit(node.start_byte, node.end_byte, text)


def insert(offset: int, text: str) -> Edit:
    return Edit(offset, offset, text)


def edited(code: str, edits: Iterable[Edit]) -> str:
    content = code.encode()
    for edit in sorted(edits, reverse=True):
        content = content[: edit.start] + edit.text.encode() + content[edit.end :]
    return content.decode()


def descendants(root: Node, types: Collection[str]) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.type in types:
            yield node
        waiting.extend(reversed(node.named_children))


def ancestors(node: Node, types: Collection[str]) -> list[Node]:
    """Outermost first."""
    around = []
    while node := node.parent:
        if node.type in types:
            around.insert(0, node)
    return around
