"""git forge: turns a sentence into a scope that git enforces. docs/library.md describes this API."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitforge import lifecycle, markdown
    from gitforge.auditing.auditor import audit
    from gitforge.drafting.pipeline import Pipeline
    from gitforge.errors import ForgeError, Refusal
    from gitforge.steps import DEFAULT_STEPS
    from gitforge.steps.step import Context, Step
    from gitforge.store.scopes import Store

__all__ = [
    "DEFAULT_STEPS",
    "Context",
    "ForgeError",
    "Pipeline",
    "Refusal",
    "Step",
    "Store",
    "audit",
    "lifecycle",
    "markdown",
]

# Python's own import finds the two modules.
_HOMES = {
    "DEFAULT_STEPS": "steps",
    "Context": "steps.step",
    "ForgeError": "errors",
    "Pipeline": "drafting.pipeline",
    "Refusal": "errors",
    "Step": "steps.step",
    "Store": "store.scopes",
    "audit": "auditing.auditor",
}


def __getattr__(name: str) -> object:
    """Loads the API on first use, since every hook imports this package."""
    if name not in _HOMES:
        raise AttributeError(name)
    import importlib

    return getattr(importlib.import_module(f"gitforge.{_HOMES[name]}"), name)
