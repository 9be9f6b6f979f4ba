"""git forge: turns a sentence into a scope that git enforces. docs/library.md describes this API."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitforge.errors import ForgeError, Refusal
    from gitforge.pipeline import Pipeline
    from gitforge.steps import DEFAULT_STEPS, Context, Step
    from gitforge.store import Store

__all__ = ["DEFAULT_STEPS", "Context", "ForgeError", "Pipeline", "Refusal", "Step", "Store"]


def __getattr__(name: str) -> object:
    """Loads the API on first use, since every hook imports this package."""
    if name not in __all__:
        raise AttributeError(name)
    from gitforge import pipeline

    return getattr(pipeline, name)
