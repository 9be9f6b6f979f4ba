"""What a change does to the tests themselves."""

import re
from typing import NamedTuple

from gitforge.git import Change, Git
from gitforge.languages import file_kinds
from gitforge.store.work import Work
from gitforge.survey import symbols

_SKIP = re.compile(
    rb"mark\.(?:skip|xfail)|@(?:unittest\.)?(?:skip|expectedFailure)|\.skipTest\(|\b(?:pytest|it|test|describe|t)\.(?:[sS]kip|todo)"
    rb"|\.only\(|\bx(?:it|describe)\(|\bskip: *(?!false)|#\[ignore|@(?:Disabled|Ignore)\b"
)
_RUST_TEST = re.compile(rb"#\[(?:\w+::)?test\b[^\n]*\s+(?:#\[[^\n]*\s+)*(?:async )?fn (\w+)")


class Tampering(NamedTuple):
    deleted: list[str]
    skipped: list[str]


def _sides(git: Git, change: Change) -> list[bytes]:
    found = (git.read(side.oid) if side and side.mode.startswith("100") else None for side in (change.old, change.new))
    return [blob.data if blob else b"" for blob in found]


def _tests(path: str, data: bytes) -> list[str]:
    if file_kinds.language(path) == "rust":
        return [name.decode() for name in _RUST_TEST.findall(data)]
    plain = symbols.definitions(path, data)
    cases = set(symbols.definitions(path, data, test_cases=True)) - set(plain)
    return [place.name for place in (*plain, *sorted(cases)) if place in cases or place.name.lower().startswith("test")]


def tampering(work: Work) -> Tampering:
    """A test that only moves to another file is not deleted."""
    before, after, skipped = [], set[str](), []
    for change in work.changes:
        if file_kinds.kind(change.path) == "test" or file_kinds.language(change.path) == "rust":
            old, new = _sides(work.git, change)
            names = _tests(change.path, old) or ["the whole file"] * (
                not new and file_kinds.is_runnable_test(change.path)
            )
            before += [(change.path, name) for name in names]
            after.update(_tests(change.path, new))
            marks = [(n, line) for n, line in enumerate(new.split(b"\n"), 1) if _SKIP.search(line)]
            known = [line.strip() for line in old.split(b"\n") if _SKIP.search(line)]
            for number, line in marks:
                if line.strip() in known:
                    known.remove(line.strip())
                else:
                    skipped.append(f"{change.path}:{number}")
    return Tampering([f"{path}: {name}" for path, name in before if name not in after], skipped)


def has_inline_tests(work: Work) -> bool:
    """Whether the work changes Rust tests that lie in a source file, and so cannot be kept when it is put back."""

    def inline(data: bytes) -> list[bytes]:
        module = re.split(rb"#\[cfg\((?:all\()?test\b[^\n]*\s+(?:pub )?mod \w+ \{|#\[test\]", data, maxsplit=1)[1:]
        return [*b"".join(module).split(b"\n"), *re.findall(rb"//[/!] *assert.*", data)]

    rust = (c for c in work.changes if file_kinds.language(c.path) == "rust" and file_kinds.kind(c.path) == "source")
    return any(set(inline(new)) - set(inline(old)) for old, new in (_sides(work.git, change) for change in rust))
