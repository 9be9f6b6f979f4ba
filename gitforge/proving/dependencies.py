"""Lends a throwaway checkout the user's installed dependencies, without ever letting it write to them."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Collection, Iterator
from pathlib import Path

from gitforge import kinds
from gitforge.git import Git
from gitforge.resources import data_file

# These would make a tool read or write the user's own environment and build folders.
_POINTERS = ("VIRTUAL_ENV", "CARGO_TARGET_DIR", "UV_PROJECT_ENVIRONMENT", "PYTHONPATH", "NODE_PATH", "GOWORK", "OLDPWD")
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")


def homes(git: Git) -> list[Path]:
    """The user's checkouts, the current one first. A linked worktree often has no dependencies of its own."""
    return [Path(folder) for folder in dict.fromkeys(filter(None, [git.layout.top, *git.worktrees()]))]


def _packages(files: Collection[str], *manifests: str) -> list[str]:
    """The root, and the folders with a manifest that are not just fixtures."""
    found = (path for path in files if kinds.name_of(path) in manifests and kinds.kind(path) != "test")
    return list(dict.fromkeys(["", *map(kinds.folder_of, found)]))


def _in_homes(places: list[Path], relative: str) -> Iterator[Path]:
    return (home / relative for home in places if (home / relative).exists())


def environment(git: Git, root: Path, files: Collection[str], setup: list[str]) -> dict[str, str]:
    """A plan's `setup` replaces the defaults: its commands install what they need."""
    places, inherited = homes(git), git.neutral_env
    env = {name: value for name, value in inherited.items() if name not in _POINTERS}
    active = inherited.get("VIRTUAL_ENV")
    path = [entry for entry in env.get("PATH", os.defpath).split(os.pathsep) if os.path.isabs(entry)]
    # Bytecode is trusted by size and whole seconds, so it could outlive a file that is put back.
    env |= {"PYTHONDONTWRITEBYTECODE": "1", "PWD": str(root), "CI": inherited.get("CI", "true")}
    if setup:
        path = [e for e in path if e != f"{active}/bin" and not any(Path(e).is_relative_to(h) for h in places)]
        if any(re.search(r"\bpip3? install", command) for command in setup):
            subprocess.run(["python3", "-m", "venv", root.parent / "venv"], env=env | {"PATH": os.pathsep.join(path)})
            env["VIRTUAL_ENV"] = str(root.parent / "venv")
            path.insert(0, str(root.parent / "venv" / "bin"))
        return env | {"PATH": os.pathsep.join(path)}
    packages = _packages(files, *_PYTHON_MANIFESTS)
    venvs = [
        v for p in packages for name in (".venv", "venv") for v in _in_homes(places, f"{p}/{name}/bin".lstrip("/"))
    ]
    site = root.parent / "site"
    site.mkdir(exist_ok=True)
    shutil.copy(data_file("sitecustomize.py.txt"), site / "sitecustomize.py")
    sources = [
        folder for p in packages if (folder := root / p / "src").is_dir() and not (folder / "__init__.py").exists()
    ]
    given = [os.path.join(root, entry) for entry in inherited.get("PYTHONPATH", "").split(os.pathsep) if entry]
    return env | {
        "PATH": os.pathsep.join(map(str, [*venvs[:1], root / "node_modules" / ".bin", *path])),
        "PYTHONPATH": os.pathsep.join(map(str, [site, *sources, root, *given])),
        "GIT_FORGE_CHECKOUTS": json.dumps([str(root), *map(str, places)]),
    }


def copy(git: Git, root: Path, files: Collection[str]) -> None:
    """Copies what git ignores and the code cannot load without. Links would let a command write through."""
    places = homes(git)
    for package in dict.fromkeys(["", *(kinds.folder_of(p) for p in files if kinds.name_of(p) == "package.json")]):
        relative = os.path.join(package, "node_modules")
        if not (root / relative).exists() and (found := next(_in_homes(places, relative), None)):
            shutil.copytree(found, root / relative, symlinks=True)
            _relink(root / relative, found.resolve(), places, root)
    for package in (kinds.folder_of(path) for path in files if kinds.name_of(path) == "__init__.py"):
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
