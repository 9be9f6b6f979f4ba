"""What a spec's pages say beyond its requirements and tasks. It is carried as text, and named."""

import os
import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from gitforge import markdown
from gitforge.drafting.importers import pages
from gitforge.drafting.importers.spec import Spec
from gitforge.text import MIB, count, one_line, some

TITLE = "Carried"
MOST_PAGES = 200
MOST_CHARACTERS = MIB

_LETTERS_COMPARED = 40


class Leftover(NamedTuple):
    file: str
    blocks: list[pages.Block]


def of(spec: Spec) -> list[Leftover]:
    taken = _letters(" ".join(_texts(spec)))
    folder = os.path.commonpath([file.parent for file in spec.pages]) if spec.pages else ""
    leftovers = []
    for file in spec.pages[:MOST_PAGES]:
        blocks = [block for block in pages.read(file) if block.code or _ending(block.text) not in taken]
        if blocks:
            leftovers.append(Leftover(os.path.relpath(file, folder), blocks))
    if spec.pages[MOST_PAGES:]:
        spec.unmapped.append(f"only the first {MOST_PAGES} of its {count(len(spec.pages), 'page')} are read")
    return leftovers


def _texts(spec: Spec) -> list[str]:
    texts = [*spec.summary, *spec.non_goals, *spec.unmapped]
    for requirement in spec.requirements:
        texts += [requirement.text, *requirement.accept]
    for task in spec.tasks:
        texts += [*task.as_written, task.title, *task.details]
    return texts


def _ending(text: str) -> str:
    """What an importer takes off a block, such as a number or a bold label, is at its start."""
    return _letters(re.sub(r"^\*\*[^*]+\*\*|^[\d.]+ ", "", text))[-_LETTERS_COMPARED:]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def named(leftovers: Sequence[Leftover]) -> list[str]:
    notes = []
    for file, blocks in leftovers:
        headings = dict.fromkeys(one_line(block.headings[:2][-1], 40) for block in blocks if block.headings)
        notes.append(f"{file} is carried as text" + (f": {some(headings, 4)}" if headings else ""))
    return notes


def as_section(leftovers: Sequence[Leftover]) -> markdown.Section:
    """Quoted, so that none of it is read as ours."""
    parts = []
    for file, blocks in leftovers:
        for headings, under_them in groupby(blocks, lambda block: block.headings):
            parts.append(f"**{' > '.join([file, *headings[1:]])}**")
            parts += [_as_markdown(block) for block in under_them]
    text = "\n\n".join(parts)
    if len(text) > MOST_CHARACTERS:
        text = f"{text[:MOST_CHARACTERS]}\n\nThe rest is too long to be carried. Read it in the spec."
    return markdown.Section(TITLE, prose=markdown.quoted(text) if text else "")


def _as_markdown(block: pages.Block) -> str:
    if block.code:
        return markdown.fenced(block.code)
    return f"{'  ' * (block.depth - 1)}- {block.text}" if block.depth else block.text
