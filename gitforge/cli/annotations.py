"""Remarks that a CI system shows beside a pull request's lines."""

import hashlib
import json
from collections.abc import Sequence
from typing import Literal, NamedTuple

from gitforge import secrets
from gitforge.auditing.result import Audit
from gitforge.pages import summary
from gitforge.verdict.findings import Finding

MOST_OF_AN_AUDIT = 10

Level = Literal["error", "warning", "notice"]

_GITLAB_SEVERITIES = {"error": "critical", "warning": "major", "notice": "info"}


class Annotation(NamedTuple):
    level: Level
    text: str
    path: str = ""
    lines: range = range(0)


def of_audit(audit: Audit) -> list[Annotation]:
    """The findings, and then the lines to read."""
    annotations = [_of_finding(finding, audit) for finding in audit.findings if finding.fails or finding.waits]
    for passage in summary.to_read(audit.lines):
        annotations.append(Annotation("notice", f"Read this: {passage.reason}", passage.path, passage.numbers))
    return [each._replace(text=secrets.redact(each.text)) for each in annotations[:MOST_OF_AN_AUDIT]]


def _of_finding(finding: Finding, audit: Audit) -> Annotation:
    """One with no file of its own goes to its test's, or else to the first that changes."""
    test_files = [test.partition("::")[0] for test in finding.tests if "::" in test]
    path = [*finding.paths, *test_files, audit.files[0].path][0]
    lines = range(finding.line, finding.line + 1) if finding.line else range(0)
    return Annotation("error" if finding.fails else "warning", finding.text, path, lines)


def for_gitlab(annotations: Sequence[Annotation]) -> str:
    entries = []
    for annotation in annotations:
        entries.append(
            {
                "description": annotation.text,
                "check_name": "git forge audit",
                "fingerprint": hashlib.sha256(ascii(annotation).encode()).hexdigest(),
                "severity": _GITLAB_SEVERITIES[annotation.level],
                "location": {"path": annotation.path, "lines": {"begin": annotation.lines.start or 1}},
            }
        )
    return json.dumps(entries, indent=2) + "\n"
