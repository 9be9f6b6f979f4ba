"""The outline: what a prompt asks for, and `plan.html`, the page that holds it."""

import html
import re
from dataclasses import dataclass
from html.parser import HTMLParser

from gitforge import markdown
from gitforge.errors import ForgeError
from gitforge.files import fill

FILE = "plan.html"
MAX_DEMANDS = 500

_HEADINGS = {"demands": "Goal", "expected": "Done when", "exclusions": "Leave alone"}
_PARTS = (
    ("exclusions", r"leave alone|out of scope|non.?goals?|exclu|do not|don.t|off.limits|not in scope"),
    ("expected", r"done when|expect|accept|definition of done|success"),
    ("background", r"background|context|symptom|notes?\b|steps|reproduc|actual|environment|version|why|motivation"),
)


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


def part_under(heading: str) -> str | None:
    """The part of an outline that a heading announces."""
    return next((part for part, words in _PARTS if re.search(words, heading, re.IGNORECASE)), None)


def _inline(text: str) -> str:
    return re.sub(r"(?<!`)`([^`\s](?:[^`]*[^`\s])?)`(?!`)", r"<code>\1</code>", html.escape(text, quote=False))


def render(outline: Outline) -> str:
    rows = []
    for part, heading in _HEADINGS.items():
        if texts := getattr(outline, part):
            rows += [f"<h2>{heading}</h2>", "<ul>", *(f"<li>{_inline(text)}</li>" for text in texts), "</ul>"]
    if outline.background:
        rows.append("<h2>Background</h2>")
    for passage in outline.background:
        code = f"<pre>\n{html.escape(passage.text, quote=False)}</pre>"
        rows.append(code if passage.code else f"<p>{_inline(passage.text)}</p>")
    return fill(FILE, title=html.escape(outline.title), heading=_inline(outline.title), body="\n".join(rows))


class _Blocks(HTMLParser):
    """Flattens a page into (tag, text) blocks."""

    BLOCKS = frozenset(("title h1 h2 h3 h4 h5 h6 li p pre div tr dt dd blockquote ul ol body section").split())

    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[tuple[str, str]] = []
        self._tag, self._text, self._hidden = "p", "", False
        self._code_at: int | None = None

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._hidden = tag in ("style", "script")
        if tag in self.BLOCKS and not (self._tag == "li" and tag in ("p", "div")):
            self.flush(tag)
        elif tag == "code" and self._tag != "pre":
            self._code_at = len(self._text)
        elif tag in ("br", "td", "th"):
            self._text += "\n"

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        if tag == "code" and self._code_at is not None and (code := self._text[self._code_at :].strip()):
            self._text, self._code_at = self._text[: self._code_at] + markdown.span(code), None
        elif tag == self._tag:
            self.flush("p")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self._text += data

    def flush(self, following: str) -> None:
        text = self._text.removeprefix("\n") if self._tag == "pre" else " ".join(self._text.split())
        if text.strip():
            self.blocks.append((self._tag, text))
        self._tag, self._text, self._code_at = following, "", None


def extract(page: str) -> Outline:
    """Reads a page of ours or of the user's: list items are demands unless their heading says otherwise."""
    parser = _Blocks()
    parser.feed(page)
    parser.close()
    parser.flush("p")
    titles = sorted((block for block in parser.blocks if block[0] in ("h1", "title")), key=lambda block: block[0])
    has_list = any(tag == "li" for tag, _ in parser.blocks)
    found: dict[str, list[str]] = {part: [] for part in _HEADINGS}
    background, part = [], None
    for tag, text in parser.blocks:
        if tag == "title" or re.fullmatch(r"h\d", tag):
            part = None if tag in ("title", "h1") else part_under(text)
        elif tag == "pre" or part == "background" or (part is None and has_list and tag != "li"):
            background.append(Passage(text, code=tag == "pre"))
        else:
            found[part or "demands"].append(text)
    demands = found["demands"] or [text for _, text in titles[:1]]
    if not demands:
        raise ForgeError(f"{FILE}:1: the outline asks for nothing", "Give it an <h1>, and an <li> for each demand.")
    title = titles[0][1] if titles else demands[0]
    return Outline(title, tuple(demands), tuple(found["expected"]), tuple(found["exclusions"]), tuple(background))
