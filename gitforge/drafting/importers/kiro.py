"""A Kiro spec: requirements.md and tasks.md."""

import re
from pathlib import Path

from gitforge.drafting.importers import pages
from gitforge.drafting.importers.spec import Requirement, Spec

LOOKS_FOR = "a Kiro spec (requirements.md)"

_LABEL = r"(?:Requirements?|要件|需求|요구사항|Requisitos?)"


def _requirements(blocks: list[pages.Block]) -> list[Requirement]:
    found: dict[str, Requirement] = {}
    for block in blocks:
        if heading := block.under(rf"^(?:{_LABEL} *(\d+)|(\d+)\.(?!\d))\W*(.*)"):
            number = heading[1] or heading[2]
            entry = found.setdefault(number, Requirement(number, heading[3]))
            if block.depth:
                entry.accept.append(block.text)
            elif text := re.sub(r"^\*\*[^*]+\*\*:? *", "", block.text):
                entry.text = f"{entry.text}: {text}".lstrip(": ")
    for entry in found.values():
        entry.text = entry.text or f"Requirement {entry.source}"
    return list(found.values())


def load(path: Path) -> Spec | None:
    if (file := pages.find(path, "requirements.md")) is None:
        return None
    blocks = pages.read(file)
    tasks = [task for task, _ in pages.checklist(pages.read(pages.find(path, "tasks.md")))]
    spec = Spec(
        path.name.replace("-", " "),
        _requirements(blocks),
        pages.in_sequence(tasks),
        pages.texts(blocks, "^Introduction"),
    )
    for task in tasks:
        for detail in [text for text in task.details if re.match(rf"(?i)[_*]*{_LABEL}[_*]*[:：]", text)]:
            task.details.remove(detail)
            # "2.1-3.4" spans requirements 2 and 3; the number after the dot is an acceptance criterion.
            spans = re.findall(r"(?<![\d.])(\d{1,3})(?:\.\d+)*(?: *[-–] *(\d{1,3})(?:\.\d+)*)?", detail)
            task.covers += [str(n) for low, high in spans for n in range(int(low), max(int(low), int(high or low)) + 1)]
            if not spans:
                spec.unmapped.append(f"{task.source} names no requirement by number: {detail.strip('_*')}")
        task.details = [text.strip("_") for text in task.details]
    return spec
