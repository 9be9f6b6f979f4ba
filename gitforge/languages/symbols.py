"""A file's definitions and tests: by its language's grammar, and where that fails, by the shape of its lines."""

from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from gitforge.languages import line_shapes, parsing
from gitforge.languages.known import extension_of, language_of
from gitforge.languages.language import Grammar
from gitforge.text import one_line

if TYPE_CHECKING:
    from tree_sitter import Node


class Role(StrEnum):
    """All but `HELPER` are the captures of a `Grammar`'s query. Where two capture one name, the first here wins."""

    TEST = "test"
    CASE = "case"
    FUNCTION = "function"
    DEFINITION = "definition"
    BLOCK = "block"
    HELPER = "helper"  # defined inside a function


class Symbol(NamedTuple):
    line: int
    name: str
    owner: str
    role: Role


class _Captured(NamedTuple):
    start: int  # of the whole, in bytes
    end: int
    symbol: Symbol


def grammar_of(path: str) -> Grammar | None:
    for grammar in language_of(path).grammars:
        if extension_of(path) in grammar.extensions.split():
            return grammar
    return None


def symbols(grammar: Grammar | None, data: bytes) -> list[Symbol]:
    """In the file's order."""
    if grammar is None or not data:
        return _guessed(data)
    data = data.decode(errors="replace").encode()
    parsed = parsing.parse(grammar, data)
    if parsed is None:
        return _guessed(data)
    known = _with_owners(_captured(parsed.matches, data))
    if parsed.has_errors:  # an error can hide definitions, even far from itself
        taken_lines = {symbol.line for symbol in known}
        known += [symbol for symbol in _guessed(data) if symbol.line not in taken_lines]
    return sorted(known, key=lambda symbol: symbol.line)


def _captured(matches: list[parsing.Match], data: bytes) -> list[_Captured]:
    """One for each name, with outer ones before those inside them."""
    by_name: dict[int, _Captured] = {}
    for role in Role:
        for match in matches:
            if role not in match:
                continue
            whole = match[role][0]
            name = match["name"][0]
            owner = _text(match["owner"][0], data) if "owner" in match else ""
            symbol = Symbol(name.start_point[0] + 1, _text(name, data), owner, role)
            by_name.setdefault(name.start_byte, _Captured(whole.start_byte, whole.end_byte, symbol))
    return sorted(by_name.values(), key=lambda captured: (captured.start, -captured.end))


def _text(node: "Node", data: bytes) -> str:
    """On one line, and less a title's quotes."""
    text = data[node.start_byte : node.end_byte].decode(errors="replace")
    if text.startswith(("'", '"', "`")) and text.endswith(text[0]):
        text = text[1:-1]
    return " ".join(text.split()) if "\n" in text else text


def _with_owners(captured: list[_Captured]) -> list[Symbol]:
    owned = []
    around: list[_Captured] = []
    for start, end, symbol in captured:
        # Two names that share a declaration do not own each other.
        while around and (around[-1].end <= start or (around[-1].start, around[-1].end) == (start, end)):
            around.pop()
        if around:
            symbol = _inside(around[-1].symbol, symbol)
        around.append(_Captured(start, end, symbol))
        if symbol.role != Role.BLOCK and symbol.name:
            owned.append(symbol)
    return owned


def _inside(outer: Symbol, symbol: Symbol) -> Symbol:
    role = symbol.role
    if outer.role in (Role.FUNCTION, Role.TEST, Role.HELPER) and role in (Role.FUNCTION, Role.DEFINITION):
        role = Role.HELPER
    return Symbol(symbol.line, symbol.name, symbol.owner or outer.name, role)


def _guessed(data: bytes) -> list[Symbol]:
    """Owners are told by indentation."""
    guessed = []
    around: list[line_shapes.Guess] = []
    for guess in line_shapes.guesses(data):
        while around and around[-1].indent >= guess.indent:
            around.pop()
        owner = around[-1].name if around else ""
        guessed.append(Symbol(guess.line, guess.name, owner, Role.CASE if guess.is_case else Role.DEFINITION))
        around.append(guess)
    return guessed


def signature(data: bytes, line: int) -> str:
    """That line, and as many more as its open brackets need."""
    kept = ""
    for text in data.decode(errors="replace").split("\n")[line - 1 : line + 30]:
        kept += f" {text.strip()}"
        if kept.count("(") <= kept.count(")") or text.rstrip().endswith("{"):
            break
    return one_line(kept.replace("( ", "(").replace(", )", ")").rstrip("{:= "), 160)
