"""Results from pytest, unittest and Django, through a module that every Python of the checkout loads."""

import json
import shutil

from gitforge.files import data_file
from gitforge.languages.language import Loan
from gitforge.languages.python.environment import startup_folder
from gitforge.languages.results import Finished, Reports, Result, State

_MODULE = "git_forge_listener"


def _listen(loan: Loan) -> None:
    """sitecustomize imports the module. A command may set its own PYTHONPATH, so the overlay has a copy too."""
    listener = data_file("python_listener.py.txt")
    shutil.copy(listener, startup_folder(loan.root) / f"{_MODULE}.py")
    for packages in loan.root.parent.glob("venv/lib/*/site-packages"):
        shutil.copy(listener, packages / f"{_MODULE}.py")
        (packages / f"{_MODULE}.pth").write_text(f"import {_MODULE}\n", encoding="ascii")
    loan.variables["GIT_FORGE_ROOT"] = str(loan.root)


def _read(finished: Finished) -> list[Result] | None:
    """A test is written as failed when it starts, and again when it ends. So one that hangs or crashes has failed."""
    reports = sorted(finished.folder.glob("python-*.jsonl"))
    if not reports:
        return None
    results: dict[str, Result] = {}
    for report in reports:
        *whole_lines, _cut_off = report.read_text(encoding="ascii").split("\n")
        for line in whole_lines:
            file, name, state, case, message = json.loads(line)
            result = Result(file, name, State(state), case, message)
            results[result.id] = result
    return list(results.values())


REPORTS = Reports(
    _listen,
    _read,
    missing_name=r"\b(Import|ModuleNotFound|Name)Error\b|has no attribute|unexpected keyword argument",
)
