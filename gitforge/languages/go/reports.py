"""Results from `go test`, through a wrapper that asks it for JSON."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gitforge.languages import wrappers
from gitforge.languages.language import Loan
from gitforge.languages.reading import MOST_MESSAGE, from_root, json_object, without_root
from gitforge.languages.results import UNFINISHED, Finished, Reports, Result, State
from gitforge.model.paths import folder_of, name_of

_STATES = {"pass": State.PASSED, "fail": State.FAILED, "skip": State.SKIPPED}
_UNBUILT = re.compile(r"FAIL\s+(\S+) \[(?:build|setup) failed\]")  # before Go 1.24 this is no event


@dataclass
class _Package:
    """What one run said of it."""

    states: dict[str, State] = field(default_factory=dict)
    printed: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by test; "" is its own
    failed_once: set[str] = field(default_factory=set)  # `-count` repeats a test
    has_failed: bool = False

    def hear(self, event: dict[str, Any]) -> None:
        test = event.get("Test", "")
        action = event.get("Action")
        if action == "output":
            if not event["Output"].startswith("=== "):
                self.printed[test].append(event["Output"])
        elif not test:
            self.has_failed |= action == "fail"
        elif action == "fail":
            self.failed_once.add(test)
            self.states[test] = State.FAILED
        elif test in self.failed_once:
            return
        elif action in _STATES:
            self.states[test] = _STATES[action]
        elif action == "run" and not test.startswith("Benchmark"):  # a benchmark that passes never says so
            self.states[test] = State.FAILED

    def message(self, test: str) -> str:
        printed = "".join(self.printed[test])[:MOST_MESSAGE]
        has_ended = test in self.failed_once or not test
        return printed if has_ended else printed + UNFINISHED


def _packages(lines: list[str]) -> dict[str, _Package]:
    packages: defaultdict[str, _Package] = defaultdict(_Package)
    compiler_output: defaultdict[str, list[str]] = defaultdict(list)  # by what was built; "" if Go does not say
    for line in lines:
        event = json_object(line)
        if "Package" in event:
            package = packages[event["Package"]]
            package.hear(event)
            if "FailedBuild" in event:
                package.printed[""] = compiler_output[event["FailedBuild"]] or compiler_output[""]
        elif event:
            compiler_output[event.get("ImportPath", "")].append(event.get("Output", ""))
        elif unbuilt := _UNBUILT.match(line):
            packages[unbuilt[1]].has_failed = True
            packages[unbuilt[1]].printed[""] = compiler_output[""]
        else:
            compiler_output[""].append(f"{line}\n")
    return packages


class _Sources:
    """Go names a test by its package's import path, and never by its file."""

    def __init__(self, finished: Finished) -> None:
        self._finished = finished
        self.test_files: defaultdict[str, list[str]] = defaultdict(list)  # by folder
        for path in sorted(finished.files):
            if path.endswith("_test.go"):
                self.test_files[folder_of(path)].append(path)

    def _text(self, path: str) -> str:
        try:
            return (self._finished.root / path).read_text(encoding="utf-8", errors="replace")
        except OSError:
            return ""

    @cached_property
    def _modules(self) -> list[tuple[str, str]]:
        """Their import paths and folders."""
        manifests = [path for path in self._finished.files if name_of(path) == "go.mod"]
        declarations = {path: re.search(r'(?m)^\s*module\s+"?([^\s"]+)', self._text(path)) for path in manifests}
        return [(declared[1], folder_of(path)) for path, declared in declarations.items() if declared]

    def folder(self, package: str, started_in: str) -> str:
        """Of modules with the same name, the one that Go was started in wins."""
        places = []
        for module, home in self._modules:
            if f"{package}/".startswith(f"{module}/"):
                is_around = f"{started_in}/".startswith(posixpath.join(home, ""))
                places.append((len(module), is_around, len(home), home + package.removeprefix(module)))
        if places:
            return max(places)[-1].strip("/")
        folder = posixpath.normpath(posixpath.join(started_in, package)) if package.startswith(".") else started_in
        return "" if folder == "." else folder

    def files_by_function(self, folder: str) -> dict[str, str]:
        files = self.test_files[folder]
        return {name: path for path in files for name in re.findall(r"(?m)^func\s+(\w+)\s*\(", self._text(path))}


def _results(package: _Package, folder: str, sources: _Sources, finished: Finished) -> list[Result]:
    if package.has_failed and not package.states:
        files = sources.test_files[folder] or [folder or "."]
        return [Result(file, "", State.NOT_LOADED, message=package.message("")) for file in files]
    files_by_function = sources.files_by_function(folder)
    results = []
    for test, state in package.states.items():
        name, slash, subtest = test.partition("/")
        case = slash + without_root(subtest, finished.root)
        message = package.message(test) if state is State.FAILED else ""
        results.append(Result(files_by_function.get(name, folder), name, state, case, message))
    return results


def _listen(loan: Loan) -> None:
    wrappers.wrap(loan, "go", "gitforge.languages.go.wrapper")


def _read(finished: Finished) -> list[Result] | None:
    reports = wrappers.reports_of("go", finished.folder)
    if not reports:
        return None
    sources = _Sources(finished)
    results = []
    for report in reports:
        heading, *lines = wrappers.recorded(report).split("\n")
        started_in = from_root(json_object(heading).get("folder", finished.root), finished.root)
        for import_path, package in sorted(_packages(lines).items()):
            if import_path.endswith("..."):  # where there is no module, Go reports the pattern as a package
                continue
            results += _results(package, sources.folder(import_path, started_in), sources, finished)
    return results


REPORTS = Reports(
    _listen,
    _read,
    missing_name=r"\bundefined: |has no field or method|unknown field|too many arguments|no required module provides",
    crash=r"(?m:^panic: )",
)
