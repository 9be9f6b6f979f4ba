"""What `--github` adds: annotations, and the job's summary."""

import os
import sys
from collections.abc import Sequence

from gitforge.cli.annotations import Annotation
from gitforge.text import harmless, one_line


def report(annotations: Sequence[Annotation], summary: str, as_json: bool) -> None:
    """GitHub reads commands from both streams."""
    for annotation in annotations:
        print(_command(annotation), file=sys.stderr if as_json else sys.stdout)
    if summary_file := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary_file, "a", encoding="utf-8") as file:
            file.write(summary)


def _command(annotation: Annotation) -> str:
    command: str = annotation.level
    if annotation.path:
        command += f" file={_escaped(one_line(annotation.path), '%:,')},title=git forge"
    if annotation.lines:
        command += f",line={annotation.lines[0]},endLine={annotation.lines[-1]}"
    message = _escaped(annotation.text, "%\r\n")
    return "::" + harmless(f"{command}::{message}")


def _escaped(text: str, special: str) -> str:
    return "".join(f"%{ord(character):02X}" if character in special else character for character in text)
