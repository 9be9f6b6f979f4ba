"""Splits a prompt, which may be Markdown or a pasted report, into headings, list items, text and code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from gitforge import markdown
from gitforge.drafting import sentences
from gitforge.text import one_line

if TYPE_CHECKING:
    from markdown_it.token import Token

MAX_BLOCKS = 2000

_UNFENCED_CODE = re.compile(
    r"""
    ^\s*(?:
        Traceback[ ]\( | File[ ]".+",[ ]line[ ]\d   # a Python traceback
      | at[ ].+:\d+                                 # a frame of JavaScript or Java
      | >>>[ ] | \$[ ] | In[ ]\[\d+\]               # the prompts of Python, a shell and IPython
      | panic:[ ] | thread[ ]'                      # a panic of Go or Rust
    )
    """,
    re.MULTILINE | re.VERBOSE,
)
_ALL_BOLD = re.compile(r"\*\*[^*\n]+\*\*:?")
_BOX = re.compile(r"^\[.\] ")
_TICKED_STATEMENT = re.compile(r"\[x\] I\b", re.IGNORECASE)
# A line that ends without punctuation, before a capital, is a sentence of its own.
_BREAK_BEFORE_CAPITAL = re.compile(r"(?<![,:(\n])\n(?=[A-Z][a-z'’]* )")
_IMAGE = r"!\[[^\]]*\]\([^)]*\)"
_PICTURE = re.compile(rf"\[{_IMAGE}\]\([^)]*\)|{_IMAGE}|<img [^>]*>|^https?://\S+$", re.MULTILINE)


class Kind(Enum):
    HEADING = auto()
    ITEM = auto()
    TICKED = auto()  # an item such as "[x] I have searched the issues"
    TEXT = auto()
    CODE = auto()
    PICTURE = auto()  # or anything else that is only shown, such as a bare link


class Block(NamedTuple):
    kind: Kind
    text: str  # one line, unless it is code
    rank: str = ""  # a heading's tag, such as h3
    is_ticked: bool = False


def split(prompt: str) -> list[Block]:
    blocks = list(_blocks(markdown.blocks(markdown.without_comments(prompt))))
    if len(blocks) <= MAX_BLOCKS:
        return blocks
    pasted_log = "\n".join(block.text for block in blocks[MAX_BLOCKS:])
    return [*blocks[:MAX_BLOCKS], Block(Kind.CODE, pasted_log)]


def _blocks(tokens: list[Token]) -> Iterator[Block]:
    for index, token in enumerate(tokens):
        text = token.content
        if not text.strip():
            continue
        if token.type in ("fence", "code_block"):
            yield Block(Kind.CODE, text.strip("\n"))
        elif token.type == "inline":
            rank = tokens[index - 1].tag if tokens[index - 1].type == "heading_open" else ""
            opens_item = tokens[index - 2].type == "list_item_open"
            if words := _PICTURE.sub("", text).strip():
                yield from _inline_blocks(words, rank, opens_item)
            yield from (Block(Kind.PICTURE, one_line(picture)) for picture in _PICTURE.findall(text))


def _inline_blocks(text: str, rank: str, opens_item: bool) -> list[Block]:
    if _UNFENCED_CODE.search(text):
        return [Block(Kind.CODE, text)]
    if rank or _ALL_BOLD.fullmatch(text):
        return [Block(Kind.HEADING, one_line(text).strip("*: "), rank)]
    if opens_item:
        kind = Kind.TICKED if _TICKED_STATEMENT.match(text) else Kind.ITEM
        return [Block(kind, _BOX.sub("", one_line(text)), is_ticked=text.lower().startswith("[x] "))]
    return [Block(Kind.TEXT, one_line(line)) for part in _BREAK_BEFORE_CAPITAL.split(text) for line in _apart(part)]


def _apart(text: str) -> list[str]:
    """A line that starts by restricting is a sentence of its own, in any letter case."""
    parts: list[str] = []
    for line in text.split("\n"):
        if parts and not sentences.starts_with_restriction(line.strip()):
            parts[-1] += f" {line}"
        else:
            parts.append(line)
    return parts
