"""Reads JUnit XML."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from gitforge.languages.reading import MOST_MESSAGE
from gitforge.languages.results import State


class Case(NamedTuple):
    suites: tuple[str, ...]  # the names of those around it, outermost first
    class_name: str
    name: str
    state: State
    message: str


def cases(report: Path) -> list[Case]:
    """A runner that was stopped may have left half a file, which says nothing."""
    try:
        return list(_cases_in(ElementTree.parse(report).getroot(), ()))
    except (ElementTree.ParseError, OSError):
        return []


def _cases_in(element: ElementTree.Element, suites: tuple[str, ...]) -> Iterator[Case]:
    if element.tag == "testsuite":
        suites = (*suites, element.get("name", ""))
    for child in element:
        if child.tag == "testcase":
            yield Case(suites, child.get("classname", ""), child.get("name", ""), *_outcome(child))
        else:
            yield from _cases_in(child, suites)


def _outcome(case: ElementTree.Element) -> tuple[State, str]:
    for child in case:
        if child.tag in ("failure", "error"):
            message = child.text or child.get("message", "")
            return State.FAILED, message[:MOST_MESSAGE]
    return (State.PASSED if case.find("skipped") is None else State.SKIPPED), ""
