"""What a runner may be asked beyond its command, and what it then tells.

An order only saves time. A runner that cannot carry one out runs its tests as ever, and tells nothing.
"""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from gitforge.text import as_data

SHARED = ""
"""Stands for the test that ran a line at import, in a cache or in a fixture that others use too."""


class Swap(NamedTuple):
    """A break inside a function, to be tried in the running process."""

    number: int
    path: str
    splices: tuple[tuple[int, int, str], ...]  # in the file's order; the text is bytes, read as Latin-1
    tests: tuple[str, ...]  # functions, the likeliest first
    wants_each: bool  # whether to go on after the first that fails


class Order(NamedTuple):
    only: tuple[str, ...] = ()  # the functions to run, by their ids or their bare names
    ignored: tuple[str, ...] = ()  # tests to leave out
    lists: bool = False  # for a command that only collects: report each test as passed, or as skipped if so marked
    stops_early: bool = False  # at the first failure
    watched: tuple[tuple[str, tuple[int, ...]], ...] = ()  # files, and the lines where statements start
    swaps: tuple[Swap, ...] = ()  # to try, in place of a plain run
    builds_hastily: bool = False  # with no optimising and no vetting
    is_guarded: bool = False  # end the run before it touches anything outside its checkout

    def write(self, folder: Path) -> None:
        (folder / "order.json").write_text(json.dumps(as_data(self)), encoding="ascii")


PLAIN = Order()


class Told(NamedTuple):
    takes_orders: bool = False
    runners: Mapping[str, Mapping[int, list[str]]] = {}  # by file and watched line, the functions that ran it
    noticing: Mapping[int, list[str]] = {}  # for each swap with a sure result, the tests that fail
    kept_to_itself: bool = False  # it was guarded, and did not have to be ended


def told_in(folder: Path) -> Told:
    """Each fact is a line of JSON: a word, and what it is about."""
    words = set()
    runners: dict[str, dict[int, list[str]]] = {}
    noticing: dict[int, list[str]] = {}
    unwatched = set()
    for fact in _facts(folder):
        match fact:
            case [str(word)]:
                words.add(word)
            case ["watched", str(path), list(lines)]:
                runners[path] = {line: [] for line in lines} | runners.get(path, {})
            case ["unwatched", str(path)]:
                unwatched.add(path)
            case ["ran", str(path), int(line), str(test)]:
                runners.setdefault(path, {}).setdefault(line, []).append(test)
            case ["tried", int(number), list(tests)]:
                noticing.setdefault(number, []).extend(tests)
    whole = {path: _distinct(lines) for path, lines in runners.items() if path not in unwatched}
    kept_to_itself = "guarded" in words and "reached out" not in words
    return Told("takes orders" in words, whole, noticing, kept_to_itself)


def _distinct(runners: Mapping[int, list[str]]) -> dict[int, list[str]]:
    return {line: list(dict.fromkeys(tests)) for line, tests in runners.items()}


def _facts(folder: Path) -> Iterable[object]:
    for file in folder.glob("*.facts"):
        *whole_lines, _cut_off = file.read_text(encoding="ascii").split("\n")
        yield from map(json.loads, whole_lines)
