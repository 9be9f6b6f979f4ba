"""Reads manifests. Anyone may have written them, so one that is malformed says nothing."""

import json
import tomllib
from typing import Any

from gitforge.languages import file_kinds
from gitforge.languages.language import Tree

Table = dict[str, Any]


def from_json(text: str) -> Table:
    try:
        return table(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def from_toml(text: str) -> Table:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}


def table(value: object, *keys: str) -> Table:
    """What lies under these keys, if that is a table."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def tables(value: object) -> list[Table]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def text_of(tree: Tree, path: str) -> str:
    return tree.blob(path).decode("utf-8-sig", "replace")


def is_the_projects(path: str) -> bool:
    """As opposed to a fixture's, or that of vendored code."""
    folder = path.rpartition("/")[0]
    return file_kinds.kind(f"{folder}/file".lstrip("/")) not in ("test", "skip")
