"""Python. The other files of this folder lend a checkout the user's environment."""

import os
import re
import shlex
from collections.abc import Collection

from gitforge.languages.language import (
    Commands,
    Dependencies,
    Files,
    Grammar,
    Language,
    Loan,
    Manifest,
    Surroundings,
    Tests,
    Tree,
    runner_in,
)
from gitforge.model.paths import folder_of, name_of
from gitforge.model.proof_commands import Runner

_SYMBOLS = """
(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @definition
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @definition
(module (expression_statement (assignment left: (identifier) @name) @definition)
  (#match? @name "^[A-Z][A-Z0-9_]{2,}$"))
"""
_SETTINGS = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "setup.py", "manage.py")
_IMPORTS_UNITTEST = r"(?m)^(import|from) unittest\b(?!\.mock| import mock)"


def _runner(around: Surroundings) -> Runner | None:
    manifests = around.manifests(*_SETTINGS)
    tests = around.tests()
    home = _home(manifests, tests)
    if source := _names_pytest(around, manifests):
        return _pytest(home, source)
    for manifest in manifests:
        if name_of(manifest.path) == "manage.py":
            return runner_in(
                folder_of(manifest.path), "python manage.py test", selection="{changed_tests}", source=manifest.path
            )
    if not tests:
        return None
    if all(re.search(_IMPORTS_UNITTEST, around.text(test)) for test in tests[:5]):
        discover = _discovery(around, home, tests)
        return runner_in(home, "python3 -m unittest", selection="{changed_tests}", everything=discover, source=tests[0])
    return _pytest(home, tests[0])


def _pytest(home: str, source: str) -> Runner:
    runner = runner_in(home, "pytest", selection="{changed_tests}", source=source)
    return runner._replace(listing=f"{runner.everything} --collect-only -qq")


def _discovery(around: Surroundings, home: str, tests: list[str]) -> str:
    """unittest looks only into packages, below one folder that it imports from."""
    prefix = os.path.join(home, "")
    paths = [test.removeprefix(prefix) for test in tests if test.startswith(prefix)]
    tops = set()
    for folder in map(folder_of, paths):
        while folder and around.has(f"{prefix}{folder}/__init__.py"):
            folder = folder_of(folder)
        tops.add(folder or ".")
    if len(tops) != 1:
        return shlex.join(["python3", "-m", "unittest", *(f"./{path}" for path in paths)])
    command = ["python3", "-m", "unittest", "discover", "-s", *tops]
    if not all(name_of(path).startswith("test") for path in paths):
        command += ["-p", "*test*.py"]
    return shlex.join(command)


def _home(manifests: list[Manifest], tests: list[str]) -> str:
    """A package of a monorepo runs its own tests; one whose tests lie elsewhere runs from the root."""
    package = folder_of(manifests[0].path) if manifests else ""
    if any(test.startswith(f"{package}/") for test in tests):
        return package
    return ""


def _names_pytest(around: Surroundings, manifests: list[Manifest]) -> str | None:
    """The first file to show that the project uses pytest."""
    paths = [manifest.path for manifest in manifests]
    paths += around.starting_with(".github/workflows/", ".gitlab-ci", "requirements")
    for path in paths:
        if path.endswith("pytest.ini") or "pytest" in around.text(path):
            return path
    return None


def _version_files(files: Collection[str]) -> list[str]:
    """setuptools-scm and hatch-vcs write these when they install a package."""
    return [os.path.join(folder_of(path), "_version.py") for path in files if name_of(path) == "__init__.py"]


def _lend(loan: Loan) -> None:
    from gitforge.languages.python import environment  # too slow to load for the push gate

    environment.lend(loan)


def _install(own: Tree, other: Tree) -> list[str]:
    from gitforge.languages.python import installs

    return installs.commands(own, other)


def _checks(around: Surroundings) -> list[str]:
    from gitforge.languages.python import settings

    return settings.checks(around)


def _split_manifest(name: str, text: str) -> tuple[object, object] | None:
    from gitforge.languages.python import settings

    return settings.split_manifest(name, text) if name in ("pyproject.toml", "setup.cfg") else None


LANGUAGE = Language(
    name="python",
    extensions="py pyi pyx",
    # That depth reaches a decorated method of a class under an `else`.
    grammars=(Grammar("py pyi", "tree_sitter_python.language", _SYMBOLS, depth=7),),
    runner=_runner,
    checks=_checks,
    called=r"[Pp]ython|pytest|Django|Flask",
    files=Files(
        declaring=r"pyproject\.toml|setup\.(py|cfg)|Pipfile|(requirements|constraints).*\.(txt|in)",
        locking=r"(uv|poetry|pdm|Pipfile)\.lock|pylock\.toml",
        tests=r"^(test_.+|tests?|.+_tests?|unittest_.+)\.py$",
        test_support=r"^conftest\.py\Z",
        generated=r"_pb2\.py$",
        settings=r"^(requirements|constraints).*\.txt$",
        vendored="site-packages",
        manifests=("pyproject.toml", "setup.py"),
        entry_stems=("__init__",),
        module_suffix=".py",
    ),
    tests=Tests(
        first_command="python3 -m pytest",
        runner_settings=r"^(\.?pytest\.(ini|toml)|tox\.(ini|toml))$",
        split_manifest=_split_manifest,
        can_be_watched=True,
    ),
    commands=Commands(
        file_runners=r"pytest|py\.test|unittest|manage\.py test",
        tests="pytest|tox|nox|unittest",
        checks=r"ruff|mypy|python3? manage\.py test",
        launchers="(?:uv|poetry|pdm) run|python3? -m",
        variables="PYTHONPATH",
    ),
    dependencies=Dependencies(
        pointers=("PYTHONPATH",),
        copied=_version_files,
        lend=_lend,
        caches=("__pycache__", ".pytest_cache"),
        install=_install,
        manifest="pyproject.toml",
        declared_under=(
            "project.dependencies",
            "project.optional-dependencies",
            "dependency-groups",
            "tool.poetry.dependencies",
            "tool.poetry.group",
            "tool.uv.sources",
        ),
    ),
    reports="gitforge.languages.python.reports",
    syntax="gitforge.languages.python.syntax",
)
