"""The one reader and writer of Markdown artifacts.

Code reads only `##` sections, list items that start with an id, and their `key: value` sub-items.
Everything else is prose. Texts and values stay inline Markdown, so what is written reads back equal.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from gitforge.errors import ForgeError
from gitforge.text import one_line

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_ITEM = re.compile(
    r"""
    (?:\[.\][ ])?                                       # a box
    \** (?P<id>[A-Z]{1,4}-?\d+(?:\.\d+)*[a-z]?)         # R1, FR-001 or T2.1a, perhaps in bold
    [:.]? \** [:.]?
    (?:[ ](?P<text>.*))? $
    """,
    re.IGNORECASE | re.VERBOSE,
)
_FIELD = re.compile(r"\**(?P<key>[A-Za-z]+)\**:\**(?: (?P<value>.*))?$")
_SPAN = re.compile(r"(?<![`\\])(?P<fence>`++)(?P<code>.+?)(?<!`)(?P=fence)(?!`)")
_COMMENT = r"(?ms)^[ \t]*<!--(?:(?!<!--).)*?-->"

# How deep markdown-it nests the tokens of a list that is not inside anything else
_ITEM_LEVEL = 1
_SUB_ITEM_TEXT_LEVEL = 5


@dataclass(frozen=True)
class Item:
    id: str
    text: str
    fields: tuple[tuple[str, str], ...] = ()
    line: int = field(default=0, compare=False)

    def value(self, key: str) -> str:
        return " ".join(value for name, value in self.fields if name == key)

    def spans(self, key: str) -> list[str]:
        return spans(self.value(key))

    def ids(self, key: str) -> list[str]:
        return re.findall(r"[^\s,;`]+", self.value(key).upper())


@dataclass(frozen=True)
class Section:
    title: str
    items: tuple[Item, ...] = ()
    prose: str = ""
    # Lines of list items with no id: prose, unless a step reads this section's items.
    loose: tuple[int, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Document:
    title: str
    sections: tuple[Section, ...] = ()
    intro: str = ""

    def section(self, title: str) -> Section:
        """Sections of one title count as one, whatever their letter case."""
        items: list[Item] = []
        prose = []
        loose: list[int] = []
        for section in self.sections:
            if section.title.casefold() == title.casefold():
                items += section.items
                prose.append(section.prose)
                loose += section.loose
        return Section(title, tuple(items), "\n\n".join(filter(None, prose)), tuple(loose))

    def items(self, *titles: str) -> tuple[Item, ...]:
        return tuple(item for title in titles for item in self.section(title).items)


def item(name: str, text: str, **fields: str) -> Item:
    """An item on one line, without its empty fields. A key such as `for_` loses its underscore."""
    kept = tuple((key.rstrip("_"), _inline(value)) for key, value in fields.items() if value.strip())
    return Item(name, _inline(text), kept)


def document(title: str, *sections: Section, intro: str = "") -> Document:
    """A document without its empty sections."""
    kept = tuple(section for section in sections if section.items or section.prose)
    return Document(one_line(title).strip("# "), kept, intro)


def _inline(text: str) -> str:
    """One line, with the spaces inside a line left as they are: they may be part of a path or a command."""
    return " ".join(filter(None, (line.strip() for line in text.splitlines())))


def _fence(text: str) -> str:
    """More backticks than any run of them in the text."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    return "`" * (longest_run + 1)


def span(text: str) -> str:
    fence = _fence(text)
    if not text or text[0] in "` " or text[-1] in "` ":
        return f"{fence} {text} {fence}"
    return f"{fence}{text}{fence}"


def span_list(texts: Iterable[str]) -> str:
    return ", ".join(map(span, dict.fromkeys(texts)))


def spans(text: str) -> list[str]:
    return [_unpadded(match["code"]) for match in _SPAN.finditer(text)]


def _unpadded(code: str) -> str:
    is_padded = code.startswith(" ") and code.endswith(" ") and not code.isspace()
    return code[1:-1] if is_padded else code


def without_spans(text: str) -> str:
    return _SPAN.sub(" ", text)


def fenced(text: str) -> str:
    fence = _fence(text).ljust(3, "`")
    return "\n".join([fence, text.rstrip("\n"), fence])


def quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    # With HTML blocks on, one stray `<pre>` in prose would hide every section after it.
    return MarkdownIt("commonmark", {"html": False, "maxNesting": 100}).disable(["inline", "reference"])


def blocks(text: str) -> list[Token]:
    """CommonMark's block structure, with inline text left unparsed."""
    return _parser().parse(text)


def without_comments(text: str) -> str:
    """Drops the hints that forms and templates leave in HTML comments."""
    return re.sub(_COMMENT, "", text)


def lines_of(token: Token) -> range:
    return range(*token.map) if token.map else range(0)


def write(doc: Document) -> str:
    parts = [f"# {doc.title}".rstrip(), doc.intro]
    for section in doc.sections:
        parts += [f"## {section.title}", section.prose, "\n".join(_item_lines(section.items))]
    return "\n\n".join(filter(None, parts)) + "\n"


def with_section(text: str, section: Section) -> str:
    """In place of those with its title, or else at the end. Every other byte is kept."""
    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", text)
    tokens = blocks(text)
    headings = [
        (lines_of(token).start, tokens[index + 1].content.rstrip(":").casefold())
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.markup == "##" and token.level == 0
    ]
    written = write(Document("", (section,))).partition("\n\n")[2]
    edges = [*(start for start, _ in headings), len(lines)]
    own = [
        slice(start, end)
        for (start, title), end in zip(headings, edges[1:], strict=True)
        if title == section.title.casefold()
    ]
    if not own:
        return f"{text.rstrip()}\n\n{written}"
    is_last = own[0].stop == len(lines)
    for place in reversed(own):
        lines[place] = [written if is_last else f"{written}\n"] if place is own[0] else []
    return "".join(lines)


