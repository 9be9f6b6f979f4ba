"""What the readers of runners' reports share."""

import json
import os
from pathlib import Path
from typing import Any

from gitforge.languages.results import Finished, Result, State

MOST_MESSAGE = 2000


def from_root(path: str | Path, root: Path) -> str:
    return os.path.relpath(os.path.realpath(path), os.path.realpath(root))


def without_root(title: str, root: Path) -> str:
    """A test may be named after a file's whole path, and each checkout lies somewhere else."""
    return title.replace(f"{root}/", "").replace(str(root), ".")


def json_object(line: str) -> dict[str, Any]:
    """Empty for a line of other text."""
    if not line.startswith("{"):
        return {}
    try:
        return dict(json.loads(line))
    except ValueError:
        return {}


def streamed(finished: Finished, runner: str) -> list[Result] | None:
    """Reads what a listener of ours wrote as the tests ran: a JSON object a line.

    Each has a `key`, and replaces the earlier one with that key. One with no `state` only takes that one back.
    """
    reports = sorted(finished.folder.glob(f"{runner}-*.jsonl"))
    if not reports:
        return None
    results = []
    for report in reports:
        lines = report.read_text(encoding="utf-8", errors="replace").split("\n")
        latest = {entry["key"]: entry for entry in map(json_object, lines) if entry}
        results += [_result(entry, finished.root) for entry in latest.values() if "state" in entry]
    return results


def _result(entry: dict[str, Any], root: Path) -> Result:
    file = from_root(entry["file"], root) if entry.get("file") else ""
    name = without_root(" > ".join(entry["titles"]), root)
    return Result(file, name, State(entry["state"]), message=entry.get("message", "")[:MOST_MESSAGE])
