"""Adopts another tool's spec as a scope. Each tool has a file here, which ends in its `IMPORTER`."""

from gitforge.drafting.importers import adoption, kiro, openspec, speckit, taskmaster
from gitforge.drafting.pipeline import Pipeline
from gitforge.store.snapshot import Snapshot

# The first that recognises a folder reads it.
IMPORTERS = (openspec.IMPORTER, speckit.IMPORTER, kiro.IMPORTER, taskmaster.IMPORTER)


def adopt(pipeline: Pipeline, given: str, name: str | None = None, base: str | None = None) -> Snapshot:
    """Importing a spec again brings its changes into the same scope."""
    return adoption.open_scope(pipeline, adoption.read(given, IMPORTERS), name, base)
