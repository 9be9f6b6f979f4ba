"""The settings that a change alters, as they were. Its dependencies are no settings, and stay new."""

import copy
import json

import tomli_w

from gitforge.languages import file_kinds, manifests
from gitforge.languages.known import LANGUAGES
from gitforge.languages.manifests import Table
from gitforge.model.paths import name_of
from gitforge.verdict.patch import Patch
from gitforge.verdict.versions import Replacement

_DECLARED_IN = {language.dependencies.manifest: language.dependencies.declared_under for language in LANGUAGES}


def of(patch: Patch) -> dict[str, Replacement]:
    """By path. A manifest in which only dependencies change is left out."""
    settings: dict[str, Replacement] = {}
    for path, change in patch.changes.items():
        if file_kinds.kind(path) != "config":
            continue
        keys = _DECLARED_IN.get(name_of(path))
        if keys is None or change.old is None or change.new is None:
            settings[path] = change.old
        elif keys and (manifest := _with_new_dependencies(patch, path, keys)):
            settings[path] = manifest
    return settings


def _with_new_dependencies(patch: Patch, path: str, keys: tuple[str, ...]) -> Replacement:
    """The old manifest with the new one's dependencies. None if that is the new manifest."""
    is_json = path.endswith(".json")
    read = manifests.from_json if is_json else manifests.from_toml
    old = read(manifests.text_of(patch.old_tree, path))
    new = read(manifests.text_of(patch.new_tree, path))
    mixed = copy.deepcopy(old)
    for key in keys:
        _take(new, key.split("."), mixed)
    if mixed == old:
        return patch.changes[path].old
    if mixed == new:
        return None
    text = json.dumps(mixed, indent=2, ensure_ascii=False) + "\n" if is_json else tomli_w.dumps(mixed)
    return text.encode()


def _take(source: Table, keys: list[str], target: Table) -> None:
    *outer, last = keys
    declared = manifests.table(source, *outer).get(last)
    if declared is None:
        manifests.table(target, *outer).pop(last, None)
        return
    for key in outer:
        target[key] = manifests.table(target, key)
        target = target[key]
    target[last] = declared
