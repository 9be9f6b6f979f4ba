"""Nothing that is installed in a throwaway checkout reaches the user. The installers are real, and offline."""

import hashlib
import io
import json
import os
import runpy
import shutil
import sys
import tarfile
import venv
from pathlib import Path

import pip
import pytest
from support import needs

from gitforge.git import Git
from gitforge.model.policy import NO_POLICY
from gitforge.verdict.checkout import throwaway
from gitforge.verdict.engine import needs_of

BACKEND = """
import os, zipfile

def write_wheel(folder, name, version, files):
    info = f"{name}-{version}.dist-info"
    files[f"{info}/METADATA"] = f"Metadata-Version: 2.1\\nName: {name}\\nVersion: {version}\\n"
    files[f"{info}/WHEEL"] = "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n"
    files[f"{info}/entry_points.txt"] = f"[console_scripts]\\n{name} = {name}:main\\n"
    files[f"{info}/RECORD"] = "".join(f"{path},,\\n" for path in [*files, f"{info}/RECORD"])
    wheel_name = f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(folder, wheel_name), "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)
    return wheel_name

def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    return write_wheel(wheel_directory, "shop", "1", {"shop.pth": os.path.abspath("lib")})
"""
PYPROJECT = """
[project]
name = "shop"
version = "1"
requires-python = ">=3.11"

[project.scripts]
shop = "shop:main"

[tool.poetry]
packages = [{ include = "shop", from = "lib" }]

[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""
PROJECT = {
    ".gitignore": ".venv/\n",
    "pyproject.toml": PYPROJECT,
    "backend.py": BACKEND,
    "lib/shop/__init__.py": "def main():\n    print(__file__)\n",
}
SHOP_IS_THE_CHECKOUTS = 'test "$(shop)" = "$PWD/lib/shop/__init__.py"'
TOOL_IS_THE_USERS = 'test "$(tool)" = "1 $VIRTUAL_ENV"'


@pytest.fixture
def project(empty, tmp_path, monkeypatch):
    """A package, and wheels of two versions of `tool`, which prints its version and the environment that runs it."""
    empty.commit("Start", PROJECT)
    wheels = tmp_path / "wheels"
    wheels.mkdir()
    write_wheel = runpy.run_path(str(empty.path / "backend.py"))["write_wheel"]
    for version in (1, 2):
        write_wheel(wheels, "tool", version, {"tool.py": f"import sys\ndef main(): print({version}, sys.prefix)\n"})
    for name in list(os.environ):
        if name.startswith(("PIP_", "UV_", "POETRY_", "CONDA_", "MAMBA_", "VIRTUAL_ENV", "PYTHONUSERBASE")):
            monkeypatch.delenv(name)
    settings = {
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(wheels),
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "UV_OFFLINE": "1",
        "UV_FIND_LINKS": str(wheels),
        "POETRY_KEYRING_ENABLED": "false",
        "MAMBA_ROOT_PREFIX": str(tmp_path / "mamba"),
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    return empty


def install(project, prefix):
    """An environment with pip, `tool` and an editable install of the work tree."""
    venv.create(prefix, symlinks=True)
    packages = next(prefix.glob("lib/*/site-packages"))
    shutil.copytree(pip.__path__[0], packages / "pip")  # ensurepip takes seconds
    project.run([prefix / "bin/python", "-m", "pip", "install", "--no-build-isolation", "tool==1", "-e", "."])
    return prefix


@pytest.fixture
def users_venv(project):
    return install(project, project.path / ".venv")


def activated(prefix):
    return {"VIRTUAL_ENV": str(prefix), "PATH": f"{prefix}/bin:{os.environ['PATH']}"}


def listing(folder):
    contents = {}
    for path in folder.rglob("*"):
        if path.is_symlink():
            contents[path] = os.readlink(path)
        elif path.is_file():
            contents[path] = hashlib.sha256(path.read_bytes()).hexdigest()
        else:
            contents[path] = "folder"
    return contents


def run_in_checkout(project, command, setup=(), **env):
    git = Git(str(project.path), os.environ | env)
    with throwaway(git, project.git("rev-parse", "HEAD"), needs_of(NO_POLICY, setup), "test", print) as checkout:
        ran = checkout.run(command, "command")
    assert ran.code == 0, ran.output


def assert_untouched(folder, project, command, **options):
    before = listing(folder)
    run_in_checkout(project, command, **options)
    assert listing(folder) == before


@pytest.mark.parametrize(
    "command",
    [
        f"{TOOL_IS_THE_USERS} && {SHOP_IS_THE_CHECKOUTS} && pip install -e . && {SHOP_IS_THE_CHECKOUTS}",
        'pip3 install --upgrade tool && test "$(tool)" = "2 $VIRTUAL_ENV"',
        "python -m pip uninstall -y tool",
    ],
)
def test_pip_leaves_the_projects_venv_alone(project, users_venv, command):
    assert_untouched(users_venv, project, command)


def test_setup_borrows_and_installs_in_the_same_way(project, users_venv):
    command = f"{TOOL_IS_THE_USERS} && {SHOP_IS_THE_CHECKOUTS}"
    assert_untouched(users_venv, project, command, setup=["pip -q install -e ."])


def test_an_active_environment_is_borrowed_whatever_its_path(project, tmp_path):
    prefix = install(project, tmp_path / "my envs" / "é")
    assert_untouched(prefix, project, f"{TOOL_IS_THE_USERS} && pip install -e .", **activated(prefix))


def test_pips_destinations_are_ignored_and_its_other_settings_kept(project, users_venv):
    project.write({".venv/pip.conf": "[global]\ntimeout = 77\n"})
    project.write({"../home/.config/pip/pip.conf": f"[install]\ntarget = {users_venv}/target\n"})
    destinations = {"PIP_PREFIX": str(users_venv), "PIP_PYTHON": str(users_venv), "PIP_USER": "1"}
    command = "pip install -U tool && pip config list | grep 77"
    assert_untouched(users_venv, project, command, **destinations)


def test_the_user_site_is_read_and_never_written(project, tmp_path):
    base_python = Path(sys.executable).resolve()
    user_base = tmp_path / "home/.local"
    project.run([sys.executable, "-m", "pip", "install", "--prefix", user_base, "tool==1"])
    upgrades = "pip install --user -U tool && python -c 'import tool; tool.main()' | grep ^2"
    command = f"python -c 'import tool' && {upgrades} && {base_python} -c 'import tool'"
    assert_untouched(user_base, project, command, PATH=f"{base_python.parent}:{os.environ['PATH']}")


def test_a_venv_that_a_command_makes_takes_its_own_installs(project):
    run_in_checkout(project, "python -m venv --without-pip own && pip --python own install tool && own/bin/tool")


def test_a_project_needs_no_python(project, tmp_path):
    programs = tmp_path / "programs"
    programs.mkdir()
    for name in ("git", "sh"):
        (programs / name).symlink_to(shutil.which(name))
    run_in_checkout(project, 'test -z "$VIRTUAL_ENV"', PATH=str(programs))


def test_a_venv_whose_python_is_gone_is_passed_over(project):
    (project.path / ".venv/bin").mkdir(parents=True)
    (project.path / ".venv/bin/python").symlink_to("gone")
    run_in_checkout(project, "pytest --version")


@needs("uv")
@pytest.mark.parametrize(
    ("command", "variable", "value"),
    [
        ("uv pip install -e .", "UV_PYTHON", "{venv}/bin/python"),
        ("uv pip install -U tool && tool | grep ^2", "UV_SYSTEM_PYTHON", "1"),
        ("uv sync && uv run shop", "UV_PROJECT_ENVIRONMENT", "{venv}"),
        ("uv sync", "UV_PROJECT", "{venv}/.."),
        ("uv run --active shop", "VIRTUAL_ENV", "{venv}"),
        ("uv tool install tool", "UV_TOOL_DIR", "{venv}/tools"),
    ],
)
def test_uv_leaves_its_venv_alone(project, command, variable, value):
    project.sh(f"uv venv --relocatable --python {sys.executable} && uv pip install tool==1 -e .")
    prefix = project.path / ".venv"
    env = {variable: value.format(venv=prefix)}
    assert_untouched(prefix, project, f"{TOOL_IS_THE_USERS} && {command}", **env)


@needs("uv")
def test_uvs_system_is_the_throwaway(project):
    run_in_checkout(project, 'uv pip install --system --dry-run tool 2>&1 | grep -F "environment at: $VIRTUAL_ENV"')


@needs("uv")
def test_a_venv_without_pip_gets_one(project):
    project.sh(f"uv venv --python {sys.executable}")
    run_in_checkout(project, 'pip install tool && test -x "$VIRTUAL_ENV/bin/tool"')


@needs("poetry")
def test_poetrys_cached_environment_is_borrowed_and_left_alone(project):
    project.sh("poetry install && poetry env info --path")
    prefix = Path(project.last.stdout.splitlines()[-1])
    project.run([prefix / "bin/pip", "install", "tool==1"])
    project.commit("Lock")
    assert_untouched(prefix.parent, project, f"poetry install && {TOOL_IS_THE_USERS} && {SHOP_IS_THE_CHECKOUTS}")


def write_conda_package(path):
    index = {"name": "notes", "version": "1", "build": "0", "build_number": 0, "depends": []}
    files = {"info/index.json": json.dumps(index), "info/files": "share/notes\n", "share/notes": "Notes\n"}
    with tarfile.open(path, "w:bz2") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))


@needs("micromamba")
def test_the_active_conda_environment_is_left_alone(project, tmp_path):
    prefix = tmp_path / "active"
    project.write({"../active/conda-meta/history": ""})
    package = tmp_path / "notes-1-0.tar.bz2"
    write_conda_package(package)
    command = f'micromamba install -y --offline {package} && test -f "$CONDA_PREFIX/share/notes"'
    assert_untouched(prefix, project, command, CONDA_PREFIX=str(prefix))


@needs("npm")
def test_npm_links_into_the_throwaway_and_keeps_its_settings(project, tmp_path):
    manifest = {"name": "cli", "version": "1.0.0", "bin": {"linked": "cli.js"}}
    project.commit("Node", {"package.json": json.dumps(manifest), "cli.js": "#!/usr/bin/env node\n"})
    project.write({"../global/etc/npmrc": "init-license=Mine\n"})
    prefix = tmp_path / "global"
    command = "npm link --offline && linked && npm config get init-license | grep Mine"
    assert_untouched(prefix, project, command, npm_config_prefix=str(prefix))


@needs("cargo")
def test_cargo_installs_into_the_throwaway(project, tmp_path):
    manifest = '[package]\nname = "built"\nversion = "0.1.0"\n'
    project.commit("Rust", {"Cargo.toml": manifest, "src/main.rs": "fn main() {}\n"})
    prefix = tmp_path / "cargo"
    command = "cargo install --offline --debug --path . && built"
    assert_untouched(prefix, project, command, CARGO_INSTALL_ROOT=str(prefix))
