"""Maps a spec onto our own ids, as the document that a scope stores. What does not fit is listed, never dropped."""

import graphlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from gitforge import markdown
from gitforge.drafting.importers import task_paths
from gitforge.drafting.importers.spec import Requirement, Spec, Task
from gitforge.markdown import Document, Item, Section
from gitforge.model import bounds
from gitforge.model.paths import Paths
from gitforge.text import one_line

_IS_MANUAL = re.compile(
    r"(?i)^\W*(manual(ly)?|by hand)\b|[\[(]manual[\])]|\bmanual (test|qa|verif|check|review|smoke|valid)"
    r"|\b(test|verify|check|confirm|validate)\b.* (manually|by hand|visually)\b|手动|手動"
    r"|수동|\b(pruebas?|testes?|verificación|validación) manua|\b(probar|testar|verificar|validar)\b.* manualmente"
)


@dataclass
class _Unit:
    """A task, and its links in our own ids. The passes of `document` fill them in, and return what did not fit."""

    task: Task
    needs: list[str] = field(default_factory=list)
    covers: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)


def document(spec: Spec, existing: Paths, checklist: str = "", carried: Sequence[Section] = ()) -> Document:
    """`checklist` is the path of the spec's own list of tasks, if the repository has it."""
    requirement_ids = {entry.source: f"R{number}" for number, entry in enumerate(spec.requirements, 1)}
    units = {f"U{number}": _Unit(task) for number, task in enumerate(spec.tasks, 1)}
    unmapped = list(spec.unmapped)
    unmapped += _link_needs(units)
    unmapped += _break_cycles(units)
    unmapped += _link_covers(units, requirement_ids)
    unmapped += _find_paths(units, existing)
    unmapped += _uncovered(units, requirement_ids)

    requirements = tuple(_requirement_item(requirement_ids[entry.source], entry) for entry in spec.requirements)
    tasks = tuple(_task_item(unit_id, unit) for unit_id, unit in units.items())
    notes = tuple(markdown.item(f"M{number}", one_line(text)) for number, text in enumerate(dict.fromkeys(unmapped), 1))
    ticked = (markdown.item("K1", markdown.span(bounds.escape(checklist))),) if checklist else ()
    return markdown.document(
        spec.title,
        Section("Requirements", requirements),
        Section("Tasks", tasks),
        Section("Checklist", ticked),
        Section("Not mapped", notes),
        *carried,
    )


def _link_needs(units: dict[str, _Unit]) -> list[str]:
    unit_ids: dict[str, str] = {}
    for unit_id, unit in units.items():
        unit_ids.setdefault(unit.task.source, unit_id)
    unmapped = []
    for unit in units.values():
        unit.needs = _our_ids(unit.task.needs, unit_ids)
        unmapped += [_lacking(unit.task, "task", source) for source in unit.task.needs if source not in unit_ids]
    return unmapped


def _break_cycles(units: dict[str, _Unit]) -> list[str]:
    unmapped: list[str] = []
    while True:
        try:
            graphlib.TopologicalSorter({unit_id: unit.needs for unit_id, unit in units.items()}).prepare()
            return unmapped
        except graphlib.CycleError as error:
            needed, needing = error.args[1][:2]
            units[needing].needs.remove(needed)
            unmapped.append(f"{units[needing].task.source} needs {units[needed].task.source}, which closes a cycle")


def _link_covers(units: dict[str, _Unit], requirement_ids: dict[str, str]) -> list[str]:
    unmapped = []
    for unit in units.values():
        unit.covers = _our_ids(unit.task.covers, requirement_ids)
        unknown = [source for source in unit.task.covers if source not in requirement_ids]
        unmapped += [_lacking(unit.task, "requirement", source) for source in unknown]
    return unmapped


def _find_paths(units: dict[str, _Unit], existing: Paths) -> list[str]:
    planned = task_paths.with_planned([unit.task for unit in units.values()], existing)
    unmapped = []
    for unit in units.values():
        named = task_paths.named_by(unit.task, existing, planned)
        unit.paths = named.patterns
        unmapped += named.unmapped
    return unmapped


def _uncovered(units: dict[str, _Unit], requirement_ids: dict[str, str]) -> list[str]:
    covered = {requirement_id for unit in units.values() for requirement_id in unit.covers}
    rest = [requirement_id for requirement_id in requirement_ids.values() if requirement_id not in covered]
    if units and rest:
        return [f"no task says that it covers {', '.join(rest)}; a last unit does"]
    return []


def _our_ids(sources: list[str], ids: dict[str, str]) -> list[str]:
    return list(dict.fromkeys(ids[source] for source in sources if source in ids))


def _lacking(task: Task, noun: str, source: str) -> str:
    return f"{task.source} refers to the {noun} {source}, which the spec lacks"


def _requirement_item(requirement_id: str, requirement: Requirement) -> Item:
    accept = one_line("; ".join(requirement.accept))
    return markdown.item(requirement_id, one_line(requirement.text), from_=requirement.source, accept=accept)


def _task_item(unit_id: str, unit: _Unit) -> Item:
    text = unit.task.title
    if unit.task.details:
        text += f": {'; '.join(unit.task.details)}"
    return markdown.item(
        unit_id,
        one_line(text),
        from_=unit.task.source,
        covers=", ".join(unit.covers),
        needs=", ".join(unit.needs),
        paths=markdown.span_list(unit.paths),
        manual=one_line(unit.task.title) if _IS_MANUAL.search(unit.task.title) else "",
    )
