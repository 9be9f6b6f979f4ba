"""Results from `cargo test`. Stable Rust has no report but the lines that its test programs print."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from gitforge.languages import wrappers
from gitforge.languages.language import Loan
from gitforge.languages.reading import MOST_MESSAGE, from_root, json_object
from gitforge.languages.results import UNFINISHED, Finished, Reports, Result, State
from gitforge.languages.rust import wrapper

_HEADER = re.compile(r"(?m)^ +(?:Running (?:[^`\n]+ \(|`)(?P<program>\S*/deps/[\w-]+).*|Doc-tests (?P<crate>\S+))$")
_MODE = r"(?: - (?:should panic|compile fail|compile))?"
_TEST = re.compile(rf"(?m)^test (?P<name>.+?){_MODE} \.\.\. (?P<outcome>ok$|FAILED|ignored|bench)?")
_FAILURES = re.compile(r"(?m)^failures:\n((?:    .+\n)+)\ntest result: ")
_PRINTED = re.compile(r"(?ms)^---- ([^\n]+) stdout ----\n(.*?)(?=^---- |^failures:$|^successes:$)")
_DOCTEST = re.compile(r"(?P<file>.+?) - (?P<item>.*?) ?\(line (?P<line>\d+)\)")
_GENERATED_CASE = re.compile(r"(.+?)(::case_\d+.*)?")  # as rstest names them


class _Target(NamedTuple):
    source: str  # its top file
    package: Path


class _Build:
    """What cargo said as it compiled."""

    def __init__(self, printed: str, root: Path) -> None:
        self._root = root
        self.programs: dict[str, _Target] = {}  # by file name
        self.crates: dict[str, _Target] = {}
        self.errors: dict[str, str] = {}  # by top file
        for event in map(json_object, printed.split("\n")):
            if "reason" in event:
                self._hear(event, printed)

    def _hear(self, event: dict[str, Any], printed: str) -> None:
        if event["reason"] == "compiler-artifact" and "path+file:" in event["package_id"]:
            target = _Target(self._source(event), Path(event["manifest_path"]).parent)
            if event["executable"]:
                self.programs[os.path.basename(event["executable"])] = target
            elif event["target"]["doctest"]:
                self.crates[event["target"]["name"].replace("-", "_")] = target
        elif event["reason"] == "compiler-message" and event["message"]["level"] == "error":
            source = self._source(event)
            self.errors[source] = self.errors.get(source, "") + event["message"]["rendered"]
        elif event["reason"] == "build-finished" and not event["success"] and not self.errors:
            self.errors[""] = printed.partition("\nerror")[2]  # such as a build script's

    def _source(self, event: dict[str, Any]) -> str:
        source = from_root(event["target"]["src_path"], self._root)
        return "" if source.startswith("../") else source

    def target_of(self, header: re.Match[str]) -> _Target:
        unknown = _Target("", self._root)
        if header["crate"]:
            return self.crates.get(header["crate"].replace("-", "_"), unknown)
        return self.programs.get(os.path.basename(header["program"]), unknown)


def _states(printed: str) -> dict[str, State]:
    """What a test's child prints can break up the test's line, so the closing list of failures has the last word."""
    has_ended = wrapper.SUITE_ENDS.search(printed) is not None
    failures = {line.strip() for block in _FAILURES.findall(printed)[-1:] for line in block.splitlines()}
    tests = list(_TEST.finditer(printed.partition("\nfailures:\n")[0]))
    states = {}
    for test in tests:
        has_crashed = not has_ended and not test["outcome"] and test is tests[-1]
        if test["outcome"] == "FAILED" or has_crashed:
            states[test["name"]] = State.FAILED
        else:
            states[test["name"]] = State.SKIPPED if test["outcome"] == "ignored" else State.PASSED
    states |= dict.fromkeys(failures, State.FAILED)
    if not has_ended and wrapper.SUITE_STARTS.search(printed) and all(test["outcome"] for test in tests):
        states[""] = State.FAILED  # one of its threads never ended, and nothing says which
    return states


def _doctest_file(path: str, package: Path, root: Path) -> str:
    """The path starts at the workspace, or in an older Rust at the package."""
    candidates = [folder / path for folder in (package, *package.parents)]
    return from_root(next(filter(os.path.exists, candidates), candidates[0]), root)


def _place(test: str) -> tuple[str, int]:
    """Doctests of one item differ only in their lines, so they are put in that order and then numbered."""
    doctest = _DOCTEST.match(test)
    return (doctest["file"], int(doctest["line"])) if doctest else (test, 0)


def _suite_results(printed: str, target: _Target, root: Path) -> list[Result]:
    messages = dict(_PRINTED.findall(printed))
    states = _states(printed)
    results = []
    for test in sorted(states, key=_place):
        state = states[test]
        message = messages.get(test, UNFINISHED).strip()[:MOST_MESSAGE] if state is State.FAILED else ""
        if doctest := _DOCTEST.match(test):
            file = _doctest_file(doctest["file"], target.package, root)
            results.append(Result(file, f"doctest {doctest['item']}".strip(), state, message=message))
        else:
            parts = _GENERATED_CASE.fullmatch(test)
            name, case = parts.groups("") if parts else ("", "")
            results.append(Result(target.source, name, state, case, message))
    return results


def _results(printed: str, root: Path) -> list[Result]:
    build = _Build(printed, root)
    results = [Result(file, "", State.NOT_LOADED, message=error[:MOST_MESSAGE]) for file, error in build.errors.items()]
    headers = list(_HEADER.finditer(printed))
    ends = [header.start() for header in headers[1:]] + [len(printed)]
    for header, end in zip(headers, ends, strict=False):
        results += _suite_results(printed[header.end() : end], build.target_of(header), root)
    return results


def _listen(loan: Loan) -> None:
    """Beside the checkout, what was built outlives each cleaning. Git dates a file anew whenever it changes it."""
    loan.variables[wrapper.TARGET_VARIABLE] = str(loan.root.parent / "cargo-target")
    wrappers.wrap(loan, "cargo", wrapper.__name__)


def _read(finished: Finished) -> list[Result] | None:
    reports = wrappers.reports_of("cargo", finished.folder)
    if not reports:
        return None
    return [result for report in reports for result in _results(wrappers.recorded(report), finished.root)]


REPORTS = Reports(
    _listen,
    _read,
    # A missing type, trait, struct, function, import, module, field or method; a missing parameter; a missing macro
    missing_name=r"\bE0(412|405|422|425|432|433|531|560|583|599|609|061)\b|cannot find macro",
)
