"""A changed file, and the lines in which its versions differ."""

from collections.abc import Iterable
from typing import NamedTuple

import pygit2
from pygit2.enums import DiffOption

from gitforge.languages.syntax import Splice


class Edit(NamedTuple):
    """A side that is missing is empty."""

    path: str
    old: bytes
    new: bytes


class Hunk(NamedTuple):
    """Lines count from 1. An empty range starts at the line that follows the gap."""

    old: range
    new: range


def is_text(data: bytes) -> bool:
    """By git's own rule. A missing file is none."""
    return bool(data) and b"\0" not in data[:8000]


def hunks(edit: Edit) -> list[Hunk]:
    if edit.old == edit.new:
        return []
    patch = pygit2.Patch.create_from(edit.old, edit.new, flag=DiffOption.FORCE_TEXT, context_lines=0)
    return [
        Hunk(_lines(hunk.old_start, hunk.old_lines), _lines(hunk.new_start, hunk.new_lines)) for hunk in patch.hunks
    ]


def _lines(start: int, count: int) -> range:
    if count == 0:
        start += 1  # git names the line before the gap
    return range(start, start + count)


def added_lines(edit: Edit) -> set[int]:
    return {line for hunk in hunks(edit) for line in hunk.new}


def lines_of(data: bytes) -> list[bytes]:
    """With their ends. As for git and tree-sitter, only a line feed ends a line."""
    *ended, last = data.split(b"\n")
    lines = [line + b"\n" for line in ended]
    return [*lines, last] if last else lines


def spliced(data: bytes, splices: Iterable[Splice]) -> bytes:
    """They must not overlap. Those at one place keep their order."""
    pieces = []
    done = 0
    for splice in sorted(splices, key=lambda splice: (splice.start, splice.end)):
        pieces += [data[done : splice.start], splice.text]
        done = splice.end
    return b"".join([*pieces, data[done:]])


def blanked(data: bytes, start: int, end: int) -> Splice:
    """Spaces in place of those bytes, but for line ends. Nothing moves."""
    return Splice(start, end, data[start:end].translate(_BLANKS))


_BLANKS = bytes(byte if byte in b"\r\n" else ord(" ") for byte in range(256))
