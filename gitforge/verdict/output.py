"""Reads a test runner's output: which tests failed, and whether any ran."""

import re

from gitforge import secrets
from gitforge.text import as_seen
from gitforge.verdict.shell import Ran

_FAILED = re.compile(
    "|".join(
        (
            r"^(?:FAILED|ERROR) (\S+::.+?)(?: - .*)?$",  # pytest
            r"^(?:FAIL|ERROR): (\S+) \((?!unittest\.loader)",  # unittest
            r"^\s*not ok \d+ (?:- )?(.+?)(?: #.*)?$",  # TAP
            r"^\s*✖ (?!failing tests)(.+?) \([\d.]+m?s\)$",  # node:test
            r"^\s*● (?!Test suite failed|Console)(.+)$",  # jest
            r"^\s*FAIL .*?\S+ > (.+)$",  # vitest
            r"^\s{4,}\d+\) (.+)$",  # mocha
            r"^\s*--- FAIL: (\S+)",  # go
            r"^test (.+?) \.\.\. FAILED$",  # cargo
            r"^\[ERROR\] (\S+?)(?: --)? +Time elapsed.*<<<",  # maven
            r"^(\S+ > .+) FAILED$",  # gradle
            r"^rspec \S+ # (.+)$",
        )
    ),
    re.MULTILINE,
)
_FILE = re.compile(r"\.[cm]?[jt]sx?$")
_NOT_LOADED = re.compile(
    r"ImportError|ModuleNotFoundError|errors? during collection|SyntaxError|Cannot find (?:module|package)"
    r"|ERR_MODULE_NOT_FOUND|Failed to (?:resolve import|load url)|Failed Suites|Test suite failed to run"
    r"|\[(?:build|setup) failed\]|could not compile|COMPILATION ERROR|Compilation failed|LoadError"
)
_NO_RUNNER = re.compile(r"(?m)^\S*python[\d.]*: No module named|npx canceled due to missing packages|^ERROR: usage: ")
# For each runner: what shows that it spoke, and what shows that at least one test really ran.
_SUMMARIES = (
    (
        r"(?m)^(?:=+ )?(?:no tests ran|\d+ (?:skipped|deselected|xfailed)\b).* in [\d.]+s",
        r"\d+ (?:passed|failed|errors?)\b",
    ),
    (r"(?m)^Ran \d+ tests? in ", r"Ran (?!0 )(\d+) tests? in .*\s+(?!\s*OK \(skipped=\1\))"),
    (r"(?m)^[#ℹ] pass \d", r"(?m)^[#ℹ] (?:pass|fail) [1-9]"),
    (r"\[no test files\]|no tests to run", r"(?m)^(?:ok\s(?!.*no tests to run)|FAIL)"),
    (r"(?m)^test result: ", r"(?m)^test result: .*\b[1-9]\d* (?:passed|failed)"),
    (r"No tests? (?:files )?found|(?m:^\s*Tests:? +\d+ (?:skipped|todo))", r"\d+ (?:passed|failed)"),
    (r"(?m)^\s+0 passing", r"\d+ failing"),
    (r"No tests to run\.|Tests run: 0,", r"Tests run: [1-9]"),
)


def _plain(ran: Ran) -> str:
    return as_seen(ran.output).replace("\r\n", "\n")


def failed_tests(ran: Ran) -> list[str]:
    """Tests by name. A whole file that would not load is no test."""
    names = (secrets.redact("".join(groups).strip()) for groups in _FAILED.findall(_plain(ran)))
    return [name for name in dict.fromkeys(names) if not _FILE.search(name)]


def could_not_load(ran: Ran) -> bool:
    return _NOT_LOADED.search(_plain(ran)) is not None


def why_not_run(ran: Ran) -> str | None:
    """Why a run says nothing about the code, whatever its exit code."""
    text = _plain(ran)
    if ran.code is None:
        return "timed out; forge.timeout sets the limit in seconds"
    if ran.code in (126, 127) or (ran.code and _NO_RUNNER.search(text)):
        return f"its command was not found or not understood (exit {ran.code})"
    if any(re.search(spoke, text) and not re.search(tested, text) for spoke, tested in _SUMMARIES):
        return None if ran.code and could_not_load(ran) else "no test ran"
    return None
