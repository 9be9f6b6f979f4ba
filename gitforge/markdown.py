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

_ITEM = re.compile(r"(?:\[.\] )?\**([A-Z]{1,4}-?\d+(?:\.\d+)*[a-z]?)[:.]?\**[:.]?(?: (.*))?$", re.IGNORECASE)
_FIELD = re.compile(r"\**([A-Za-z]+)\**:\**(?: (.*))?$")
_SPAN = re.compile(r"(?<![`\\])(`++)(.+?)(?<!`)\1(?!`)")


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
        found = [section for section in self.sections if section.title.casefold() == title.casefold()]
        return Section(
            title,
            tuple(item for section in found for item in section.items),
            "\n\n".join(section.prose for section in found if section.prose),
            tuple(line for section in found for line in section.loose),
        )

    def items(self, *titles: str) -> tuple[Item, ...]:
        return tuple(item for title in titles for item in self.section(title).items)


def item(name: str, text: str, **fields: str) -> Item:
    """An item on one line, without its empty fields. A key such as `for_` loses its underscore."""
    kept = tuple((key.rstrip("_"), _inline(value)) for key, value in fields.items() if value.strip())
    return Item(name, _inline(text), kept)


def document(title: str, *sections: Section, intro: str = "") -> Document:
    """A document without its empty sections."""
    return Document(one_line(title).strip("# "), tuple(s for s in sections if s.items or s.prose), intro)


def _inline(text: str) -> str:
    """One line, with the spaces inside a line left as they are: they may be part of a path or a command."""
    return " ".join(filter(None, (line.strip() for line in text.splitlines())))


def _fence(text: str) -> str:
    """More backticks than any run of them in the text."""
    return "`" * (1 + max(map(len, re.findall("`+", text)), default=0))


def span(text: str) -> str:
    fence = _fence(text)
    pad = " " if text[:1] in "` " or text[-1:] in "` " else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def span_list(texts: Iterable[str]) -> str:
    return ", ".join(map(span, dict.fromkeys(texts)))


def spans(text: str) -> list[str]:
    found = (match[2] for match in _SPAN.finditer(text))
    return [body[1:-1] if body[0] == body[-1] == " " and body.strip() else body for body in found]


def without_spans(text: str) -> str:
    return _SPAN.sub(" ", text)


def fenced(text: str) -> str:
    fence = _fence(text).ljust(3, "`")
    return f"{fence}\n{text.rstrip(chr(10))}\n{fence}"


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
    return re.sub(r"(?ms)^[ \t]*<!--(?:(?!<!--).)*?-->", "", text)


def lines_of(token: Token) -> range:
    return range(*token.map) if token.map else range(0)


def write(doc: Document) -> str:
    parts = [f"# {doc.title}".rstrip(), doc.intro]
    for section in doc.sections:
        parts += [f"## {section.title}", section.prose, "\n".join(_item_lines(section.items))]
    return "\n\n".join(filter(None, parts)) + "\n"


def _item_lines(items: Iterable[Item]) -> Iterator[str]:
    for entry in items:
        yield f"- {entry.id} {entry.text}".rstrip()
        yield from (f"  - {key}: {value}" for key, value in entry.fields)


@lru_cache(maxsize=32)
def read(text: str, name: str = "") -> Document:
    lines, tokens = re.split(r"\r\n?|\n", text), blocks(text)
    _refuse_open_fence(tokens, lines, name)
    title, parts, taken = "", [_Part("", 0)], set[int]()
    for at, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0 and token.markup in ("#", "##"):
            heading = tokens[at + 1].content
            if token.markup == "##":
                parts.append(_Part(heading.rstrip(":"), lines_of(token).start))
            elif title or len(parts) > 1:
                continue
            else:
                title = heading
            taken.update(lines_of(token))
        elif token.type == "list_item_open" and token.level == 1 and len(parts) > 1:
            if found := _read_item(tokens, at, taken):
                parts[-1].items.append(found)
            else:
                parts[-1].loose.append(lines_of(token).start + 1)
    ends = [part.start for part in parts[1:]] + [len(lines)]
    prose = [
        "\n".join(lines[n] for n in range(part.start, end) if n not in taken).strip("\n")
        for part, end in zip(parts, ends, strict=True)
    ]
    sections = (
        Section(part.title, tuple(part.items), rest if rest.strip() else "", tuple(part.loose))
        for part, rest in zip(parts[1:], prose[1:], strict=True)
    )
    return Document(title, tuple(sections), prose[0])


@dataclass
class _Part:
    title: str
    start: int
    items: list[Item] = field(default_factory=list)
    loose: list[int] = field(default_factory=list)


def _read_item(tokens: list[Token], at: int, taken: set[int]) -> Item | None:
    if tokens[at + 1].type != "paragraph_open" or not (head := _ITEM.match(_inline(tokens[at + 2].content))):
        return None
    taken.update(lines_of(tokens[at + 1]))
    fields, cursor = [], at + 3
    while (token := tokens[cursor]).level > 1:
        in_sub_item = token.type == "inline" and token.level == 5 and tokens[cursor - 2].type == "list_item_open"
        if in_sub_item and (pair := _FIELD.match(_inline(token.content))):
            fields.append((pair[1].lower(), pair[2] or ""))
            taken.update(lines_of(token))
        cursor += 1
    return Item(head[1].upper(), (head[2] or "").strip(), tuple(fields), lines_of(tokens[at]).start + 1)


def _refuse_open_fence(tokens: list[Token], lines: list[str], name: str) -> None:
    last = tokens[-1] if tokens else None
    if last and last.type == "fence":
        rows = lines_of(last)
        if len(rows) < 2 or not lines[rows[-1]].strip().startswith(last.markup):
            raise ForgeError(f"{name}:{rows.start + 1}: this code fence never ends", f"Close it with {last.markup}")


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
            if not entry.text:
                yield entry.line, f"{entry.id} has no text; say what it is"
            for key, value in entry.fields:
                if key not in keys:
                    yield (entry.line, f"{entry.id} has the unknown key {key!r}; use {', '.join(keys) or 'none'}")
                elif keys[key] and without_spans(value).replace(" and ", " ").strip(" ,;"):
                    yield entry.line, f"{entry.id}'s {key} must be code spans, as in '{key}: `one`, `two`'"
