"""Tells Python's installers to install into the throwaway, while what the user has installed stays in sight."""

import os
import shlex
from pathlib import Path

from gitforge.files import data_text
from gitforge.languages.language import Loan
from gitforge.languages.python.interpreter import Interpreter
from gitforge.languages.python.overlay import PIP_DESTINATIONS

_CONDA_PROGRAMS = ("conda", "mamba", "micromamba")
_DESTINATIONS = (
    *(f"PIP_{setting.upper()}" for setting in PIP_DESTINATIONS),
    "UV_PROJECT",
    "UV_PROJECT_ENVIRONMENT",
    "UV_WORKING_DIR",
    "VIRTUAL_ENV",
)


def redirect(loan: Loan) -> None:
    """Drops the user's destinations for pip, uv, pipx and Poetry."""
    for name in _DESTINATIONS:
        loan.variables.pop(name, None)
    if os.sep in loan.variables.get("UV_PYTHON", ""):  # a path names an environment; a version is only a wish
        del loan.variables["UV_PYTHON"]
    loan.variables |= {
        "GIT_FORGE_USER_BASE": loan.inherited.get("PYTHONUSERBASE", ""),  # for sitecustomize.py
        "PYTHONUSERBASE": str(loan.tools),
        "PIP_USER": "false",
        "PIP_REQUIRE_VIRTUALENV": "true",  # stops the pip of another Python, such as /usr/bin/python3
        "UV_PIP_SYSTEM_PYTHON": "false",
        "UV_SYSTEM_PYTHON": "false",  # its older name
        "UV_TOOL_DIR": str(loan.tools / "uv"),
        "UV_TOOL_BIN_DIR": str(loan.tools / "bin"),
        "PIPX_HOME": str(loan.tools / "pipx"),
        "PIPX_BIN_DIR": str(loan.tools / "bin"),
        "PIPX_MAN_DIR": str(loan.tools / "share/man"),
        "POETRY_VIRTUALENVS_PATH": str(loan.tools / "poetry"),
    }


def wrap_uv(loan: Loan, startup: Path) -> None:
    """No variable outranks `uv pip install --system`, which CI scripts are fond of.

    `uv run` makes an environment of its own, which finds `startup` only by PYTHONPATH. A command may have reset that.
    """
    wrapper = loan.tools / "first/uv"
    loan.own_path.insert(0, str(wrapper.parent))
    if uv := loan.which("uv"):
        wrapper.parent.mkdir()
        python_path = shlex.quote(str(startup)) + '"${PYTHONPATH:+:$PYTHONPATH}"'
        real_uv = f"env PYTHONPATH={python_path} {shlex.quote(uv)}"
        wrapper.write_text(data_text("uv.sh").replace("THE_REAL_UV", real_uv), encoding="utf-8")
        wrapper.chmod(0o755)


def redirect_conda(loan: Loan, prefix: Path, python: Interpreter | None) -> None:
    """Makes an empty environment the active one: with none active, conda would install into its base."""
    has_conda = any(loan.which(program) for program in _CONDA_PROGRAMS)
    if not has_conda and "CONDA_PREFIX" not in loan.variables:
        return
    (prefix / "conda-meta").mkdir(parents=True)
    (prefix / "conda-meta/history").touch()
    if python:  # so that the overlay can import what conda installs
        (prefix / "conda-meta/pinned").write_text(f"python {python.short_version}.*\n", encoding="utf-8")
    # New named environments go to the first folder. conda refuses both spellings at once.
    spelling = "CONDA_ENVS_DIRS" if "CONDA_ENVS_DIRS" in loan.variables else "CONDA_ENVS_PATH"
    environment_folders = filter(None, [str(prefix / "envs"), loan.variables.get(spelling)])
    loan.variables |= {
        "CONDA_PREFIX": str(prefix),
        "CONDA_DEFAULT_ENV": str(prefix),  # Poetry ignores VIRTUAL_ENV while this says "base"
        "CONDA_REGISTER_ENVS": "false",
        spelling: os.pathsep.join(environment_folders),
    }
    loan.own_path.append(str(prefix / "bin"))
