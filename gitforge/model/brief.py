"""The parts of GOAL.md that repeat the contract and the plan, and how they are kept in step with those."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from gitforge import markdown
from gitforge.markdown import Item, Section, item, span_list
from gitforge.model import names
from gitforge.model.seal import Trio

Table = Mapping[str, Any]

REQUIREMENTS = "Requirements"
BOUNDS = "Bounds"
UNITS = "Units"

# The sentence is part of the format, since it is what tells a drafted goal from anyone's.
_BOUNDS_SENTENCE = re.compile(r"(?m)^Change only `.* If the work needs more, stop and ask\.")
_UNIT_KEYS = ("covers", "needs", "paths", "proof", "manual", "behaviour")
_IN_CODE_SPANS = ("paths", "proof")


def bounds_sentence(limits: Mapping[str, Sequence[str]]) -> str:
    sentence = f"Change only {span_list(limits['allow'])}."
    if limits.get("create"):
        sentence += f" You may add new files as {span_list(limits['create'])}."
    if limits.get("deny"):
        sentence += f" Never change {span_list(limits['deny'])}."
    return f"{sentence} If the work needs more, stop and ask."


def in_step(trio: Trio) -> Trio:
    """Refuses a contract or a plan that is not valid."""
    from gitforge.model import contract  # it is slow to load, and a draft that nobody edits does without

    contract.load(trio._replace(goal=trio.goal or names.GOAL))
    return trio._replace(goal=following(trio.goal, trio.contract.data(), trio.plan.data()))


def following(goal: str, contract: Table, plan: Table) -> str:
    """A drafted goal, made to say what these say. Any other byte, and any other goal, stays as it is."""
    if not _BOUNDS_SENTENCE.search(goal):
        return goal
    goal = _BOUNDS_SENTENCE.sub(lambda _: bounds_sentence(contract["bounds"]), goal, count=1)
    written = markdown.read(markdown.less_an_open_fence(goal), names.GOAL)
    requirements = _requirements(written.items(REQUIREMENTS), contract["requirements"])
    goal = _with_items(goal, written.section(REQUIREMENTS), requirements)
    return _with_items(goal, written.section(UNITS), units(written.items(UNITS), plan["units"]))


def _requirements(written: Iterable[Item], tables: Iterable[Table]) -> tuple[Item, ...]:
    """An acceptance was written for its requirement's old words, and is kept all the same."""
    by_id = {entry.id: entry for entry in written}
    items = (item(table["id"], table["text"]) for table in tables)
    return tuple(replace(by_id.get(entry.id.upper(), entry), text=entry.text) for entry in items)


def units(written: Iterable[Item], tables: Sequence[Table]) -> tuple[Item, ...]:
    """The paths of a lone unit would only repeat the bounds."""
    by_id = {entry.id: entry for entry in written}
    items = []
    for table in tables:
        old = by_id.get(table["id"].upper(), Item(table["id"], ""))
        keys = [key for key in _UNIT_KEYS if key != "paths" or len(tables) > 1]
        new = item(old.id, table["title"], **{key: _in_words(key, table.get(key)) for key in keys})
        others = tuple((key, value) for key, value in old.fields if key not in _UNIT_KEYS)
        items.append(replace(new, fields=new.fields + others))
    return tuple(items)


def _in_words(key: str, value: str | Sequence[str] | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return span_list(value) if key in _IN_CODE_SPANS else ", ".join(value)


def _with_items(goal: str, section: Section, items: tuple[Item, ...]) -> str:
    """A section that a person has taken out stays out."""
    if not section.items or items == section.items:
        return goal
    return markdown.with_section(goal, replace(section, items=items))
