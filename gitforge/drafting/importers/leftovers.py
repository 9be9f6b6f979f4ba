"""What a spec's pages say beyond its requirements and tasks. It is carried as text, and named."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from gitforge import markdown
from gitforge.drafting.importers import pages
from gitforge.drafting.importers.spec import Block, Spec
from gitforge.text import MIB, count, one_line, some

TITLE = "Carried"
MOST_PAGES = 200
MOST_CHARACTERS = MIB


class Leftover(NamedTuple):
    file: str
    blocks: list[Block]
    is_whole: bool  # nothing of the file is mapped


def of(spec: Spec) -> list[Leftover]:
    leftovers = []
    for file in _pages(spec)[:MOST_PAGES]:
        blocks = pages.read(file)
        left = [block for block in blocks if block not in spec.taken]
        if left:
            leftovers.append(Leftover(_name(file, spec), left, is_whole=left == blocks))
    if spec.unpaged:
        leftovers.append(Leftover(spec.unpaged[0].file.name, spec.unpaged, is_whole=False))
    return leftovers


def unread(spec: Spec) -> list[str]:
    """Notes on what is neither mapped nor carried."""
    notes = []
    all_pages = _pages(spec)
    if all_pages[MOST_PAGES:]:
        notes.append(f"only the first {MOST_PAGES} of its {count(len(all_pages), 'page')} are read")
    if commented := [_name(file, spec) for file in all_pages[:MOST_PAGES] if pages.has_comments(file)]:
        notes.append(f"HTML comments are left out: {some(commented)}")
    names = [_name(file, spec) for file in spec.files if not _is_page(file)]
    if others := [name for name in names if not name.startswith(".")]:
        notes.append(f"what is not Markdown is left where it is: {some(others)}")
    return notes


def _pages(spec: Spec) -> list[Path]:
    return [file for file in spec.files if _is_page(file)]


def _is_page(file: Path) -> bool:
    return file.suffix.lower() == ".md"


def _name(file: Path, spec: Spec) -> str:
    return file.relative_to(spec.folder).as_posix()


def named(leftovers: Sequence[Leftover]) -> list[str]:
    notes = []
    for file, blocks, is_whole in leftovers:
        with_text = [block for block in blocks if not block.is_heading] or blocks
        headings = dict.fromkeys(one_line(block.headings[:2][-1], 40) for block in with_text if block.headings)
        what = file if is_whole else f"the rest of {file}"
        notes.append(f"{what} is carried as text" + (f": {some(headings, 4)}" if headings else ""))
    return notes


def as_section(leftovers: Sequence[Leftover]) -> markdown.Section:
    """Quoted, so that none of it is read as ours."""
    parts = []
    for file, blocks, _is_whole in leftovers:
        for headings, under_them in groupby(blocks, lambda block: block.headings):
            parts.append(f"**{' > '.join([file, *headings])}**")
            parts += [_as_markdown(block) for block in under_them if not block.is_heading]
    text = "\n\n".join(parts)
    if len(text) > MOST_CHARACTERS:
        text = f"{text[:MOST_CHARACTERS]}\n\nThe rest is too long to be carried. Read it in the spec."
    return markdown.Section(TITLE, prose=markdown.quoted(text) if text else "")


def _as_markdown(block: Block) -> str:
    if block.code:
        return markdown.fenced(block.code)
    return f"{'  ' * (block.depth - 1)}- {block.text}" if block.depth else block.written
