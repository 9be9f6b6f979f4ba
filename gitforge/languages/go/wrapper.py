"""Runs `go test` with `-json`, and prints what it would have printed without."""

import json
import os
import re
from collections import defaultdict

from gitforge.languages import wrappers
from gitforge.languages.reading import json_object

_HASTY = ("-vet=off", "-gcflags=-N -l -dwarf=false")  # these halve the time of a build


class _PlainOutput:
    """Unless it is verbose, Go shows what a test printed only if the test fails."""

    def __init__(self, is_verbose: bool) -> None:
        self._is_verbose = is_verbose
        self._held: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)  # by package, then by test

    def of(self, line: str) -> str:
        event = json_object(line)
        if not event:
            return line
        output = str(event.get("Output", ""))
        test = event.get("Test")
        held = self._held[event.get("Package", "")]
        if self._is_verbose:
            return output
        if not test:
            unfinished = "".join(text for texts in held.values() for text in texts)
            held.clear()
            return unfinished + output
        if event["Action"] in ("pass", "skip"):
            held.pop(test, None)
        elif not output.startswith("=== "):
            held.setdefault(test, []).append(output)
        return ""


def _has_flag(arguments: list[str], name: str) -> bool:
    return any(re.fullmatch(rf"--?(test\.)?{name}(=true)?", argument) for argument in arguments)


def main(command: list[str]) -> int:
    go, *arguments = command
    folder = os.getcwd()
    if arguments[:1] == ["-C"] and arguments[2:3] == ["test"]:
        arguments = ["test", *arguments[:2], *arguments[3:]]
    if arguments[:1] != ["test"] or _has_flag(arguments, "c"):
        wrappers.hand_over(command)
    first = arguments[:1]
    if arguments[1:2] == ["-C"]:  # Go takes it only before the other flags
        first = arguments[:3]
        folder = os.path.join(folder, first[-1])
    rest = [argument for argument in arguments[len(first) :] if not _has_flag([argument], "failfast")]
    report = wrappers.claim("go")
    if json.loads((report.parent / "order.json").read_bytes())["builds_hastily"]:
        rest = [*_HASTY, *rest]
    named_files = [argument for argument in rest if argument.endswith(".go")]
    if named_files:
        folder = os.path.join(folder, os.path.dirname(named_files[0]))
    report.write_text(json.dumps({"folder": folder}) + "\n", encoding="ascii")
    shown = str if _has_flag(rest, "json") else _PlainOutput(_has_flag(rest, "v")).of
    return wrappers.record([go, *first, "-json", "-count=1", "-failfast=false", *rest], report, shown)
