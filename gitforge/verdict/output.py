"""Reads a test runner's output: which tests failed, and whether any ran."""

import re

from gitforge import secrets
from gitforge.languages.known import LANGUAGES, any_of
from gitforge.text import as_seen
from gitforge.verdict.shell import Ran

_OUTPUTS = [language.output for language in LANGUAGES]
_FAILED = re.compile(any_of(failure for output in _OUTPUTS for failure in output.failures), re.MULTILINE)
_FILE = re.compile(any_of(output.file_as_test for output in _OUTPUTS))
_NOT_LOADED = re.compile(any_of(output.not_loaded for output in _OUTPUTS))
_NO_RUNNER = re.compile(any_of(output.no_runner for output in _OUTPUTS), re.MULTILINE)
_SUMMARIES = [summary for output in _OUTPUTS for summary in output.summaries]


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
