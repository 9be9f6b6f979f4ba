"""What a change does to the tests themselves."""

import re
from collections import Counter
from typing import NamedTuple

from gitforge.git import Entry, Git
from gitforge.languages import file_kinds
from gitforge.languages.known import LANGUAGES, any_of, language_of
from gitforge.store.work import Work
from gitforge.survey.symbols import Role, Symbol, grammar_of, symbols

_SKIP_MARK = re.compile(any_of(language.tests.skip_marks for language in LANGUAGES).encode())


class Tampering(NamedTuple):
    deleted: list[str]
    skipped: list[str]


class _Edit(NamedTuple):
    path: str
    old: bytes
    new: bytes


def tampering(work: Work) -> Tampering:
    edits = [
        _Edit(change.path, _content(work.git, change.old), _content(work.git, change.new))
        for change in work.changes
        if _may_hold_tests(change.path)
    ]
    skipped = [f"{edit.path}:{line}" for edit in edits for line in _new_skip_marks(edit)]
    return Tampering(_deleted(edits), skipped)


def has_inline_tests(work: Work) -> bool:
    """Whether the work changes tests that lie in a source file, and so cannot be kept when it is put back."""
    for change in work.changes:
        inline_tests = language_of(change.path).tests.inline
        if inline_tests and file_kinds.kind(change.path) == "source":
            old = inline_tests(_content(work.git, change.old))
            new = inline_tests(_content(work.git, change.new))
            if new - old:
                return True
    return False


def _may_hold_tests(path: str) -> bool:
    return file_kinds.kind(path) == "test" or language_of(path).tests.inline is not None


def _content(git: Git, entry: Entry | None) -> bytes:
    """Nothing for a link, a submodule or a missing file."""
    if entry is None or not entry.mode.startswith("100"):
        return b""
    blob = git.read(entry.oid)
    return blob.data if blob else b""


def _deleted(edits: list[_Edit]) -> list[str]:
    """A test that only moves to another file is not deleted. Names are counted, since many tests share theirs."""
    lost: dict[str, Counter[str]] = {}
    gained: Counter[str] = Counter()
    for edit in edits:
        before = Counter(_tests(edit.path, edit.old))
        after = Counter(_tests(edit.path, edit.new))
        lost[edit.path] = before - after
        gained += after - before
    deleted = []
    for edit in edits:
        moved = lost[edit.path] & gained
        gained -= moved
        deleted += [f"{edit.path}: {name}" for name in (lost[edit.path] - moved).elements()]
        if not lost[edit.path] and not edit.new and file_kinds.is_runnable_test(edit.path):
            deleted.append(f"{edit.path}: the whole file")
    return deleted


def _tests(path: str, data: bytes) -> list[str]:
    """Those with a name, then those with a title."""
    tests = [symbol for symbol in symbols(grammar_of(path), data) if _is_test(path, symbol)]
    tests.sort(key=lambda symbol: symbol.role == Role.CASE)
    return [symbol.name for symbol in tests]


def _is_test(path: str, symbol: Symbol) -> bool:
    if symbol.role in (Role.TEST, Role.CASE):
        return True
    if symbol.role == Role.HELPER or language_of(path).tests.only_marked:
        return False
    return symbol.name.lower().startswith("test")


def _new_skip_marks(edit: _Edit) -> list[int]:
    """Their line numbers. A mark that has only moved is not new."""
    old_marks = [line.strip() for line in edit.old.split(b"\n") if _SKIP_MARK.search(line)]
    numbers = []
    for number, line in enumerate(edit.new.split(b"\n"), 1):
        if not _SKIP_MARK.search(line):
            continue
        if line.strip() in old_marks:
            old_marks.remove(line.strip())
        else:
            numbers.append(number)
    return numbers
