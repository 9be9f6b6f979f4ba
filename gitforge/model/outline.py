"""The outline: what a prompt asks for, and `plan.html`, the page that holds it."""

import html
import re
from dataclasses import dataclass
from enum import Enum, auto

from gitforge.errors import ForgeError
from gitforge.files import fill
from gitforge.model import html_blocks
from gitforge.model.html_blocks import Block
from gitforge.model.names import OUTLINE

MAX_DEMANDS = 500
MAX_TITLE = 120


class Part(Enum):
    DEMANDS = auto()
    EXPECTED = auto()
    EXCLUSIONS = auto()
    BACKGROUND = auto()


# The first that matches a heading counts.
_HEADING_WORDS = {
    Part.EXCLUSIONS: r"leave alone|out of scope|non.?goals?|exclu|do not|don.t|off.limits|not in scope",
    Part.EXPECTED: r"done when|expect|accept|definition of done|success",
    Part.BACKGROUND: r"background|context|symptom|notes?\b|steps|reproduc|actual|environment|version|why|motivation",
}
# Any other code span stays as it is written, since it would not read back equal.
_SIMPLE_SPAN = r"(?<!`)`([^`\s](?:[^`]*[^`\s])?)`(?!`)"


@dataclass(frozen=True)
class Passage:
    text: str
    code: bool = False


@dataclass(frozen=True)
class Outline:
    """Texts are one line each, with code in backticks; only background passages span lines."""

    title: str
    demands: tuple[str, ...]
    expected: tuple[str, ...] = ()
    exclusions: tuple[str, ...] = ()
    background: tuple[Passage, ...] = ()

    def __post_init__(self) -> None:
        if not self.demands:
            raise ForgeError("nothing is asked for", "Say what should change, as a sentence or a list item.")
        if max(map(len, (self.demands, self.expected, self.exclusions))) > MAX_DEMANDS:
            raise ForgeError(f"more than {MAX_DEMANDS} things are asked for", "Split them over several scopes.")


def part_under(heading: str) -> Part | None:
    """The part of an outline that a heading announces."""
    for part, words in _HEADING_WORDS.items():
        if re.search(words, heading, re.IGNORECASE):
            return part
    return None


def render(outline: Outline) -> str:
    rows = [
        *_list("Goal", outline.demands),
        *_list("Done when", outline.expected),
        *_list("Leave alone", outline.exclusions),
    ]
    if outline.background:
        rows += ["<h2>Background</h2>", *map(_passage, outline.background)]
    return fill(OUTLINE, title=html.escape(outline.title), heading=_inline(outline.title), body="\n".join(rows))


def _list(heading: str, texts: tuple[str, ...]) -> list[str]:
    if not texts:
        return []
    return [f"<h2>{heading}</h2>", "<ul>", *(f"<li>{_inline(text)}</li>" for text in texts), "</ul>"]


def _passage(passage: Passage) -> str:
    if passage.code:
        return f"<pre>\n{html.escape(passage.text, quote=False)}</pre>"
    return f"<p>{_inline(passage.text)}</p>"


def _inline(text: str) -> str:
    return re.sub(_SIMPLE_SPAN, r"<code>\1</code>", html.escape(text, quote=False))


def extract(page: str) -> Outline:
    """Reads a page of ours or of the user's: list items are demands unless their heading says otherwise."""
    blocks = html_blocks.flatten(page)
    has_list = any(block.tag == "li" for block in blocks)
    texts: dict[Part, list[str]] = {Part.DEMANDS: [], Part.EXPECTED: [], Part.EXCLUSIONS: []}
    background = []
    part = None
    for tag, text in blocks:
        is_beside_list = part is None and has_list and tag != "li"
        if tag in ("title", "h1"):
            part = None
        elif tag in ("h2", "h3", "h4", "h5", "h6"):
            part = part_under(text)
        elif tag == "pre" or part is Part.BACKGROUND or is_beside_list:
            background.append(Passage(text, code=tag == "pre"))
        else:
            texts[part or Part.DEMANDS].append(text)

    title = _first("h1", blocks) or _first("title", blocks)
    demands = texts[Part.DEMANDS]
    if not demands and not title:
        raise ForgeError(f"{OUTLINE}:1: the outline asks for nothing", "Give it an <h1>, and an <li> for each demand.")
    return Outline(
        title=title or demands[0],
        demands=tuple(demands or [title]),
        expected=tuple(texts[Part.EXPECTED]),
        exclusions=tuple(texts[Part.EXCLUSIONS]),
        background=tuple(background),
    )


def _first(tag: str, blocks: list[Block]) -> str:
    return next((block.text for block in blocks if block.tag == tag), "")
