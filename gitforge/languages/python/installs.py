"""The command that installs, over the borrowed packages, those that a tree asks for differently."""

import posixpath
import re
import shlex
from collections import defaultdict

from gitforge.files import data_file
from gitforge.languages import file_kinds
from gitforge.languages.language import Tree
from gitforge.languages.manifests import Table, from_toml, is_the_projects, table, text_of
from gitforge.languages.python import requirements
from gitforge.languages.python.requirements import Declared, Need, Requirement, normal_name
from gitforge.model.paths import folder_of, name_of

_LOCKS = ("uv.lock", "poetry.lock")
_REQUIREMENTS_FILE = re.compile(r"(^|/)(requirements/[^/]+|[^/]*requirements[^/]*)\.txt$")
_TESTS_OWN_FILE = re.compile(r"tests?/[^/]*requirements[^/]*\.txt")


def commands(own: Tree, other: Tree) -> list[str]:
    paths = _manifests(own)
    if all(own.entries[path] == other.entries.get(path) for path in paths):
        return []
    others = {requirement for requirement, _ in _declared(other)}
    differing = [(requirement, need) for requirement, need in _declared(own) if requirement not in others]
    if not differing:
        return []
    arguments = [f"{need}:{requirement}" for requirement, need in differing]
    for path in paths:
        if name_of(path) == "pyproject.toml" and not folder_of(path):
            arguments += requirements.index_options_in_project(_toml(own, path))
        elif path.endswith(".txt") and any(pair in differing for pair in _in_file(own, path)):
            arguments += requirements.index_options_in_file(path, text_of(own, path))
    return [shlex.join(["python", str(data_file("install_requirements.py.txt")), *dict.fromkeys(arguments)])]


def _manifests(tree: Tree) -> list[str]:
    paths = [
        path for path in tree.entries if name_of(path) in ("pyproject.toml", *_LOCKS) or _REQUIREMENTS_FILE.search(path)
    ]
    return [path for path in paths if is_the_projects(path) or _TESTS_OWN_FILE.fullmatch(path)]


def _toml(tree: Tree, path: str) -> Table:
    return from_toml(text_of(tree, path))


def _in_file(tree: Tree, path: str) -> Declared:
    if path.endswith(".txt"):
        declared = requirements.in_requirements_file(path, text_of(tree, path))
    else:
        declared = _pinned(requirements.in_project(_toml(tree, path)), _pins_for(tree, folder_of(path)))
    if file_kinds.DOC_FOLDER.search(path) or re.search(r"(^|/)(examples?|bench\w*)/", path):
        return [(requirement, Need.IF_PRESENT) for requirement, _ in declared]
    return declared


def _pins_for(tree: Tree, folder: str) -> list[Requirement]:
    """A workspace has one lock, at its top."""
    for name in _LOCKS:
        if (path := posixpath.join(folder, name)) in tree.entries:
            return requirements.in_lock(_toml(tree, path))
    return _pins_for(tree, folder_of(folder)) if folder else []


def _pinned(declared: Declared, pins: list[Requirement]) -> Declared:
    """The lock has every group's packages and every platform's, so only those declared are known to be needed."""
    pins_by_name = defaultdict(list)
    for pin in pins:
        pins_by_name[pin.name].append(pin)
    pinned = [(pin, Need.IF_PRESENT) for pin in pins if pin.marker or len(pins_by_name[pin.name]) == 1]
    for requirement, need in declared:
        choices = pins_by_name[requirement.name]
        pinned.append((requirement._replace(versions=choices[0].versions) if len(choices) == 1 else requirement, need))
    return pinned


def _declared(tree: Tree) -> Declared:
    """But for the repository's own packages, and those that come from a folder or from git: no index has them."""
    paths = [path for path in _manifests(tree) if name_of(path) not in _LOCKS]
    elsewhere: set[str] = set()
    for project in (_toml(tree, path) for path in paths if path.endswith(".toml")):
        names = [table(project, "project").get("name"), table(project, "tool", "poetry").get("name")]
        elsewhere.update(map(normal_name, [*names, *table(project, "tool", "uv", "sources")]))
    declared = [pair for path in paths for pair in _in_file(tree, path)]
    return [(requirement, need) for requirement, need in declared if requirement.name not in elsewhere]
