"""A Kiro spec: requirements.md or bugfix.md, and tasks.md."""

import re
from pathlib import Path

from gitforge.drafting.importers import pages
from gitforge.drafting.importers.spec import Block, Importer, Requirement, Spec, Task

_LABEL = r"(?:Requirements?|要件|需求|요구사항|Requisitos?|Requerimientos?)"
_ID = r"\b[A-Z]{1,3}-\d+\b"
# A page numbers its requirements in the first of these ways that it uses.
_HEADINGS = (
    rf"^{_LABEL} *(?P<source>\d+)\W*(?P<title>.*)",  # "Requirement 1: Lock"
    rf"^(?P<source>{_ID})\W*(?P<title>.*)",  # "NFR-1: Lock"
    r"^(?P<source>\d+)\.(?!\d)\W*(?P<title>.*)",  # "1. Lock"
)
_KNOWN_LABELS = (
    "user story",
    "objective",
    "acceptance criteria",
    "用户故事",
    "ユーザーストーリー",
    "사용자 스토리",
    "historia de usuario",
)
_CLAUSE_HEADINGS = {"1": "^Current Behavio", "2": "^Expected Behavio", "3": "^Unchanged Behavio"}
_CLAUSE = re.compile(r"(?:^| )([123])(?:\.\d+)+\.? (\D.*?)(?= [123](?:\.\d+)+\.? [A-Z]{2}|$)")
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
    taken: set[Block] = set()
    tasks = [box.task for box in pages.checklist(pages.read_optional(folder, "tasks.md"), taken)]
    unmapped = []
    for task in tasks:
        unmapped += _take_references(task)
    spec = Spec(
        title=folder.name.replace("-", " "),
        requirements=[],
        tasks=pages.in_sequence(tasks),
        summary=pages.take_section(blocks, "^Introduction", taken),
        unmapped=unmapped,
        taken=taken,
    )
    if file == bugfix:
        _read_as_bugfix(spec, blocks)
    else:
        spec.requirements = _requirements(blocks, taken)
        _cover_named_ids(spec)
    return spec


def _read_as_bugfix(spec: Spec, blocks: list[Block]) -> None:
    """Its clauses are numbered 1 for the defect, 2 for the mend, and 3 for what must stay. Only the mend is new."""
    clauses: dict[str, list[str]] = {"1": [], "2": [], "3": []}
    for block in blocks:
        text = pages.without_bold(block.text)
        for kind, clause in _CLAUSE.findall(text):
            clauses[kind].append(clause)
        if _CLAUSE.match(text):
            spec.taken.add(block)
    for kind, heading in _CLAUSE_HEADINGS.items():
        if not clauses[kind]:
            clauses[kind] = pages.take_section(blocks, heading, spec.taken)
    spec.summary += [f"Now: {text}" for text in clauses["1"]]
    if clauses["2"]:
        spec.requirements = [Requirement("2", "; ".join(clauses["2"]), [*clauses["3"]])]
    else:
        spec.summary += [f"To stay: {text}" for text in clauses["3"]]
    for task in spec.tasks:
        task.covers = ["2"] if task.covers and clauses["2"] else []


def _requirements(blocks: list[Block], taken: set[Block]) -> list[Requirement]:
    pattern = next((each for each in _HEADINGS if any(block.under(each) for block in blocks)), _HEADINGS[0])
    by_source: dict[str, Requirement] = {}
    for block in blocks:
        heading = block.under(pattern)
        if heading is None or block.code:
            continue
        source = heading["source"]
        requirement = by_source.setdefault(source, Requirement(source, heading["title"]))
        if block.depth:
            requirement.accept.append(block.text)
        elif text := _without_known_label(block.text):
            requirement.text = f"{requirement.text}: {text}".lstrip(": ")
        elif block.is_heading and not _is_mapped_heading(heading, block, requirement):
            continue
        taken.add(block)
    for source, requirement in by_source.items():
        requirement.text = requirement.text or f"Requirement {source}"
    return list(by_source.values())


def _is_mapped_heading(numbered: re.Match[str], block: Block, requirement: Requirement) -> bool:
    """A second title for one number is not."""
    if block.headings[-1] == numbered.string:
        return numbered["title"] in requirement.text
    return block.headings[-1].casefold() in _KNOWN_LABELS


def _without_known_label(text: str) -> str:
    labelled = pages.BOLD_LABEL.match(text)
    if labelled and labelled["label"].casefold() in _KNOWN_LABELS:
        text = text[labelled.end() :]
    return pages.without_bold(text)


def _cover_named_ids(spec: Spec) -> None:
    sources = {requirement.source for requirement in spec.requirements}
    for task in spec.tasks:
        named = re.findall(_ID, " ".join([task.title, *task.details]))
        task.covers += [source for source in named if source in sources]


def _take_references(task: Task) -> list[str]:
    """Turns the details that list requirements into what the task covers, and returns what did not fit."""
    details = []
    unmapped = []
    for detail in task.details:
        label = _REFERENCE.match(detail)
        if label is None or re.search(_ID, detail):
            details.append(detail.strip("_"))
        elif numbers := _requirement_numbers(detail):
            task.covers += numbers
            has_remark = any(character.isalpha() for character in detail[label.end() :])
            if has_remark:
                details.append(detail.strip("_"))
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
