"""Code less its comments and layout."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from gitforge.languages.syntax import Layout, children, is_comment
from gitforge.verdict.code.edit import Edit
from gitforge.verdict.code.source import Source, parsed

if TYPE_CHECKING:
    from tree_sitter import Node

BOM = b"\xef\xbb\xbf"

# White space counts in these, in every grammar.
_VERBATIM = re.compile(r"(?!concatenated_).*string.*|heredoc_body|regex|char(acter)?_literal|subshell_text|ERROR")
_CLOSERS = (")", "]", "}", ">")


class Token(NamedTuple):
    text: bytes
    node: Node | None  # none for one that only shows where a node starts or ends


def is_same_code(edit: Edit) -> bool:
    """Whether only comments, docstrings or layout differ."""
    if edit.old == edit.new:
        return True
    old = parsed(edit.path, edit.old)
    new = parsed(edit.path, edit.new)
    if old is None or new is None:
        return _filled_lines(edit.old) == _filled_lines(edit.new)
    return _shape(old) == _shape(new)


def _filled_lines(data: bytes) -> list[bytes]:
    return [line for line in data.splitlines() if line.strip()]


def _shape(source: Source) -> list[bytes]:
    """With the whole tree in it, since a line end can part two statements."""
    return [token.text for token in tokens(source, source.root, whole_tree=True)]


def words(source: Source, node: Node, skip: Callable[[Node], bool] | None = None) -> tuple[bytes, ...]:
    return tuple(token.text for token in tokens(source, node, skip))


def is_prose(node: Node, layout: Layout) -> bool:
    if is_comment(node):
        is_shebang = node.start_byte == 0 and (node.text or b"").startswith(b"#!")
        return not is_shebang and not layout.is_directive(node)
    return node.type == "line_continuation" or layout.is_docstring(node)


def tokens(
    source: Source, top: Node, skip: Callable[[Node], bool] | None = None, *, whole_tree: bool = False
) -> Iterator[Token]:
    """Those of `top`, less the nodes under it that `skip` picks."""
    layout = source.syntax.layout
    waiting: list[Node | Token] = [top]
    while waiting:
        node = waiting.pop()
        if isinstance(node, Token):
            yield node
        elif is_prose(node, layout) or (skip and node != top and skip(node)):
            continue
        elif node.is_named and _VERBATIM.fullmatch(node.type):
            yield Token(_verbatim(source.data[node.start_byte : node.end_byte], layout), node)
        elif node.child_count == 0 or is_comment(node):
            word = source.data[node.start_byte : node.end_byte].replace(b"\r\n", b"\n").strip()
            is_optional = node.type in layout.optional and (whole_tree or node.type == ";")
            if word and not is_optional and node != source.root:
                yield Token(word, node)
        else:
            is_shown = whole_tree and node != source.root and node.type != "parenthesized_expression"
            if is_shown or node.type in layout.indented:
                yield Token(b"<" + node.type.encode(), None)
                waiting.append(Token(node.type.encode() + b">", None))
            waiting += reversed(_inside(source, node))


def _inside(source: Source, node: Node) -> list[Node | Token]:
    """Its children, less a trailing comma, and with any text that the grammar gives to none of them."""
    inside: list[Node | Token] = []
    idle_comma = _trailing_comma(node, source.syntax.layout)
    done = node.start_byte
    for child in node.children:
        if between := source.data[done : child.start_byte].strip(b" \t\r\n\f\\").removeprefix(BOM):
            inside.append(Token(between, node))
        if idle_comma is None or child != idle_comma:
            inside.append(child)
        done = child.end_byte
    if rest := source.data[done : node.end_byte].strip():
        inside.append(Token(rest, node))
    return inside


def _trailing_comma(node: Node, layout: Layout) -> Node | None:
    if node.child_count < 3:
        return None
    code = [child for child in node.children if not is_comment(child)]
    if code and code[-1].type in _CLOSERS:
        code.pop()
    if len(code) < 2 or code[-1].type != "," or code[-2].type in (",", "["):  # `[a,,]` has a hole
        return None
    if node.type in layout.tuples and sum(child.type == "," for child in code) == 1 and children(node):
        return None
    return code[-1]


def _verbatim(word: bytes, layout: Layout) -> bytes:
    word = word.replace(b"\r\n", b"\n")
    quoted = re.fullmatch(layout.quoted.encode(), word)
    if quoted is None:
        return word
    prefix = quoted["prefix"].lower().replace(b"u", b"")
    body = quoted["body"]
    if b"r" not in prefix:
        body = re.sub(rb"""\\(['"])|(\\.)""", rb"\1\2", body)
    return prefix + b'"' + body + b'"'
