"""Merges two changes of a contract or a plan by what they mean, where their lines are too close to merge."""

from typing import Any

from gitforge.errors import ForgeError
from gitforge.model.seal import Source
from gitforge.steps import goal

_SETS = ("allow", "create", "deny", "paths", "covers", "needs")
_TABLES_BY_ID = ("requirements", "units")


class _Clash(Exception):
    pass


def merge(name: str, old: str, edited: str, new: str) -> str | None:
    """None if both change one value in different ways. Comments are lost."""
    try:
        return goal.as_toml(_merged("", *(Source(name, text).data() for text in (old, edited, new))))
    except (_Clash, ForgeError, KeyError, TypeError):  # an edit by plain git may have any shape
        return None


def _merged(key: str, old: Any, ours: Any, theirs: Any) -> Any:
    """None stands for a key that is absent."""
    if ours in (old, theirs):
        return theirs
    if theirs == old:
        return ours
    if key in _SETS:
        return _merged_set(old or [], ours or [], theirs or [])
    if key in _TABLES_BY_ID:
        by_id = ({table["id"]: table for table in tables} for tables in (old, ours, theirs))
        return list(_merged("", *by_id).values())
    if not all(isinstance(side, dict) for side in (old, ours, theirs)):
        raise _Clash
    values = {name: _merged(name, old.get(name), ours.get(name), theirs.get(name)) for name in theirs | ours}
    return {name: value for name, value in values.items() if value is not None}


def _merged_set(old: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    removed = set(old) - (set(ours) & set(theirs))
    return [each for each in dict.fromkeys([*theirs, *ours]) if each not in removed]
