"""Lends a throwaway checkout the user's installed dependencies, without ever letting it write to them."""

import json
import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from gitforge.files import data_file
from gitforge.git import Git
from gitforge.languages import file_kinds
from gitforge.model.paths import folder_of, name_of
from gitforge.verdict import installers, interpreter, overlay
from gitforge.verdict.interpreter import Interpreter

# These would make a tool read or write the user's own work tree and build folders.
_POINTERS = ("CARGO_TARGET_DIR", "PYTHONPATH", "NODE_PATH", "GOWORK", "OLDPWD")
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")


def homes(git: Git) -> list[Path]:
    """The user's checkouts, the current one first. A linked worktree often has no dependencies of its own."""
    return [Path(folder) for folder in dict.fromkeys(filter(None, [git.layout.top, *git.worktrees()]))]


def is_tracked(git: Git, folder: Path) -> bool:
    """Whether the repository around a folder such as `.venv` tracks it, or anything in it."""
    return bool(git.at(str(folder.parent)).maybe("ls-files", "--", f":(icase,literal){folder.name}"))


def _packages(files: Collection[str], *manifests: str) -> list[str]:
    """The root, and the folders with a manifest that are not just fixtures."""
    found = (path for path in files if name_of(path) in manifests and file_kinds.kind(path) != "test")
    return list(dict.fromkeys(["", *map(folder_of, found)]))


def _in_homes(places: list[Path], relative: str) -> Iterator[Path]:
    return (home / relative for home in places if (home / relative).exists())


def environment(git: Git, root: Path, files: Collection[str], setup: list[str]) -> dict[str, str]:
    """The variables for a checkout's commands. Whatever these install lands beside `root`, and goes when it does."""
    places = homes(git)
    inherited = git.neutral_env
    packages = _packages(files, *_PYTHON_MANIFESTS)
    env = {name: value for name, value in inherited.items() if name not in _POINTERS}
    # Bytecode is trusted by size and whole seconds, so it could outlive a file that is put back.
    env["PYTHONDONTWRITEBYTECODE"] = "1"
    env.setdefault("CI", "true")

    path = [entry for entry in env.get("PATH", os.defpath).split(os.pathsep) if os.path.isabs(entry)]
    imports = [_startup_folder(root)]
    if setup:  # its commands build what the work tree's folders would have lent
        path = [entry for entry in path if not any(Path(entry).is_relative_to(home) for home in places)]
    else:
        path.insert(0, str(root / "node_modules" / ".bin"))
        imports += _source_folders(root, packages, inherited.get("PYTHONPATH", ""))

    projects = [home / package for package in packages for home in places]
    # A tracked environment is the repository's code, which nobody may have agreed to run yet.
    installed = (prefix for prefix in interpreter.environments(projects, env) if not is_tracked(git, prefix))
    if borrowed := next(installed, None):
        path.insert(0, str(borrowed / "bin"))
    env["PATH"] = os.pathsep.join(path)
    python = interpreter.on_path(places[0] if places else root, env)
    return _contain_installs(env, root.parent, python) | {
        "PWD": str(root),
        "PYTHONPATH": os.pathsep.join(map(str, imports)),
        "GIT_FORGE_CHECKOUTS": json.dumps([str(root), *map(str, places)]),
    }


def _startup_folder(root: Path) -> Path:
    """Holds the module that makes the user's editable installs import the checkout."""
    folder = root.parent / "site"
    folder.mkdir(exist_ok=True)
    shutil.copy(data_file("sitecustomize.py.txt"), folder / "sitecustomize.py")
    return folder


def _source_folders(root: Path, packages: list[str], python_path: str) -> list[Path]:
    """Where the project's code is imported from, even if it was never installed."""
    candidates = [root / package / "src" for package in packages]
    sources = [folder for folder in candidates if folder.is_dir() and not (folder / "__init__.py").exists()]
    given = [root / entry for entry in python_path.split(os.pathsep) if entry]
    return [*sources, root, *given]


def _contain_installs(env: dict[str, str], folder: Path, python: Interpreter | None) -> dict[str, str]:
    """Makes places to install into under `folder`, and puts their programs first on PATH."""
    venv = folder / "venv"
    tools = folder / "tools"
    conda = folder / "conda"
    path = env["PATH"].split(os.pathsep)
    env = installers.redirect(env, tools)
    env = installers.redirect_conda(env, conda, python)
    if python:
        overlay.create(venv, python, [tools, conda], path)
        env["VIRTUAL_ENV"] = str(venv)
    own_programs = [str(tools / "first"), *(str(prefix / "bin") for prefix in (venv, tools, conda) if prefix.exists())]
    return env | {"PATH": os.pathsep.join([*own_programs, *path])}


def copy(git: Git, root: Path, files: Collection[str]) -> None:
    """Copies what git ignores and the code cannot load without. Links would let a command write through."""
    places = homes(git)
    for package in dict.fromkeys(["", *(folder_of(p) for p in files if name_of(p) == "package.json")]):
        relative = os.path.join(package, "node_modules")
        if not (root / relative).exists() and (found := next(_in_homes(places, relative), None)):
            shutil.copytree(found, root / relative, symlinks=True)
            _relink(root / relative, found.resolve(), places, root)
    for package in (folder_of(path) for path in files if name_of(path) == "__init__.py"):
        stamp = os.path.join(package, "_version.py")  # written at install time by setuptools-scm and hatch-vcs
        if stamp not in files and (found := next(_in_homes(places, stamp), None)):
            shutil.copy(found, root / stamp)


def _relink(copied: Path, original: Path, places: list[Path], root: Path) -> None:
    """Points links that lead into the user's checkout at the same place in this one."""
    for folder, folders, names in os.walk(copied):
        for link in (path for name in (*folders, *names) if os.path.islink(path := os.path.join(folder, name))):
            beside = os.path.join(original, os.path.relpath(folder, copied))
            target = Path(os.path.normpath(os.path.join(beside, os.readlink(link))))
            pairs = [(original, copied), *((home, root) for home in places)]
            moved = next((new / target.relative_to(old) for old, new in pairs if target.is_relative_to(old)), target)
            os.remove(link)
            os.symlink(moved, link)
