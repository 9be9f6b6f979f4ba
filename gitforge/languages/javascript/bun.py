"""Runs `bun test` so that it writes JUnit XML, and reads that."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from gitforge.languages import junit, wrappers
from gitforge.languages.reading import from_root, json_object, without_root
from gitforge.languages.results import Finished, Result, State

_OUTSIDE_TESTS = "(unhandled error)"
_OUTFILE = "--reporter-outfile"


def _as_path(word: str) -> str:
    """Without `./` a word is only part of a name to search for."""
    return os.path.join(".", word) if os.path.isfile(word) else word


def main(command: list[str]) -> int:
    if command[1:2] != ["test"]:
        wrappers.hand_over(command)
    report = wrappers.claim("bun")
    xml = str(report.with_suffix(".xml"))
    report.write_text(json.dumps({"folder": os.getcwd()}), encoding="ascii")
    words = [_as_path(word) for word in command[2:] if not re.fullmatch(r"--bail(=\d+)?", word)]
    code = subprocess.call([*command[:2], *words, "--reporter=junit", f"{_OUTFILE}={xml}"])
    for word, following in zip(words, [*words[1:], ""], strict=False):
        option, _, value = word.partition("=")
        if option == _OUTFILE and os.path.exists(xml):  # the project wants the report too
            shutil.copy(xml, value or following)
    return code


def read(finished: Finished) -> list[Result] | None:
    """Bun writes nothing until it ends, so a run that crashed is only a command that failed."""
    reports = [report for report in wrappers.reports_of("bun", finished.folder) if report.with_suffix(".xml").exists()]
    if not reports:
        return None
    results = []
    for report in reports:
        folder = Path(json_object(wrappers.recorded(report))["folder"])
        results += [_result(case, folder, finished.root) for case in junit.cases(report.with_suffix(".xml"))]
    return results


def _result(case: junit.Case, folder: Path, root: Path) -> Result:
    path, *groups = case.suites
    file = from_root(folder / path, root)
    if case.name == _OUTSIDE_TESTS:
        return Result(file, "", State.NOT_LOADED, message=case.message)
    return Result(file, without_root(" > ".join([*groups, case.name]), root), case.state, message=case.message)
