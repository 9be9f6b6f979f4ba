"""Reads other tools' Markdown: paragraphs and list items under their headings, and checklists."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from gitforge import markdown
from gitforge.drafting.importers.spec import MAX_SPEC_BYTES, Task
from gitforge.files import read_file
from gitforge.text import as_seen, one_line

_BOX = re.compile(r"\[[ xX~/!?-]?\]\\?\*? *(\S.*)")
_NUMBER = re.compile(r"\**((?:[A-Z]{1,2}-?)?\d+(?:\.\d+)*[a-z]?)\**[.:)]?\**[.:]? +(.+)")


class Block(NamedTuple):
    headings: tuple[str, ...]
    text: str
    depth: int  # 0 for a paragraph, 1 for a list item, 2 for one inside it, and so on

    def under(self, pattern: str) -> re.Match[str] | None:
        """The innermost heading above it that matches."""
        return next(filter(None, (re.search(pattern, h, re.IGNORECASE) for h in reversed(self.headings))), None)


def find(folder: Path, name: str) -> Path | None:
    """A file of a folder, whatever its letter case."""
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return next((file for file in files if file.name.lower() == name and file.is_file()), None)


def read(file: Path | None) -> list[Block]:
    """A missing file reads as empty. A heading is a block with no text."""
    text = markdown.without_comments(as_seen(read_file(file, MAX_SPEC_BYTES))) if file else ""
    tokens, found = markdown.blocks(text), []
    headings: dict[str, str] = {}
    depth = 0
    for before, token in zip([None, *tokens], tokens, strict=False):
        depth += {"list_item_open": 1, "list_item_close": -1}.get(token.type, 0)
        if token.type == "inline" and before and before.type == "heading_open":
            headings = {tag: h for tag, h in headings.items() if tag < before.tag} | {
                before.tag: one_line(token.content)
            }
            found.append(Block(tuple(headings.values()), "", 0))
        elif token.type == "inline":
            found.append(Block(tuple(headings.values()), one_line(token.content), depth))
        elif token.type == "code_block":  # a checklist that was indented too far is still a checklist
            rows = re.findall(r"(?m)^\s*[-*+] (\[.?\].*)", token.content)
            found += [Block(tuple(headings.values()), one_line(row), depth + 1) for row in rows]
    return found


def texts(blocks: list[Block], heading: str) -> list[str]:
    return [block.text for block in blocks if block.text and block.under(heading)]


def title(blocks: list[Block]) -> str:
    return blocks[0].headings[0] if blocks and blocks[0].headings else ""


def plain(text: str) -> str:
    return text.replace("**", "")


def checklist(blocks: list[Block]) -> Iterator[tuple[Task, Block]]:
    """Each box, ticked or not, with the items below it as its details. A tick is no evidence, and is dropped."""
    task, depth, seen = None, 0, set[str]()
    for block in blocks:
        if block.depth and (box := _BOX.fullmatch(block.text)):
            numbered = _NUMBER.fullmatch(box[1])
            source, text = numbered.groups() if numbered else (f"task {len(seen) + 1}", box[1])
            source = f"{source} (again, {len(seen) + 1})" if source in seen else source
            seen.add(source)
            task, depth = Task(source, text), block.depth
            yield task, block
        elif task and block.depth > depth:
            task.details.append(block.text)
        else:
            task = None


def in_sequence(tasks: list[Task]) -> list[Task]:
    """A numbered checklist is done in order, and a task with sub-tasks is done after them."""

    def is_part(part: Task, whole: Task) -> bool:
        return part.source.startswith(f"{whole.source}.")

    ordered, open_ = list[Task](), list[Task]()
    for task in tasks:
        while open_ and not is_part(task, open_[-1]):
            ordered.append(open_.pop())
        open_.append(task)
    ordered += reversed(open_)
    for before, task in pairwise(ordered):
        task.needs.append(before.source)
    return ordered
