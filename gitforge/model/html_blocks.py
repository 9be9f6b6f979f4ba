"""Flattens a page of HTML into its headings, paragraphs, list items and code."""

from html.parser import HTMLParser
from typing import NamedTuple

from gitforge import markdown

_BLOCK_TAGS = frozenset("title h1 h2 h3 h4 h5 h6 li p pre div tr dt dd blockquote ul ol body section".split())


class Block(NamedTuple):
    tag: str
    text: str  # never blank; one line with code in backticks, unless the tag is `pre`


def flatten(page: str) -> list[Block]:
    parser = _Parser()
    parser.feed(page)
    parser.close()
    parser.end_block()
    return parser.blocks


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._tag = "p"
        self._text = ""
        self._code_start: int | None = None  # where in the text the open <code> began
        self._is_hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._is_hidden = tag in ("style", "script")
        continues_item = self._tag == "li" and tag in ("p", "div")
        if tag in _BLOCK_TAGS and not continues_item:
            self.end_block()
            self._tag = tag
        elif tag == "code" and self._tag != "pre":
            self._code_start = len(self._text)
        elif tag in ("br", "td", "th"):
            self._text += "\n"

    def handle_endtag(self, tag: str) -> None:
        self._is_hidden = False
        if tag == "code":
            self._end_code()
        elif tag == self._tag:
            self.end_block()

    def handle_data(self, data: str) -> None:
        if not self._is_hidden:
            self._text += data

    def _end_code(self) -> None:
        if self._code_start is None:
            return
        if code := self._text[self._code_start :].strip():
            self._text = self._text[: self._code_start] + markdown.span(code)
            self._code_start = None

    def end_block(self) -> None:
        """Text that follows outside any block counts as a paragraph."""
        text = self._text.removeprefix("\n") if self._tag == "pre" else " ".join(self._text.split())
        if text.strip():
            self.blocks.append(Block(self._tag, text))
        self._tag = "p"
        self._text = ""
        self._code_start = None
