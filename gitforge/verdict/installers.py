"""Tells each package manager to install into the throwaway, while what the user has installed stays in sight."""

import os
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

from gitforge.files import data_text
from gitforge.verdict.interpreter import Interpreter
from gitforge.verdict.overlay import PIP_DESTINATIONS

_CONDA_PROGRAMS = ("conda", "mamba", "micromamba")
_DESTINATIONS = {
    *(f"PIP_{setting.upper()}" for setting in PIP_DESTINATIONS),
    "UV_PROJECT",
    "UV_PROJECT_ENVIRONMENT",
    "UV_WORKING_DIR",
    "VIRTUAL_ENV",
    "npm_config_prefix",
}


def redirect(env: Mapping[str, str], prefix: Path) -> dict[str, str]:
    """`env` without the user's destinations. What would be installed for the whole account goes under `prefix`."""
    kept = {name: value for name, value in env.items() if name not in _DESTINATIONS}
    if os.sep in kept.get("UV_PYTHON", ""):  # a path names an environment; a version is only a wish
        del kept["UV_PYTHON"]
    (prefix / "bin").mkdir(parents=True)
    (prefix / "lib").mkdir()  # npx fails without it
    if uv := shutil.which("uv", path=env["PATH"]):
        _write_uv(prefix / "first/uv", uv)
    others = {"CARGO_INSTALL_ROOT": str(prefix), "GOBIN": str(prefix / "bin")}
    return kept | _python(env, prefix) | _npm(env, prefix) | _gem(env, prefix) | others


def _write_uv(wrapper: Path, uv: str) -> None:
    """No variable outranks `uv pip install --system`, which CI scripts are fond of."""
    wrapper.parent.mkdir()
    wrapper.write_text(data_text("uv.sh").replace("THE_REAL_UV", shlex.quote(uv)), encoding="utf-8")
    wrapper.chmod(0o755)


def _python(env: Mapping[str, str], prefix: Path) -> dict[str, str]:
    return {
        "GIT_FORGE_USER_BASE": env.get("PYTHONUSERBASE", ""),  # for sitecustomize.py
        "PYTHONUSERBASE": str(prefix),
        "PIP_USER": "false",
        "PIP_REQUIRE_VIRTUALENV": "true",  # stops the pip of another Python, such as /usr/bin/python3
        "UV_PIP_SYSTEM_PYTHON": "false",
        "UV_SYSTEM_PYTHON": "false",  # its older name
        "UV_TOOL_DIR": str(prefix / "uv"),
        "UV_TOOL_BIN_DIR": str(prefix / "bin"),
        "PIPX_HOME": str(prefix / "pipx"),
        "PIPX_BIN_DIR": str(prefix / "bin"),
        "PIPX_MAN_DIR": str(prefix / "share/man"),
        "POETRY_VIRTUALENVS_PATH": str(prefix / "poetry"),
    }


def _npm(env: Mapping[str, str], prefix: Path) -> dict[str, str]:
    variables = {"NPM_CONFIG_PREFIX": str(prefix)}
    # npm looks for its global settings, such as a registry, under the prefix.
    settings = {name.upper(): value for name, value in env.items()}
    node = shutil.which("node", path=env["PATH"])
    if node and "NPM_CONFIG_GLOBALCONFIG" not in settings:
        real_prefix = settings.get("NPM_CONFIG_PREFIX") or Path(node).resolve().parent.parent
        global_settings = Path(real_prefix, "etc/npmrc")
        if global_settings.exists():
            variables["NPM_CONFIG_GLOBALCONFIG"] = str(global_settings)
    return variables


def _gem(env: Mapping[str, str], prefix: Path) -> dict[str, str]:
    variables = {"GEM_HOME": str(prefix)}
    if real_home := env.get("GEM_HOME"):
        # With no GEM_PATH this ends in a separator, which stands for the default folders.
        variables["GEM_PATH"] = real_home + os.pathsep + env.get("GEM_PATH", "")
    return variables


def redirect_conda(env: Mapping[str, str], prefix: Path, python: Interpreter | None) -> dict[str, str]:
    """Makes an empty environment the active one: with none active, conda would install into its base."""
    has_conda = any(shutil.which(program, path=env["PATH"]) for program in _CONDA_PROGRAMS)
    if not has_conda and "CONDA_PREFIX" not in env:
        return dict(env)
    (prefix / "conda-meta").mkdir(parents=True)
    (prefix / "conda-meta/history").touch()
    if python:  # so that the overlay can import what conda installs
        (prefix / "conda-meta/pinned").write_text(f"python {python.short_version}.*\n", encoding="utf-8")
    # New named environments go to the first folder. conda refuses both spellings at once.
    spelling = "CONDA_ENVS_DIRS" if "CONDA_ENVS_DIRS" in env else "CONDA_ENVS_PATH"
    environment_folders = filter(None, [str(prefix / "envs"), env.get(spelling)])
    return dict(env) | {
        "CONDA_PREFIX": str(prefix),
        "CONDA_DEFAULT_ENV": str(prefix),  # Poetry ignores VIRTUAL_ENV while this says "base"
        "CONDA_REGISTER_ENVS": "false",
        spelling: os.pathsep.join(environment_folders),
    }
