"""The units of issues.md, as later steps read them and as amendments and merges change them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from gitforge import markdown
from gitforge.markdown import Document, Item, item, span_list
from gitforge.model import names, unit_rules
from gitforge.steps import checks
from gitforge.steps.step import without_keys


class Unit(NamedTuple):
    """The plan's keys, in the plan's order. What an item leaves out is empty."""

    id: str
    title: str
    covers: list[str]
    needs: list[str]
    paths: list[str]
    proof: list[str]
    manual: str
    behaviour: str


def read(entry: Item) -> Unit:
    return Unit(
        id=entry.id,
        title=entry.text,
        covers=entry.ids("covers"),
        needs=entry.ids("needs"),
        paths=entry.spans("paths"),
        proof=entry.spans("proof"),
        manual=entry.value("manual"),
        behaviour=checks.word(entry, "behaviour"),
    )


def units(document: Document) -> list[Unit]:
    return [read(entry) for entry in document.items("Units")]


def with_proofs(text: str, proofs: Mapping[str, Sequence[str]]) -> str:
    """The file, with these commands for the units of these ids."""
    section = markdown.read(text, names.ISSUES).section("Units")
    entries = (_with_proof(entry, proofs[entry.id]) if entry.id in proofs else entry for entry in section.items)
    return markdown.with_section(text, replace(section, items=tuple(entries)))


def _with_proof(entry: Item, commands: Sequence[str]) -> Item:
    outdated = ("proof", "manual", "behaviour") if read(entry).behaviour == "docs" else ("proof", "manual")
    (bare,) = without_keys([entry], *outdated)
    return replace(bare, fields=(*bare.fields, ("proof", span_list(commands))))


def merge(old: str, edited: str, new: str) -> str | None:
    """Someone's own units stand when requirements come, go or are reworded. A new path or proof is theirs to place."""
    was, own, now = (markdown.read(text, names.ISSUES) for text in (old, edited, new))
    gone = unit_rules.covered(units(was)) - unit_rules.covered(units(now))
    added = unit_rules.covered(units(now)) - unit_rules.covered([*units(was), *units(own)])
    known = {value for unit in (*units(was), *units(own)) for value in (*unit.paths, *unit.proof, unit.behaviour)}
    old_ground = [unit for unit in units(now) if not added.issuperset(unit.covers)]
    if not all(known.issuperset([*unit.paths, *unit.proof, unit.behaviour]) for unit in old_ground):
        return None
    kept = [
        entry for entry in own.items("Units") if not entry.ids("covers") or not gone.issuperset(entry.ids("covers"))
    ]
    gone |= {entry.id for entry in own.items("Units") if entry not in kept}
    entries = [_less(entry, gone) for entry in kept]
    for entry in now.items("Units"):
        if covers := [name for name in entry.ids("covers") if name in added]:
            (bare,) = without_keys([entry], "covers", "needs")
            name = checks.free_id("U", [*own.items("Units"), *entries])
            entries.append(replace(bare, id=name, fields=(("covers", ", ".join(covers)), *bare.fields)))
    return markdown.with_section(edited, replace(own.section("Units"), items=tuple(entries))) if entries else None


def _less(entry: Item, gone: set[str]) -> Item:
    """Without its links to these requirements and units."""
    fields = dict(entry.fields)
    for key in fields.keys() & {"covers", "needs"}:
        fields[key] = ", ".join(name for name in entry.ids(key) if name not in gone)
    return item(entry.id, entry.text, **fields)
