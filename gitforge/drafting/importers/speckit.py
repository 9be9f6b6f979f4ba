"""A Spec Kit feature folder: spec.md and tasks.md."""

import re
from itertools import groupby
from pathlib import Path

from gitforge.drafting.importers import pages
from gitforge.drafting.importers.spec import Requirement, Spec, Task

LOOKS_FOR = "a Spec Kit feature folder (spec.md)"

_ID = r"(?:N?FR|SC)-\d+[a-z]?"


def _requirements(blocks: list[pages.Block]) -> list[Requirement]:
    found: dict[str, Requirement] = {}
    last = None
    for block in blocks:
        story = block.under(r"^User Story (\d+)\W*(.*?)(?: \(Priority.*)?$")
        if numbered := re.fullmatch(rf"(?i)(?:\[.\] )?({_ID})[^:]{{0,60}}?:? +(.+)", pages.plain(block.text)):
            source = numbered[1].upper() + "+" * (numbered[1].upper() in found)
            last = found[source] = Requirement(source, numbered[2])
        elif last and block.depth > 1:
            last.accept.append(block.text)
        elif block.under("^Edge Cases") and block.depth:
            found.setdefault("edge cases", Requirement("edge cases", "Handle the edge cases")).accept.append(
                pages.plain(block.text)
            )
        elif story:
            entry = found.setdefault(f"US{story[1]}", Requirement(f"US{story[1]}", story[2] or story[0]))
            if block.depth:
                entry.accept.append(pages.plain(block.text))
            elif block.text and not block.text.startswith("**"):
                entry.text += f": {block.text}"
        elif block.depth == 1 and block.under("Requirements$") and not block.under("Entities"):
            last = found[f"item {len(found) + 1}"] = Requirement(f"item {len(found) + 1}", pages.plain(block.text))
        else:
            last = None
    return list(found.values())


def _tasks(blocks: list[pages.Block]) -> list[Task]:
    """Tasks run in order, but for neighbours in one phase that are marked [P]."""
    listed = list(pages.checklist(blocks))
    for task, block in listed:
        phase = block.under(r"\b(?:User Story |US)(\d+)")
        stories = [f"US{number}" for number in re.findall(r"\[US(\d+)\]", task.title) or ([phase[1]] if phase else [])]
        task.covers += stories + re.findall(_ID, " ".join([task.title, *task.details]))
    previous: list[Task] = []
    for _, group in groupby(listed, lambda pair: pair[1].headings if "[P]" in pair[0].title else pair[0].source):
        wave = [task for task, _ in group]
        for task in wave:
            stated = " ".join(re.findall(r"(?i)depends on:? ([^)]*)", task.title))
            task.needs += [*(before.source for before in previous), *re.findall(r"T\d+", stated)]
            task.title = re.sub(r"\[(?:P|US\d+)\] *", "", task.title) or task.title
        previous = wave
    return [task for task, _ in listed]


def load(path: Path) -> Spec | None:
    if (file := pages.find(path, "spec.md")) is None:
        return None
    blocks = pages.read(file)
    return Spec(
        re.sub(r"(?i)^Feature Specification: *", "", pages.title(blocks)),
        _requirements(blocks),
        _tasks(pages.read(pages.find(path, "tasks.md"))),
        summary=pages.texts(pages.read(pages.find(path, "plan.md")), "^Summary"),
        non_goals=pages.texts(blocks, "^(Out of Scope|Non-?Goals)"),
        unmapped=[f"still open in the spec: {b.text}" for b in blocks if "NEEDS CLARIFICATION:" in b.text],
    )
