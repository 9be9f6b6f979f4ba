"""A change's diff, with the proof map laid over it."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple

from gitforge.languages import file_kinds
from gitforge.pages import highlight
from gitforge.pages.highlight import Code
from gitforge.pages.summary import READING_ORDER, Passage
from gitforge.verdict.code.edit import Edit, Hunk, hunks, is_text, lines_of
from gitforge.verdict.findings import Line, LineState, Way
from gitforge.verdict.patch import Patch

MOST_ROWS_OF_A_FILE = 3000
MOST_ROWS = 30_000

_CONTEXT = 3
_LONGEST_EXCERPT = 18
_KINDS_IN_ORDER = ("source", "other", "test", "config", "doc", "skip")


class Row(NamedTuple):
    sign: Literal["+", "-", " "]
    number: int  # in the new file; for a removed row, that of the row which follows it there
    old_number: int | None
    code: Code
    state: LineState | None = None
    statements: Sequence[Line] = ()  # those that start here
    follows_a_gap: bool = False


class FileDiff(NamedTuple):
    path: str
    origin: str  # its old path, if it moved
    added: int
    removed: int
    rows: list[Row]
    remark: str  # why there are no rows, or not all
    unpinned: int
    is_minor: bool  # then it starts folded

    def excerpt(self, passage: Passage) -> list[Row]:
        near = range(passage.numbers.start - 2, passage.numbers.stop + 2)
        return [row for row in self.rows if row.number in near][:_LONGEST_EXCERPT]


def of(patch: Patch, lines: Sequence[Line]) -> list[FileDiff]:
    """The files with unpinned statements come first, and then the code before its tests and docs."""
    by_path: dict[str, list[Line]] = {path: [] for path in patch.changes if path not in patch.origins.values()}
    for line in lines:
        by_path.get(line.path, []).append(line)

    def place(path: str) -> tuple[bool, int]:
        return not _unpinned(by_path[path]), _KINDS_IN_ORDER.index(file_kinds.kind(path))

    files = []
    room = MOST_ROWS
    for path in sorted(by_path, key=place):
        files.append(_file(patch, path, by_path[path], min(room, MOST_ROWS_OF_A_FILE)))
        room -= len(files[-1].rows)
    return files


def _unpinned(lines: Sequence[Line]) -> int:
    return sum(line.state is not LineState.PINNED for line in lines)


def _file(patch: Patch, path: str, lines: Sequence[Line], room: int) -> FileDiff:
    edit = patch.edit_since_move(path)
    remark = _why_not_shown(edit)
    changes = hunks(edit) if is_text(edit.new or edit.old) else []
    added = sum(len(hunk.new) for hunk in changes)
    removed = sum(len(hunk.old) for hunk in changes)
    rows = list(_rows(edit, changes, lines)) if room and not remark else []
    if not remark and (len(rows) > room or not room):
        remark = "The rest is too long for this page. Read it with git diff."
    is_minor = not lines and (not edit.new or added + removed > 300)
    return FileDiff(path, patch.origins.get(path, ""), added, removed, rows[:room], remark, _unpinned(lines), is_minor)


def _why_not_shown(edit: Edit) -> str:
    if edit.old == edit.new:
        return "No line changes: it moved, changed its mode, or is a link, a submodule or empty."
    if not all(is_text(side) for side in (edit.old, edit.new) if side):
        return "A binary file."
    if file_kinds.kind(edit.path) == "skip" and not file_kinds.language(edit.path):
        return "Not shown, since such a file is generated or may hold a secret."
    return ""


def _rows(edit: Edit, changes: Sequence[Hunk], lines: Sequence[Line]) -> Iterator[Row]:
    old = highlight.lines(edit.path, edit.old) if any(hunk.old for hunk in changes) else []
    new = highlight.lines(edit.path, edit.new)
    length = len(lines_of(edit.new))
    states = _states(lines)
    starting: dict[int, list[Line]] = {}
    for line in lines:
        starting.setdefault(line.line, []).append(line)
    shown_up_to = 0
    for hunk, following in zip_longest(changes, changes[1:]):
        first = max(hunk.new.start - _CONTEXT, shown_up_to + 1)
        for number in range(first, hunk.new.start):
            follows_a_gap = number == first and 0 < shown_up_to < first - 1
            old_number = number + hunk.old.start - hunk.new.start
            yield Row(" ", number, old_number, new[number - 1], follows_a_gap=follows_a_gap)
        removal = _of_removal(hunk, starting.get(max(1, min(hunk.new.start, length)), []))
        for number in hunk.old:
            statements = removal if number == hunk.old.start else []
            yield Row("-", hunk.new.start, number, old[number - 1], removal[0].state if removal else None, statements)
        for number in hunk.new:
            yield Row("+", number, None, new[number - 1], states.get(number), starting.get(number, ()))
        shown_up_to = min(hunk.new.stop - 1 + _CONTEXT, following.new.start - 1 if following else length)
        for number in range(hunk.new.stop, shown_up_to + 1):
            yield Row(" ", number, number + hunk.old.stop - hunk.new.stop, new[number - 1])


def _of_removal(hunk: Hunk, starting_there: Sequence[Line]) -> list[Line]:
    """A hunk that only removes has no line of its own, and goes by the one that follows it."""
    return [] if hunk.new else [line for line in starting_there if line.way is Way.PUT_BACK]


def _states(lines: Sequence[Line]) -> dict[int, LineState]:
    """A line has the state of its innermost statement, and of several such the worst."""

    def weight(line: Line) -> tuple[int, int]:
        return len(line.numbers), READING_ORDER.index(line.state)

    return {number: line.state for line in sorted(lines, key=weight, reverse=True) for number in line.numbers}
