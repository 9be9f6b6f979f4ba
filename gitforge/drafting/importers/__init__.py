"""Adopts another tool's spec as a scope. Each tool has a file here, which ends in its `IMPORTER`."""

from gitforge.drafting.importers import adoption
from gitforge.drafting.importers.spec import Importer
from gitforge.drafting.pipeline import Pipeline
from gitforge.registry import gather
from gitforge.store.snapshot import Snapshot

# The first that recognises a folder reads it.
IMPORTERS = gather(__name__, Importer, "openspec", "speckit", "kiro", "taskmaster")


def adopt(pipeline: Pipeline, given: str, name: str | None = None, base: str | None = None) -> Snapshot:
    """Importing a spec again brings its changes into the same scope."""
    return adoption.open_scope(pipeline, adoption.read(given, IMPORTERS), name, base)
