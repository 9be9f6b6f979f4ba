"""An OpenSpec change: proposal.md, tasks.md, and the delta specs below specs/."""

import re
from collections.abc import Iterator
from pathlib import Path

from gitforge.drafting.importers import pages
from gitforge.drafting.importers.spec import Requirement, Spec

LOOKS_FOR = "an OpenSpec change (proposal.md)"


def _requirements(file: Path) -> Iterator[Requirement]:
    capability = file.parent.name if file.stem.lower() == "spec" else file.stem
    found: dict[str, Requirement] = {}
    for block in pages.read(file):
        if heading := block.under(r"^Requirement: *(.+)"):
            removal = "Remove: " * bool(block.under("^REMOVED"))
            entry = found.setdefault(heading[1], Requirement(f"{capability}: {heading[1]}", removal + heading[1]))
            if block.text and block.under("^Scenario"):
                entry.accept.append(pages.plain(block.text))
            elif block.text:
                entry.text += f": {pages.plain(block.text)}"
        elif block.under("^RENAMED") and block.text.startswith("FROM"):
            found[block.text] = Requirement(f"{capability}: rename {len(found) + 1}", f"Rename {block.text}")
        elif block.under("^RENAMED") and block.text and found:
            found[next(reversed(found))].text += f" {block.text}"
    yield from found.values()


def load(path: Path) -> Spec | None:
    if (file := pages.find(path, "proposal.md")) is None:
        return None
    proposal, design = pages.read(file), pages.read(pages.find(path, "design.md"))
    requirements = [found for delta in sorted((path / "specs").rglob("*.md")) for found in _requirements(delta)]
    changes = pages.texts(proposal, "^What Changes")
    labels = [at for at, block in enumerate(design) if re.fullmatch(r"(?i)\W*non-?goals\W*", block.text)]
    after = design[labels[0] + 1 :] if labels else []
    listed = after[: next((at for at, block in enumerate(after) if not block.depth), len(after))]
    return Spec(
        re.sub(r"^\d{4}-\d\d-\d\d-", "", path.name).replace("-", " "),
        requirements or [Requirement(f"change {number}", text) for number, text in enumerate(changes, 1)],
        pages.in_sequence([task for task, _ in pages.checklist(pages.read(pages.find(path, "tasks.md")))]),
        summary=[*pages.texts(proposal, "^Why"), *changes, *pages.texts(proposal, "^Impact")],
        non_goals=[*(block.text for block in listed), *pages.texts(proposal + design, "^Non-?Goals")],
    )
