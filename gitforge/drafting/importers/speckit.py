"""A Spec Kit feature folder: spec.md and tasks.md."""

import re
from itertools import groupby
from pathlib import Path

from gitforge.drafting.importers import pages
from gitforge.drafting.importers.spec import Block, Importer, Requirement, Spec, Task

# A functional or non-functional requirement, or a success criterion. The last three are Spanish and Portuguese.
_ID = r"(?<![A-Za-z])(?:N?FR|SC|RN?F|CE)-\d+(?:\.\d+)*[a-z]?"
_NUMBERED = re.compile(rf"(?:\[.\] )?(?P<id>{_ID})\b[:：.]? *(?P<text>\S.*)", re.IGNORECASE)
# In another language, a story is told by its number and its priority: "用户故事 1 - 登录 (优先级: P1)".
_STORY_HEADING = (
    r"^(?:User Story |(?=.*[(（].*P\d)\D{1,30}?)(?P<number>\d+)\W*(?P<title>.*?)(?: ?[(（][^(（]*P\d.*| \(Priority.*)?$"
)
_PHASE_HEADING = r"(?:\bUser Story |\bUS|用户故事 ?|ユーザーストーリー ?)(?P<story>\d+)"
_NON_GOALS = (
    "^(Out of Scope|Non-?Goals|范围外|非目标|対象外|スコープ外|범위 외"
    "|Fuera de alcance|Fora d[oe] escopo|Hors périmètre)"
)
_EDGE_CASES = "^(Edge Cases|边界情况|边缘情况|エッジケース|엣지 케이스|Casos (límite|extremos|de borda)|Cas limites)"
_TITLE_LABEL = re.compile(r"^Feature Specification: *", re.IGNORECASE)
_STORY_MARK = re.compile(r"\[US(\d+)\]")
_ANY_MARK = re.compile(r"\[(?:P|US\d+)\] *")
_DEPENDS_ON = re.compile(r"depends on:? ([^)]*)", re.IGNORECASE)


def load(folder: Path) -> Spec | None:
    file = pages.find(folder, "spec.md")
    if file is None:
        return None
    blocks = pages.read(file)
    open_questions = [block.text for block in blocks if "NEEDS CLARIFICATION:" in block.text]
    taken: set[Block] = set()
    return Spec(
        title=_TITLE_LABEL.sub("", pages.title(blocks)),
        requirements=_requirements(blocks, taken),
        tasks=_tasks(pages.checklist(pages.read_optional(folder, "tasks.md"), taken)),
        summary=pages.take_section(pages.read_optional(folder, "plan.md"), "^Summary", taken),
        non_goals=pages.take_section(blocks, _NON_GOALS, taken),
        taken=taken,
        unmapped=[f"still open in the spec: {text}" for text in open_questions],
    )


def _requirements(blocks: list[Block], taken: set[Block]) -> list[Requirement]:
    by_source: dict[str, Requirement] = {}
    listed = None  # the requirement that deeper items belong to
    for block in blocks:
        text = pages.without_bold(block.text)
        if block.code:
            continue
        if block.depth <= 1:
            listed = None
        if numbered := _NUMBERED.fullmatch(text):
            source = numbered["id"].upper()
            while source in by_source:
                source += "+"
            listed = by_source[source] = Requirement(source, numbered["text"])
        elif listed:
            listed.accept.append(block.text)
        elif block.depth and block.under(_EDGE_CASES):
            edge_cases = by_source.setdefault("edge cases", Requirement("edge cases", "Handle the edge cases"))
            edge_cases.accept.append(text)
        elif heading := block.under(_STORY_HEADING):
            source = f"US{heading['number']}"
            story = by_source.setdefault(source, Requirement(source, heading["title"] or heading[0]))
            if block.depth:
                story.accept.append(text)
            elif text and not pages.BOLD_LABEL.match(block.text):  # a remark, such as "**Why this priority**: …"
                story.text += f": {text}"
            else:
                continue
        elif block.depth == 1 and block.under("Requirements$") and not block.under("Entities"):
            source = f"item {len(by_source) + 1}"
            listed = by_source[source] = Requirement(source, text)
        else:
            continue
        taken.add(block)
    return list(by_source.values())


def _tasks(boxes: list[pages.Box]) -> list[Task]:
    previous_wave: list[Task] = []
    for wave in _waves(boxes):
        for box in wave:
            task = box.task
            task.covers = _covered(box)
            task.needs = [before.source for before in previous_wave] + _stated_needs(task)
            task.title = _ANY_MARK.sub("", task.title) or task.title
        previous_wave = [box.task for box in wave]
    return [box.task for box in boxes]


def _waves(boxes: list[pages.Box]) -> list[list[pages.Box]]:
    """Tasks run in order, but for neighbours in one phase that are marked [P]."""

    def wave_of(box: pages.Box) -> tuple[str, ...] | str:
        return box.block.headings if "[P]" in box.task.title else box.task.source

    return [list(wave) for _, wave in groupby(boxes, wave_of)]


def _covered(box: pages.Box) -> list[str]:
    """The stories that a task is marked with, or else that of its phase, and the requirements that it names."""
    stories = _STORY_MARK.findall(box.task.title)
    phase = box.block.under(_PHASE_HEADING)
    if phase and not stories:
        stories = [phase["story"]]
    named = re.findall(_ID, " ".join([box.task.title, *box.task.details]))
    return [f"US{number}" for number in stories] + named


def _stated_needs(task: Task) -> list[str]:
    return re.findall(r"T\d+", " ".join(_DEPENDS_ON.findall(task.title)))


IMPORTER = Importer("a Spec Kit feature folder (spec.md)", load)
