"""Gathers a folder's languages, agents, gates, steps or importers, so that adding one takes its file and its name."""

import importlib
from typing import TypeVar

Shape = TypeVar("Shape")


def gather(package: str, shape: type[Shape], *modules: str) -> tuple[Shape, ...]:
    """Each module's value of this shape, which bears the shape's name in capitals: a `Gate` is `GATE`."""
    attribute = shape.__name__.upper()
    return tuple(getattr(importlib.import_module(f"{package}.{module}"), attribute) for module in modules)
