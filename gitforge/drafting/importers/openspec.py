"""An OpenSpec change: proposal.md, tasks.md, and the delta specs below specs/."""

import re
from itertools import takewhile
from pathlib import Path

from gitforge.drafting.importers import pages
from gitforge.drafting.importers.spec import Importer, Requirement, Spec

_ARCHIVE_DATE = re.compile(r"^\d{4}-\d\d-\d\d-")
_NON_GOALS_LABEL = re.compile(r"\W*non-?goals\W*", re.IGNORECASE)


def load(folder: Path) -> Spec | None:
    file = pages.find(folder, "proposal.md")
    if file is None:
        return None
    proposal = pages.read(file)
    design = pages.read_optional(folder, "design.md")
    changes = pages.texts(proposal, "^What Changes")
    requirements = []
    for delta in sorted((folder / "specs").rglob("*.md")):
        requirements += _requirements(delta)
    if not requirements:
        requirements = [Requirement(f"change {number}", text) for number, text in enumerate(changes, 1)]
    tasks = [box.task for box in pages.checklist(pages.read_optional(folder, "tasks.md"))]
    return Spec(
        title=_ARCHIVE_DATE.sub("", folder.name).replace("-", " "),
        requirements=requirements,
        tasks=pages.in_sequence(tasks),
        summary=[*pages.texts(proposal, "^Why"), *changes, *pages.texts(proposal, "^Impact")],
        non_goals=[*_labelled_non_goals(design), *pages.texts(proposal + design, "^Non-?Goals")],
    )


def _requirements(delta: Path) -> list[Requirement]:
    capability = delta.parent.name if delta.stem.lower() == "spec" else delta.stem
    by_name: dict[str, Requirement] = {}
    for block in pages.read(delta):
        if heading := block.under(r"^Requirement: *(.+)"):
            name = heading[1]
            text = f"Remove: {name}" if block.under("^REMOVED") else name
            _extend(by_name.setdefault(name, Requirement(f"{capability}: {name}", text)), block)
        elif block.under("^RENAMED") and block.text.startswith("FROM"):
            by_name[block.text] = Requirement(f"{capability}: rename {len(by_name) + 1}", f"Rename {block.text}")
        elif block.under("^RENAMED") and block.text and by_name:  # the "TO" line
            latest = next(reversed(by_name.values()))
            latest.text += f" {block.text}"
    return list(by_name.values())


def _extend(requirement: Requirement, block: pages.Block) -> None:
    if not block.text:
        return
    if block.under("^Scenario"):
        requirement.accept.append(pages.without_bold(block.text))
    else:
        requirement.text += f": {pages.without_bold(block.text)}"


def _labelled_non_goals(design: list[pages.Block]) -> list[str]:
    """The list after a paragraph that says only "Non-Goals"."""
    for index, label in enumerate(design):
        if _NON_GOALS_LABEL.fullmatch(label.text):
            items = takewhile(lambda block: block.depth > 0, design[index + 1 :])
            return [item.text for item in items]
    return []


IMPORTER = Importer("an OpenSpec change (proposal.md)", load)
