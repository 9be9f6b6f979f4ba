"""Finds the Python that the user works with, and asks it where it keeps things."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gitforge.files import data_file
from gitforge.languages.language import Loan


class Interpreter(NamedTuple):
    executable: str
    home: str  # the folder of the base installation's executable, as in pyvenv.cfg
    version: str
    prefix: str
    is_virtual: bool
    site_layout: str  # such as lib/python3.12/site-packages
    package_folders: list[str]
    script_folder: str
    user_base: str | None  # None if it ignores what `pip install --user` installs
    spare_pip: str | None  # a wheel, if pip is not installed

    @property
    def short_version(self) -> str:
        return self.version.rpartition(".")[0]


def environments(projects: Sequence[Path], loan: Loan) -> Iterator[Path]:
    """Those of these folders, then the active one, then Poetry's."""
    return (prefix for prefix in _places(projects, loan) if (prefix / "bin/python").exists())


def _places(projects: Sequence[Path], loan: Loan) -> Iterator[Path]:
    for project in projects:
        yield project / ".venv"
        yield project / "venv"
        if named_for_uv := loan.variables.get("UV_PROJECT_ENVIRONMENT"):
            yield project / named_for_uv
    if active := loan.variables.get("VIRTUAL_ENV"):
        yield Path(active).absolute()
    for project in projects:
        if not (project / "poetry.lock").exists():
            continue
        if cached := loan.ask(["poetry", "env", "info", "--path"], project):
            yield Path(cached)


def on_path(loan: Loan) -> Interpreter | None:
    """Asks from the user's own folder, where pyenv and its like choose a version."""
    folder = loan.homes[0] if loan.homes else loan.root
    for name in ("python3", "python"):
        executable = loan.which(name)
        if executable is None:
            continue
        answer = loan.ask([executable, str(data_file("describe_python.py.txt"))], folder)
        try:
            return Interpreter(**json.loads(answer))
        except (ValueError, TypeError):
            continue
    return None
