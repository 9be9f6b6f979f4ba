"""Reads a spec with the importer that knows it, and opens its scope."""

from collections.abc import Sequence
from pathlib import Path

from gitforge import markdown
from gitforge.drafting.importers import leftovers, mapping, pages
from gitforge.drafting.importers.spec import Importer, Requirement, Spec
from gitforge.drafting.pipeline import Pipeline
from gitforge.errors import ForgeError
from gitforge.model import outline
from gitforge.model.names import IMPORTED
from gitforge.model.outline import MAX_TITLE, Outline, Passage
from gitforge.store import new_scope
from gitforge.store.snapshot import Snapshot
from gitforge.survey import Survey
from gitforge.text import one_line


def read(given: str, importers: Sequence[Importer]) -> Spec:
    """`given` is the spec's folder, or any file in it."""
    path = Path(given).resolve()
    if not path.exists():
        raise ForgeError(f"{given} does not exist", "Give the spec's folder.")
    place = path.parent if path.suffix.lower() == ".md" else path
    spec = _load(place, importers)
    if spec is None:
        known = "; ".join(importer.looks_for for importer in importers)
        raise ForgeError(f"{given} is no spec that can be imported", f"Looked for {known}.")
    if not spec.requirements and not spec.tasks:
        raise ForgeError(
            f"{given} has no requirement and no task", "Write the spec first, or open a scope from a prompt."
        )
    if not spec.requirements:
        _require_each_task(spec)
    if place.is_dir() and spec.checklist is None:
        spec.folder = place
        spec.files = sorted(file for file in place.rglob("*") if file.is_file())
        spec.checklist = pages.find(place, "tasks.md")
    spec.title = one_line(spec.title or place.name, MAX_TITLE)
    return spec


def open_scope(pipeline: Pipeline, spec: Spec, name: str | None, base: str | None) -> Snapshot:
    facts = Survey(pipeline.store.git, new_scope.base_commit(pipeline.store, base))
    carried = leftovers.of(spec)
    spec.unmapped += leftovers.named(carried)
    spec.unmapped += leftovers.unread(spec)
    if carried:
        spec.summary.append(f"The rest of the spec is in this scope's {IMPORTED}, under “{leftovers.TITLE}”.")
    document = mapping.document(
        spec, facts.paths, _in_repository(spec.checklist, pipeline), [leftovers.as_section(carried)]
    )
    drawn = Outline(
        spec.title,
        demands=tuple(entry.text for entry in document.items("Requirements")),
        exclusions=tuple(spec.non_goals),
        background=tuple(map(Passage, spec.summary)),
    )
    files = {IMPORTED: markdown.write(document)}
    return pipeline.new(spec.title, name=name, base=base, page=outline.render(drawn), files=files)


def _in_repository(file: Path | None, pipeline: Pipeline) -> str:
    """Its path from the root. Empty if it lies elsewhere."""
    top = pipeline.store.git.layout.top
    return file.relative_to(top).as_posix() if file and top and file.is_relative_to(top) else ""


def _load(place: Path, importers: Sequence[Importer]) -> Spec | None:
    for importer in importers:
        if spec := importer.load(place):
            return spec
    return None


def _require_each_task(spec: Spec) -> None:
    spec.unmapped.append("no requirement was recognised, so each task stands as one")
    for task in spec.tasks:
        spec.requirements.append(Requirement(task.source, task.title))
        task.covers = [task.source]
