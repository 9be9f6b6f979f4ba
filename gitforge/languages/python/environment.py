"""Lends a checkout the user's Python environment, to read and never to write."""

import json
import os
import shutil
from pathlib import Path

from gitforge.files import data_file
from gitforge.languages.language import Loan
from gitforge.languages.python import installers, interpreter, overlay
from gitforge.languages.python.interpreter import Interpreter


def lend(loan: Loan) -> None:
    packages = loan.packages("pyproject.toml", "setup.py", "setup.cfg")
    # Bytecode is trusted by size and whole seconds, so it could outlive a file that is put back.
    loan.variables["PYTHONDONTWRITEBYTECODE"] = "1"
    if borrowed := _users_environment(loan, packages):
        loan.lent_path.insert(0, str(borrowed / "bin"))
    python = interpreter.on_path(loan)
    _contain_installs(loan, python)
    _import_from_checkout(loan, packages)


def _users_environment(loan: Loan, packages: list[str]) -> Path | None:
    projects = [home / package for package in packages for home in loan.homes]
    for prefix in interpreter.environments(projects, loan):
        # A tracked environment is the repository's code, which nobody may have agreed to run yet.
        if not loan.is_tracked(prefix):
            return prefix
    return None


def _contain_installs(loan: Loan, python: Interpreter | None) -> None:
    """Makes places to install into beside the checkout, and puts their programs on PATH."""
    venv = loan.root.parent / "venv"
    conda = loan.root.parent / "conda"
    installers.redirect(loan)
    installers.redirect_conda(loan, conda, python)
    if python:
        overlay.create(venv, python, [loan.tools, conda], loan.lent_path)
        loan.variables["VIRTUAL_ENV"] = str(venv)
        loan.own_path.insert(0, str(venv / "bin"))
    installers.wrap_uv(loan, startup_folder(loan.root))


def _import_from_checkout(loan: Loan, packages: list[str]) -> None:
    folders = [startup_folder(loan.root)]
    if not loan.has_setup:
        folders += _source_folders(loan.root, packages, loan.inherited.get("PYTHONPATH", ""))
    loan.variables["PYTHONPATH"] = os.pathsep.join(map(str, folders))
    loan.variables["GIT_FORGE_CHECKOUTS"] = json.dumps([str(loan.root), *map(str, loan.homes)])


def startup_folder(root: Path) -> Path:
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
