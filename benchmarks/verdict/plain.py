"""Runs a commit's whole suite with the corpus file's own command, and reads the runner's report.

This is the ground truth, so it shares no code with the engine.
"""

import json
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from corpus import Repository, git

PATIENCE_SECONDS = 180
LIMITS = "ulimit -f 1000000; ulimit -d 8000000"  # a broken loop must fill neither the disk nor the memory


class Result(NamedTuple):
    function: str  # the words of its name, without parameters, which can differ between equal runs
    state: str  # passed, failed or skipped
    file: str = ""
    line: int = 0


class Suite(NamedTuple):
    results: list[Result]

    def functions(self, state: str) -> set[str]:
        return {result.function for result in self.results if result.state == state}

    @property
    def failing(self) -> set[str]:
        return self.functions("failed")

    @property
    def passing(self) -> set[str]:
        return self.functions("passed") - self.failing

    @property
    def reported(self) -> set[str]:
        return {result.function for result in self.results}


def _junit(reports: Path) -> Iterator[Result]:
    for report in sorted(reports.glob("*.xml")):
        for case in ElementTree.parse(report).iter("testcase"):
            tags = {child.tag for child in case}
            state = "passed"
            if tags & {"failure", "error"}:
                state = "failed"
            elif "skipped" in tags:
                state = "skipped"
            name = re.split(r"[\[({]", case.get("name"))[0]
            yield Result(" ".join([*re.split(r"[.$]", case.get("classname", "")), name]), state)


def _mocha(reports: Path) -> Iterator[Result]:
    for report in reports.glob("*.json"):
        lists = json.loads(report.read_text())
        for key, state in [("passes", "passed"), ("failures", "failed"), ("pending", "skipped")]:
            for test in lists[key]:
                yield Result(test["fullTitle"], state)


def _vitest(reports: Path) -> Iterator[Result]:
    for report in reports.glob("*.json"):
        for file in json.loads(report.read_text())["testResults"]:
            for test in file["assertionResults"]:
                state = test["status"] if test["status"] in ("passed", "failed") else "skipped"
                line = (test.get("location") or {}).get("line", 0)
                yield Result(test["fullName"], state, file["name"], line)


def _go(reports: Path) -> Iterator[Result]:
    states = {"pass": "passed", "fail": "failed", "skip": "skipped"}
    for line in (reports / "output").read_text(errors="replace").splitlines():
        event = json.loads(line) if line.startswith('{"') and line.endswith("}") else {}
        if "Test" in event and event["Action"] in states:
            function = event["Test"].partition("/")[0]
            yield Result(f"{event['Package']} {function}", states[event["Action"]])


def _cargo(reports: Path) -> Iterator[Result]:
    states = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}
    target = ""
    for line in (reports / "output").read_text(errors="replace").splitlines():
        if heading := re.match(r"\s+(?:Running (?:unittests )?|Doc-tests )(\S+)", line):
            target = heading[1]
        elif test := re.match(r"test (.+?)(?: \(line \d+\))?(?: - should panic)? \.\.\. (ok|FAILED|ignored)", line):
            yield Result(" ".join([target, *test[1].split("::")]), states[test[2]], target)


READERS = {"junit": _junit, "mocha": _mocha, "vitest": _vitest, "go": _go, "cargo": _cargo}


def run(repository: Repository, commit: str, patience: float = PATIENCE_SECONDS) -> Suite:
    """Each tree is run once. A suite that hangs or does not build has no results."""
    tree = git(repository.clone, "rev-parse", f"{commit}^{{tree}}")
    remembered = repository.kept(f"{tree}.json")
    if not remembered.exists():
        remembered.write_text(json.dumps(_results(repository, commit, patience)))
    return Suite([Result(*values) for values in json.loads(remembered.read_text())])


def _results(repository: Repository, commit: str, patience: float) -> list[Result]:
    checkout = repository.kept("checkout")
    if not checkout.exists():
        git(repository.work, "clone", "--quiet", "--shared", str(repository.clone), str(checkout))
    git(checkout, "checkout", "--quiet", "--force", "--detach", commit)
    git(checkout, "clean", "-qfdx")
    reports = repository.kept("reports")
    shutil.rmtree(reports, ignore_errors=True)
    reports.mkdir()
    with (reports / "output").open("wb") as output:
        process = subprocess.Popen(
            ["bash", "-c", f"{LIMITS}; {repository.suite}"],
            cwd=checkout,
            env=os.environ | {"CLONE": str(repository.clone), "REPORTS": str(reports)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        process.wait(patience)
    except subprocess.TimeoutExpired:
        return []
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    return list(READERS[repository.report](reports))