def less_an_open_fence(text: str) -> str:
    """Anyone's text may end in a fence that is never closed, which `read` would refuse."""
    lines = re.split(r"\r\n?|\n", text)
    fence = _open_fence(blocks(text), lines)
    return "\n".join(lines[: lines_of(fence).start]) if fence else text


def _item_lines(items: Iterable[Item]) -> Iterator[str]:
    for entry in items:
        yield f"- {entry.id} {entry.text}".rstrip()
        yield from (f"  - {key}: {value}" for key, value in entry.fields)


@lru_cache(maxsize=32)
def read(text: str, name: str = "") -> Document:
    """`name` is the file's, for messages."""
    lines = re.split(r"\r\n?|\n", text)
    tokens = blocks(text)
    if fence := _open_fence(tokens, lines):
        place = f"{name}:{lines_of(fence).start + 1}"
        raise ForgeError(f"{place}: this code fence never ends", f"Close it with {fence.markup}")
    return _Reader(tokens, lines).document()


@dataclass
class _OpenSection:
    title: str
    start: int
    items: list[Item] = field(default_factory=list)
    loose: list[int] = field(default_factory=list)


class _Reader:
    """Takes the title, the headings, the items and their fields. The lines that are left are prose."""

    def __init__(self, tokens: list[Token], lines: list[str]) -> None:
        self._tokens = tokens
        self._lines = lines
        self._taken: set[int] = set()
        self._title = ""
        self._sections: list[_OpenSection] = []

    def document(self) -> Document:
        for index, token in enumerate(self._tokens):
            if token.type == "heading_open" and token.level == 0:
                self._take_heading(token, self._tokens[index + 1].content)
            elif token.type == "list_item_open" and token.level == _ITEM_LEVEL and self._sections:
                self._take_item(index, self._sections[-1])

        edges = [*(section.start for section in self._sections), len(self._lines)]
        sections = []
        for section, end in zip(self._sections, edges[1:], strict=True):
            prose = self._prose(section.start, end)
            if prose.isspace():
                prose = ""
            sections.append(Section(section.title, tuple(section.items), prose, tuple(section.loose)))
        return Document(self._title, tuple(sections), intro=self._prose(0, edges[0]))

    def _prose(self, start: int, end: int) -> str:
        left = (self._lines[number] for number in range(start, end) if number not in self._taken)
        return "\n".join(left).strip("\n")

    def _take_heading(self, opening: Token, text: str) -> None:
        if opening.markup == "##":
            self._sections.append(_OpenSection(text.rstrip(":"), lines_of(opening).start))
            self._taken.update(lines_of(opening))
        elif opening.markup == "#" and not self._title and not self._sections:
            self._title = text
            self._taken.update(lines_of(opening))

    def _take_item(self, index: int, section: _OpenSection) -> None:
        opening, paragraph, inline = self._tokens[index : index + 3]
        line = lines_of(opening).start + 1
        head = _ITEM.match(_inline(inline.content)) if paragraph.type == "paragraph_open" else None
        if head is None:
            section.loose.append(line)
            return
        self._taken.update(lines_of(paragraph))
        text = (head["text"] or "").strip()
        section.items.append(Item(head["id"].upper(), text, self._take_fields(index + 3), line))

    def _take_fields(self, index: int) -> tuple[tuple[str, str], ...]:
        """The `key: value` sub-items, from this token to the end of its item."""
        fields = []
        while self._tokens[index].level > _ITEM_LEVEL:
            token = self._tokens[index]
            pair = _FIELD.match(_inline(token.content)) if self._opens_sub_item(index) else None
            if pair:
                fields.append((pair["key"].lower(), pair["value"] or ""))
                self._taken.update(lines_of(token))
            index += 1
        return tuple(fields)

    def _opens_sub_item(self, index: int) -> bool:
        token = self._tokens[index]
        is_text = token.type == "inline" and token.level == _SUB_ITEM_TEXT_LEVEL
        return is_text and self._tokens[index - 2].type == "list_item_open"


def _open_fence(tokens: list[Token], lines: list[str]) -> Token | None:
    if not tokens or tokens[-1].type != "fence":
        return None
    fence = tokens[-1]
    rows = lines_of(fence)
    is_closed = len(rows) >= 2 and lines[rows[-1]].strip().startswith(fence.markup)
    return None if is_closed else fence


def shape_problems(doc: Document, shape: Mapping[str, Mapping[str, bool]]) -> Iterator[tuple[int, str]]:
    """Lines that a step would otherwise drop in silence.

    `shape` gives the keys of each section that is read, and whether their values are code spans.
    """
    seen = set()
    for title, keys in shape.items():
        section = doc.section(title)
        for line in section.loose:
            yield line, f"an item under {title} needs an id; start it like its neighbours, as in '- R2 text'"
        for entry in section.items:
            if entry.id in seen:
                yield entry.line, f"the id {entry.id} is used twice; give each item its own"
            seen.add(entry.id)
            for problem in _item_problems(entry, keys):
                yield entry.line, problem


def _item_problems(entry: Item, keys: Mapping[str, bool]) -> Iterator[str]:
    if not entry.text:
        yield f"{entry.id} has no text; say what it is"
    for key, value in entry.fields:
        if key not in keys:
            yield f"{entry.id} has the unknown key {key!r}; use {', '.join(keys) or 'none'}"
        elif keys[key] and not _is_span_list(value):
            yield f"{entry.id}'s {key} must be code spans, as in '{key}: `one`, `two`'"


def _is_span_list(value: str) -> bool:
    return not without_spans(value).replace(" and ", " ").strip(" ,;")
