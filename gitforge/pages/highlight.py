"""A file's lines, in pieces that a page can colour."""

from typing import NamedTuple

from pygments.lexers import TextLexer, get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, Number, Operator, String, is_token_subtype
from pygments.util import ClassNotFound

from gitforge import secrets
from gitforge.model.paths import name_of
from gitforge.text import printable

MOST_COLOURED_BYTES = 400_000
LONGEST_LINE = 2000

_STYLES = (
    (Comment, "c"),
    (String, "s"),
    (Number, "n"),
    (Keyword, "k"),
    (Operator.Word, "k"),
    (Name.Function, "f"),
    (Name.Class, "f"),
    (Name.Decorator, "f"),
)


class Piece(NamedTuple):
    style: str  # a class of the style sheet, or none
    text: str


Code = list[Piece]
"""One line."""


def lines(path: str, data: bytes) -> list[Code]:
    """Secrets go before the text is cut into pieces, where they could no longer be found."""
    text = printable(data.decode("utf-8-sig", "replace").replace("\r\n", "\n"))
    plain = secrets.redact(text, keep_lines=True).split("\n")
    is_small = len(data) <= MOST_COLOURED_BYTES and max(map(len, plain)) <= LONGEST_LINE
    if not is_small:
        return [[Piece("", line if len(line) <= LONGEST_LINE else f"{line[:LONGEST_LINE]}…")] for line in plain]
    try:
        lexer = get_lexer_for_filename(name_of(path), stripnl=False)
    except ClassNotFound:
        lexer = TextLexer(stripnl=False)
    coloured: list[Code] = [[]]
    for token, value in lexer.get_tokens("\n".join(plain)):
        style = next((style for kind, style in _STYLES if is_token_subtype(token, kind)), "")
        first, *following = value.split("\n")
        coloured[-1].append(Piece(style, first))
        coloured += [[Piece(style, line)] for line in following]
    # A lexer must not be able to hide or change a line.
    if ["".join(piece.text for piece in line) for line in coloured[: len(plain)]] != plain:
        return [[Piece("", line)] for line in plain]
    return coloured
