"""A Kiro spec: requirements.md or bugfix.md, and tasks.md."""

import re
from pathlib import Path

from gitforge.drafting.importers import pages
from gitforge.drafting.importers.spec import Importer, Requirement, Spec, Task

_LABEL = r"(?:Requirements?|要件|需求|요구사항|Requisitos?)"
# "Requirement 1: Lock", or "1. Lock"
_HEADING = rf"^(?:{_LABEL} *(?P<labelled>\d+)|(?P<bare>\d+)\.(?!\d))\W*(?P<title>.*)"
_CLAUSE = re.compile(r"(?:^| )([123])(?:\.\d+)+\.? (\D.*?)(?= [123](?:\.\d+)+\.? [A-Z]{2}|$)")
_BOLD_LABEL = re.compile(r"^\*\*[^*]+\*\*:? *")  # such as "**User Story:**"
_REFERENCE = re.compile(rf"[_*]*{_LABEL}[_*]*[:：]", re.IGNORECASE)  # such as "_Requirements: 1.1_"
# "2.1-3.4" spans requirements 2 and 3; the number after the dot is an acceptance criterion.
_NUMBER = r"(\d{1,3})(?:\.\d+)*"
_SPAN = re.compile(rf"(?<![\d.]){_NUMBER}(?: *[-–] *{_NUMBER})?")


def load(folder: Path) -> Spec | None:
    bugfix = pages.find(folder, "bugfix.md")
    file = pages.find(folder, "requirements.md") or bugfix
    if file is None:
        return None
    blocks = pages.read(file)
    tasks = [box.task for box in pages.checklist(pages.read_optional(folder, "tasks.md"))]
    unmapped = []
    for task in tasks:
        unmapped += _take_references(task)
    spec = Spec(
        title=folder.name.replace("-", " "),
        requirements=_requirements(blocks),
        tasks=pages.in_sequence(tasks),
        summary=pages.texts(blocks, "^Introduction"),
        unmapped=unmapped,
    )
    if file == bugfix:
        _read_as_bugfix(spec, blocks)
    return spec


def _read_as_bugfix(spec: Spec, blocks: list[pages.Block]) -> None:
    """Its clauses are numbered 1 for the defect, 2 for the mend, and 3 for what must stay. Only the mend is new."""
    clauses: dict[str, list[str]] = {"1": [], "2": [], "3": []}
    for block in blocks:
        for kind, text in _CLAUSE.findall(pages.without_bold(block.text)):
            clauses[kind].append(text)
    spec.summary += [f"Now: {text}" for text in clauses["1"]]
    spec.requirements = []
    if clauses["2"]:
        spec.requirements = [Requirement("2", "; ".join(clauses["2"]), [*clauses["3"]])]
    for task in spec.tasks:
        task.covers = ["2"] if task.covers and clauses["2"] else []


def _requirements(blocks: list[pages.Block]) -> list[Requirement]:
    by_number: dict[str, Requirement] = {}
    for block in blocks:
        heading = block.under(_HEADING)
        if heading is None or block.code:
            continue
        number = heading["labelled"] or heading["bare"]
        requirement = by_number.setdefault(number, Requirement(number, heading["title"]))
        if block.depth:
            requirement.accept.append(block.text)
        elif text := _BOLD_LABEL.sub("", block.text):
            requirement.text = f"{requirement.text}: {text}".lstrip(": ")
    for number, requirement in by_number.items():
        requirement.text = requirement.text or f"Requirement {number}"
    return list(by_number.values())


def _take_references(task: Task) -> list[str]:
    """Turns the details that list requirements into what the task covers, and returns what did not fit."""
    details = []
    unmapped = []
    for detail in task.details:
        if not _REFERENCE.match(detail):
            details.append(detail.strip("_"))
        elif numbers := _requirement_numbers(detail):
            task.covers += numbers
        else:
            unmapped.append(f"{task.source} names no requirement by number: {detail.strip('_*')}")
    task.details = details
    return unmapped


def _requirement_numbers(reference: str) -> list[str]:
    numbers: list[str] = []
    for start, end in _SPAN.findall(reference):
        first = int(start)
        last = max(first, int(end or start))
        numbers += map(str, range(first, last + 1))
    return numbers


IMPORTER = Importer("a Kiro spec (requirements.md or bugfix.md)", load)
