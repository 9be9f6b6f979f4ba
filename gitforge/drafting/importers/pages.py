"""Reads other tools' Markdown: paragraphs and list items under their headings, and checklists."""

import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from gitforge import markdown
from gitforge.drafting.importers.spec import MAX_SPEC_BYTES, Block, Task
from gitforge.files import read_file
from gitforge.text import as_seen, one_line

_BOX = re.compile(
    r"""
    \[ [ xX~/!?-]? \]   # ticked in any way, or not
    \\?\*?              # Kiro's mark of an optional task
    [ ]* (?P<text>\S.*)
    """,
    re.VERBOSE,
)
_NUMBERED = re.compile(
    r"""
    \**                                                       # it may be bold
    (?P<number> (?:[A-Z]{1,2}-?)? \d+ (?:\.\d+)* [a-z]? )     # 1, 2.3a, T001 or AB-4
    \** [.:)]? \** [.:]?
    [ ]+ (?P<title>.+)
    """,
    re.VERBOSE,
)
_TASK_HEADING = re.compile(r"(?i)(task |T-?)\d")
_BOX_IN_CODE = re.compile(r"^\s*[-*+] (\[.?\].*)", re.MULTILINE)
BOLD_LABEL = re.compile(r"\*\*(?P<label>[^*]+)(?:[:：]\*\*|\*\* ?[:：]) *")  # such as "**User Story:**"

Headings = tuple[str, ...]


class Box(NamedTuple):
    """An entry of a checklist."""

    task: Task
    block: Block


def find(folder: Path, name: str) -> Path | None:
    """A file of a folder, whatever its letter case."""
    if not folder.is_dir():
        return None
    return next((file for file in sorted(folder.iterdir()) if file.name.lower() == name and file.is_file()), None)


def read_optional(folder: Path, name: str) -> list[Block]:
    """A missing file reads as empty."""
    file = find(folder, name)
    return read(file) if file else []


def read(file: Path) -> list[Block]:
    tokens = markdown.blocks(markdown.without_comments(_source(file)))
    blocks: list[Block] = []
    headings: dict[str, str] = {}  # by tag, from h1 to h6
    depth = 0

    def add(written: str = "", depth: int = 0, code: str = "") -> None:
        blocks.append(Block(file, len(blocks), tuple(headings.values()), written, depth, code))

    for index, token in enumerate(tokens):
        if token.type == "list_item_open":
            depth += 1
        elif token.type == "list_item_close":
            depth -= 1
        elif token.type == "inline" and tokens[index - 1].type == "heading_open":
            own_tag = tokens[index - 1].tag
            headings = {tag: text for tag, text in headings.items() if tag < own_tag}
            headings[own_tag] = one_line(token.content)
            add()
        elif token.type == "inline" and token.content:
            add(token.content, depth)
        elif token.type in ("fence", "code_block"):
            code = token.content
            if token.type == "code_block":
                # A checklist that was indented too far is still a checklist.
                for row in _BOX_IN_CODE.findall(code):
                    add(row, depth + 1)
                code = _BOX_IN_CODE.sub("", code)
            if code.strip():
                add(depth=depth, code=code)
    return blocks


def has_comments(file: Path) -> bool:
    source = _source(file)
    return markdown.without_comments(source) != source


def _source(file: Path) -> str:
    return as_seen(read_file(file, MAX_SPEC_BYTES))


def take_section(blocks: list[Block], heading: str, taken: set[Block]) -> list[str]:
    """The texts under each heading that matches."""
    texts = []
    for block in blocks:
        if block.text and block.under(heading):
            texts.append(block.text)
            taken.add(block)
        elif block.is_heading and re.fullmatch(heading, block.headings[-1], re.IGNORECASE):
            taken.add(block)
    return texts


def title(blocks: list[Block]) -> str:
    return blocks[0].headings[0] if blocks and blocks[0].headings else ""


def without_bold(text: str) -> str:
    return text.replace("**", "")


def checklist(blocks: list[Block], taken: set[Block]) -> list[Box]:
    """Each box, ticked or not, with the items below it as its details. A tick is no evidence, and is dropped.

    The tasks are the numbered headings instead, if the boxes are only their criteria. In a page with no box, they
    are the headings that are numbered as tasks, or else the outermost items.
    """
    boxed = [block for block in blocks if _box_text(block)]
    task_headings = _described_headings(blocks, boxed) if boxed else _labelled_headings(blocks)
    boxes = []
    sources: set[str] = set()
    current = None
    for block in (each for each in blocks if not each.code):
        if text := _task_text(block, bool(boxed), task_headings):
            current = Box(_task(text, sources), block)
            sources.add(current.task.source)
            boxes.append(current)
        elif current and block.text and (task_headings or block.depth > current.block.depth):
            current.task.details.append(_box_text(block) or block.text)
        else:
            current = None
        if current:
            taken.add(block)
    return boxes


def _box_text(block: Block) -> str:
    """Empty unless it is an item with a box."""
    boxed = _BOX.fullmatch(block.text) if block.depth else None
    return boxed["text"] if boxed else ""


def _labelled_headings(blocks: list[Block]) -> set[Headings]:
    return {block.headings for block in blocks if block.is_heading and _TASK_HEADING.match(block.headings[-1])}


def _described_headings(blocks: list[Block], boxed: list[Block]) -> set[Headings]:
    """The numbered headings, if every box has no number and follows a description under one of them."""
    if any(_NUMBERED.fullmatch(_box_text(block)) for block in boxed):
        return set()
    described = set()
    for heading, first in pairwise(blocks):
        is_numbered = heading.is_heading and _NUMBERED.fullmatch(_without_task_label(heading.headings[-1]))
        if is_numbered and first.text and not first.depth:
            described.add(heading.headings)
    return described if all(block.headings in described for block in boxed) else set()


def _without_task_label(heading: str) -> str:
    return re.sub(r"(?i)^task ", "", heading)


def _task_text(block: Block, has_boxes: bool, task_headings: set[Headings]) -> str:
    """Empty unless a task starts here."""
    if task_headings:
        starts_task = block.is_heading and block.headings in task_headings
        return _without_task_label(block.headings[-1]) if starts_task else ""
    if has_boxes:
        return _box_text(block)
    return block.text if block.depth == 1 else ""


def _task(text: str, sources: set[str]) -> Task:
    """A task under its own number or, failing that, its position."""
    position = len(sources) + 1
    numbered = _NUMBERED.fullmatch(text)
    task = Task(numbered["number"], numbered["title"]) if numbered else Task(f"task {position}", text)
    if task.source in sources:
        task.source += f" (again, {position})"
    return task


def in_sequence(tasks: list[Task]) -> list[Task]:
    """A numbered checklist is done in order, and a task with sub-tasks is done after them."""
    ordered: list[Task] = []
    unfinished: list[Task] = []  # each is a sub-task of the one before it
    for task in tasks:
        while unfinished and not task.source.startswith(f"{unfinished[-1].source}."):
            ordered.append(unfinished.pop())
        unfinished.append(task)
    ordered += reversed(unfinished)
    for before, task in pairwise(ordered):
        task.needs.append(before.source)
    return ordered
