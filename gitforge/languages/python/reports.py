"""Results from pytest, unittest and Django, through a module that every Python of the checkout loads."""

import json

from gitforge.files import data_file
from gitforge.languages.language import Loan
from gitforge.languages.python.environment import startup_folder
from gitforge.languages.results import Finished, Reports, Result, State, folder_beside

_LISTENER = "git_forge_listener"


def _listen(loan: Loan) -> None:
    """sitecustomize imports the listener. A command may set its own PYTHONPATH, so the overlay has copies too."""
    (loan.root.parent / "bytecode").mkdir()
    overlays = list(loan.root.parent.glob("venv/lib/*/site-packages"))
    for module in data_file("python").iterdir():
        text = module.read_text(encoding="ascii")
        text = text.replace("THE_ROOT", ascii(str(loan.root)))
        text = text.replace("THE_REPORTS", ascii(str(folder_beside(loan.root))))
        for folder in (startup_folder(loan.root), *overlays):
            (folder / module.stem).write_text(text, encoding="ascii")
    for packages in overlays:
        (packages / f"{_LISTENER}.pth").write_text(f"import {_LISTENER}\n", encoding="ascii")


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
