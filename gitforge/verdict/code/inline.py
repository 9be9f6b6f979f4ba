"""Tests that live in a source file: Rust's test modules, and examples in documentation."""

from collections.abc import Mapping
from functools import lru_cache

from gitforge.languages.syntax import Slot, Splice
from gitforge.verdict.code.edit import blanked, spliced
from gitforge.verdict.code.source import Source, parsed, syntax_of


def graft(path: str, code: bytes, tests: bytes) -> bytes:
    """`code` with the inline tests of `tests`, another version of the file, in place of its own."""
    own = _slots(path, code)
    given = _slots(path, tests)
    if own is None or given is None:
        return code
    arrivals: dict[str, list[bytes]] = {}  # by their home
    for key, slot in given.items():
        if slot.is_test and slot.home and key not in own:
            arrivals.setdefault(slot.home, []).append(b"\n" + _content(tests, slot) + b"\n")
    splices = []
    for key, slot in own.items():
        other = given.get(key)
        if key in arrivals:
            splices += _filled(slot, b"".join(arrivals[key]))
        elif slot.is_test or (other and other.is_test):
            content = _content(tests, other) if other else b""
            if content != _content(code, slot):
                splices += _filled(slot, content or slot.filler)
    return spliced(code, splices)


def without_tests(path: str, data: bytes) -> bytes:
    """With spaces in place of its inline tests, so that every other byte stays where it was."""
    splices = []
    for slot in (_slots(path, data) or {}).values():
        if not slot.is_test:
            continue
        first, *others = [blanked(data, start, end) for start, end in slot.spans]
        if first.text.startswith(b" " * len(slot.filler)):
            first = first._replace(text=slot.filler + first.text[len(slot.filler) :])
        splices += [first, *others]
    return spliced(data, splices)


@lru_cache(maxsize=16)
def code_of(path: str, data: bytes) -> Source | None:
    """The tree of a file less its inline tests. Its offsets hold for `data`."""
    return parsed(path, without_tests(path, data))


def _slots(path: str, data: bytes) -> Mapping[str, Slot] | None:
    slots = syntax_of(path).slots
    if slots is None:
        return None
    source = parsed(path, data)
    return None if source is None else slots(source.root, data)


def _content(data: bytes, slot: Slot) -> bytes:
    return b"\n".join(data[start:end] for start, end in slot.spans)


def _filled(slot: Slot, content: bytes) -> list[Splice]:
    first, *others = slot.spans
    return [Splice(*first, content + slot.ending), *(Splice(*span, b"") for span in others)]
