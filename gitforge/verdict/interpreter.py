"""Finds the Python that the user works with, and asks it where it keeps things."""

import json
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gitforge.files import data_file

_ANSWER_SECONDS = 30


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


def environments(projects: Sequence[Path], env: Mapping[str, str]) -> Iterator[Path]:
    """Those of these folders, then the active one, then Poetry's."""
    return (prefix for prefix in _places(projects, env) if (prefix / "bin/python").exists())


def _places(projects: Sequence[Path], env: Mapping[str, str]) -> Iterator[Path]:
    for project in projects:
        yield project / ".venv"
        yield project / "venv"
        if named_for_uv := env.get("UV_PROJECT_ENVIRONMENT"):
            yield project / named_for_uv
    if active := env.get("VIRTUAL_ENV"):
        yield Path(active).absolute()
    for project in projects:
        if (project / "poetry.lock").exists() and (cached := _ask(["poetry", "env", "info", "--path"], project, env)):
            yield Path(cached)


def on_path(folder: Path, env: Mapping[str, str]) -> Interpreter | None:
    """Asks from the user's own folder, where pyenv and its like choose a version."""
    for name in ("python3", "python"):
        executable = shutil.which(name, path=env["PATH"])
        if executable is None:
            continue
        answer = _ask([executable, str(data_file("describe_python.py.txt"))], folder, env)
        try:
            return Interpreter(**json.loads(answer))
        except (ValueError, TypeError):
            continue
    return None


def _ask(command: list[str], folder: Path, env: Mapping[str, str]) -> str:
    """The last line that a command prints, or nothing if it fails."""
    try:
        printed = subprocess.check_output(
            command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=_ANSWER_SECONDS
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return printed.decode(errors="surrogateescape").strip().rpartition("\n")[2]
