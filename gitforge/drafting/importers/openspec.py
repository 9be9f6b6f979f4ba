"""An OpenSpec change: proposal.md, tasks.md, and the delta specs below specs/."""

import re
from itertools import takewhile
from pathlib import Path

from gitforge.drafting.importers import pages
from gitforge.drafting.importers.spec import Block, Importer, Requirement, Spec

_ARCHIVE_DATE = re.compile(r"^\d{4}-\d\d-\d\d-")
_NON_GOALS_LABEL = re.compile(r"\W*non-?goals\W*", re.IGNORECASE)
_WHY = "^(Why|为什么)"
_CHANGES = "^(What Changes|变更内容)"
_IMPACT = "^(Impact|影响)"
_NON_GOALS = "^(Non-?Goals|非目标)"
_REQUIREMENT = r"^(?:Requirement|需求|要件|요구사항|Requisito) ?[:：] *(.+)"
_SCENARIO = r"^(?:Scenario|场景|シナリオ|시나리오|Escenario|Cenário)"
_REMOVED = "^(REMOVED|移除需求|删除需求)"


def load(folder: Path) -> Spec | None:
    file = pages.find(folder, "proposal.md")
    if file is None:
        return None
    proposal = pages.read(file)
    design = pages.read_optional(folder, "design.md")
    taken: set[Block] = set()
    why = pages.take_section(proposal, _WHY, taken)
    changes = pages.take_section(proposal, _CHANGES, taken)
    impact = pages.take_section(proposal, _IMPACT, taken)
    requirements = []
    for delta in sorted((folder / "specs").rglob("*.md")):
        requirements += _requirements(delta, taken)
    if not requirements:
        requirements = [Requirement(f"change {number}", text) for number, text in enumerate(changes, 1)]
    tasks = [box.task for box in pages.checklist(pages.read_optional(folder, "tasks.md"), taken)]
    return Spec(
        title=_ARCHIVE_DATE.sub("", folder.name).replace("-", " "),
        requirements=requirements,
        tasks=pages.in_sequence(tasks),
        summary=[*why, *changes, *impact],
        non_goals=[*_labelled_non_goals(design, taken), *pages.take_section(proposal + design, _NON_GOALS, taken)],
        taken=taken,
    )


def _requirements(delta: Path, taken: set[Block]) -> list[Requirement]:
    capability = delta.parent.name if delta.stem.lower() == "spec" else delta.stem
    by_name: dict[str, Requirement] = {}
    for block in pages.read(delta):
        if heading := block.under(_REQUIREMENT):
            name = heading[1]
            text = f"Remove: {name}" if block.under(_REMOVED) else name
            _extend(by_name.setdefault(name, Requirement(f"{capability}: {name}", text)), block, taken)
        elif block.under("^RENAMED") and block.text.startswith("FROM"):
            by_name[block.text] = Requirement(f"{capability}: rename {len(by_name) + 1}", f"Rename {block.text}")
            taken.add(block)
        elif block.under("^RENAMED") and block.text and by_name:  # the "TO" line
            latest = next(reversed(by_name.values()))
            latest.text += f" {block.text}"
            taken.add(block)
    return list(by_name.values())


def _extend(requirement: Requirement, block: Block, taken: set[Block]) -> None:
    text = pages.without_bold(block.text)
    if block.is_heading and re.match(_SCENARIO, block.headings[-1], re.IGNORECASE):
        requirement.accept.append(block.headings[-1])
    elif text and block.under(_SCENARIO):
        requirement.accept.append(text)
    elif text:
        requirement.text += f": {text}"
    elif block.code or not re.match(_REQUIREMENT, block.headings[-1], re.IGNORECASE):
        return
    taken.add(block)


def _labelled_non_goals(design: list[Block], taken: set[Block]) -> list[str]:
    """The list after a paragraph that says only "Non-Goals"."""
    for index, label in enumerate(design):
        if _NON_GOALS_LABEL.fullmatch(label.text):
            in_list = takewhile(lambda block: block.depth > 0, design[index + 1 :])
            items = [block for block in in_list if block.text]
            taken.update([label, *items])
            return [item.text for item in items]
    return []


IMPORTER = Importer("an OpenSpec change (proposal.md)", load)
