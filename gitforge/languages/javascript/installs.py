"""The commands that bring the borrowed node_modules in line with a tree's manifests."""

import posixpath
import re
import shlex

from gitforge.languages.language import Tree
from gitforge.languages.manifests import Table, from_json, is_the_projects, table, text_of
from gitforge.model.paths import folder_of, name_of
from gitforge.model.proof_commands import in_folder

_DEPENDENCIES = ("dependencies", "devDependencies", "optionalDependencies")
_OVERRIDES = ("overrides", "resolutions", "pnpm")

# The project's own scripts stay off: what they build would be taken for borrowed, and outlive its version.
_NPM = "npm install --ignore-scripts --no-save --no-audit --no-fund"
_BUN = "bun install --ignore-scripts"
_BY_LOCK = {
    "pnpm-lock.yaml": "pnpm install --ignore-scripts --no-frozen-lockfile --config.confirmModulesPurge=false",
    "yarn.lock": "yarn install --ignore-scripts --non-interactive",
    "bun.lock": _BUN,
    "bun.lockb": _BUN,
    "npm-shrinkwrap.json": _NPM,
    "package-lock.json": _NPM,
}
_NEWER_YARN = "YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install --mode=skip-build"


def commands(own: Tree, other: Tree) -> list[str]:
    paths = [path for path in own.entries if name_of(path) in ("package.json", *_BY_LOCK) and is_the_projects(path)]
    changed = [path for path in paths if own.entries[path] != other.entries.get(path)]
    if not changed:
        return []
    local_names = {str(_package(own, path).get("name")) for path in paths if name_of(path) == "package.json"}
    bumped: dict[str, set[str]] = {}  # the direct dependencies, by the folder to install in
    for path in changed:
        if name_of(path) != "package.json":
            if _locked(own, path) != _locked(other, path):
                bumped.setdefault(folder_of(path), set())
            continue
        new = _declared(_package(own, path), local_names)
        old = _declared(_package(other, path), local_names)
        overrides_differ = any(_package(own, path).get(key) != _package(other, path).get(key) for key in _OVERRIDES)
        if new != old or overrides_differ:
            names = {name for name, version in new.items() if old.get(name) != version and name not in local_names}
            bumped.setdefault(_workspace(own, folder_of(path)), set()).update(names)
    return [_install(own, other, folder, names) for folder, names in sorted(bumped.items())]


def _package(tree: Tree, path: str) -> Table:
    return from_json(text_of(tree, path))


def _declared(package: Table, local_names: set[str]) -> Table:
    """A workspace's packages are linked, whatever their versions."""
    declared = {name: version for section in _DEPENDENCIES for name, version in table(package, section).items()}
    return {name: "" if name in local_names else version for name, version in declared.items()}


def _locked(tree: Tree, path: str) -> object:
    """Without the versions of the project's own packages."""
    if path.endswith(".json"):
        lock = _package(tree, path)
        installed = {place: entry for place, entry in table(lock, "packages").items() if "node_modules/" in place}
        return installed or table(lock, "dependencies")
    if path.endswith("bun.lock"):
        return re.sub(r'(?m)^\s*"version": .*', "", text_of(tree, path))
    return tree.entries.get(path)


def _lock_in(tree: Tree, folder: str) -> str | None:
    return next((name for name in _BY_LOCK if posixpath.join(folder, name) in tree.entries), None)


def _workspace(tree: Tree, package: str) -> str:
    folder = package
    while not _lock_in(tree, folder) and "workspaces" not in _package(tree, posixpath.join(folder, "package.json")):
        if not folder:
            return package
        folder = folder_of(folder)
    return folder


def _install(own: Tree, other: Tree, folder: str, bumped: set[str]) -> str:
    lock = _lock_in(own, folder)
    command = _BY_LOCK[lock] if lock else _NPM
    if lock == "yarn.lock" and "__metadata:" in text_of(own, posixpath.join(folder, lock)):
        command = _NEWER_YARN
    if names := sorted(name for name in bumped if not name.startswith("-")):  # they may have a native part
        manager = "pnpm" if lock == "pnpm-lock.yaml" else "npm"
        command += f" && {manager} rebuild {shlex.join(names)}"
    manifest = posixpath.join(folder, "package.json")
    had_none = manifest in other.entries and not _declared(_package(other, manifest), set())
    if folder and not had_none:  # such as a site or an example, which the user may never have installed
        command = f"if [ -d node_modules ]; then {command}; fi"
    return in_folder(folder, command)
