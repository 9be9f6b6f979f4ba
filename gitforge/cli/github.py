"""What `check --github` adds: annotations, and the job's summary."""

import os

from gitforge.gates import templates
from gitforge.gates.check import Checked
from gitforge.gates.objections import Objection
from gitforge.text import harmless, one_line

MOST_ANNOTATIONS = 50


def report(checked: Checked) -> None:
    for objection in checked.objections[:MOST_ANNOTATIONS]:
        print(_annotation(objection))
    if summary_file := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary_file, "a", encoding="utf-8") as file:
            file.write(templates.render("summary.md", **checked._asdict()))


def _annotation(objection: Objection) -> str:
    command = "error"
    if objection.path:
        command += f" file={_escaped(one_line(objection.path), '%:,')},title=git forge"
    message = _escaped(f"{one_line(str(objection))}\n{objection.hint}", "%\r\n")
    return "::" + harmless(f"{command}::{message}")


def _escaped(text: str, special: str) -> str:
    return "".join(f"%{ord(character):02X}" if character in special else character for character in text)
