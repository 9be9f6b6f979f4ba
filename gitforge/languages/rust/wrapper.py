"""Runs `cargo test` so that it goes on after a failure and says what it built, and keeps all that it prints."""

import os
import re

from gitforge.languages import wrappers
from gitforge.languages.reading import json_object

TARGET_VARIABLE = "GIT_FORGE_CARGO_TARGET"
SUITE_STARTS = re.compile(r"(?m)^running \d+ tests?$")
SUITE_ENDS = re.compile(r"(?m)^test result: ")

_TAKES_A_VALUE = ("--color", "--config", "-C", "-Z")
# These would hide a test's line, break it up, or stop the run.
_DROPPED = ("-q", "--quiet", "--no-fail-fast", "--fail-fast", "--nocapture", "--no-capture")
_DROPPED_WITH_VALUE = ("--message-format", "--format")


def _subcommand_index(command: list[str]) -> int:
    for index in range(1, len(command)):
        if not command[index].startswith(("-", "+")) and command[index - 1] not in _TAKES_A_VALUE:
            return index
    return 0


def _kept(words: list[str]) -> list[str]:
    return [
        word
        for previous, word in zip(["", *words], words, strict=False)
        if word not in _DROPPED
        and word.partition("=")[0] not in _DROPPED_WITH_VALUE
        and previous not in _DROPPED_WITH_VALUE
    ]


def _for_the_log(line: str) -> str:
    event = json_object(line)
    if "reason" not in event:
        return line
    return str(event["message"]["rendered"] or "") if event["reason"] == "compiler-message" else ""


def main(command: list[str]) -> int:
    index = _subcommand_index(command)
    if command[index] not in ("test", "t") or "--no-run" in command:
        wrappers.hand_over(command)
    report = wrappers.claim("cargo")
    os.environ.setdefault("CARGO_TARGET_DIR", os.environ[TARGET_VARIABLE])
    os.environ.pop("RUST_TEST_NOCAPTURE", None)
    os.environ["CARGO_TERM_QUIET"] = "false"
    command = [*_kept(command[: index + 1]), "--no-fail-fast", "--message-format=json", *_kept(command[index + 1 :])]
    code = wrappers.record(command, report, _for_the_log)
    printed = wrappers.recorded(report)
    if len(SUITE_STARTS.findall(printed)) > len(SUITE_ENDS.findall(printed)):
        # A test took its process down. Only with one thread is a test named before it runs.
        os.environ["RUST_TEST_THREADS"] = "1"
        report.write_bytes(b"")
        wrappers.record(command, report, lambda _: "")
    return code
