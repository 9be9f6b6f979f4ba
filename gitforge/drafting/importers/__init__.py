"""Adopts another tool's spec as a scope. An importer is a module with `LOOKS_FOR` and `load`."""

from pathlib import Path

from gitforge import markdown
from gitforge.drafting.importers import kiro, openspec, spec, speckit, taskmaster
from gitforge.drafting.pipeline import Pipeline
from gitforge.errors import ForgeError
from gitforge.model import outline
from gitforge.model.names import IMPORTED
from gitforge.model.outline import Outline, Passage
from gitforge.store import new_scope
from gitforge.store.snapshot import Snapshot
from gitforge.survey import Survey
from gitforge.text import one_line

IMPORTERS = (openspec, speckit, kiro, taskmaster)


def read(given: str) -> spec.Spec:
    """`given` is the spec's folder, or any file in it."""
    path = Path(given).resolve()
    if not path.exists():
        raise ForgeError(f"{given} does not exist", "Give the spec's folder.")
    place = path.parent if path.suffix.lower() == ".md" else path
    found: spec.Spec | None = next(filter(None, (importer.load(place) for importer in IMPORTERS)), None)
    if found is None:
        raise ForgeError(
            f"{given} is no spec that can be imported", f"Looked for {'; '.join(i.LOOKS_FOR for i in IMPORTERS)}."
        )
    if not found.requirements:
        found.unmapped.append("no requirement was recognised, so each task stands as one")
        found.requirements = [spec.Requirement(task.source, task.title) for task in found.tasks]
        for task in found.tasks:
            task.covers = [task.source]
    if not found.requirements:
        raise ForgeError(
            f"{given} has no requirement and no task", "Write the spec first, or open a scope from a prompt."
        )
    found.title = one_line(found.title or place.name, 120)
    return found


def adopt(pipeline: Pipeline, given: str, name: str | None = None, base: str | None = None) -> Snapshot:
    """Importing a spec again brings its changes into the same scope."""
    found, store = read(given), pipeline.store
    document = spec.document(found, Survey(store.git, new_scope.base_commit(store, base)).paths)
    plan = Outline(
        found.title,
        tuple(entry.text for entry in document.items("Requirements")),
        exclusions=tuple(found.non_goals),
        background=tuple(map(Passage, found.summary)),
    )
    files = {IMPORTED: markdown.write(document)}
    return pipeline.new(found.title, name=name, base=base, page=outline.render(plan), files=files)
