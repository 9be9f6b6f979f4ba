"""What `change.html` is given."""

from gitforge.pages import altered, diff
from gitforge.verdict.findings import Judgement
from gitforge.verdict.patch import Patch


def values(patch: Patch | None, judgement: Judgement) -> dict[str, object]:
    """With no patch, the page holds no code."""
    return {
        "judgement": judgement,
        "diffs": {file.path: file for file in diff.of(patch, judgement.lines)} if patch else {},
        "altered": altered.of(patch, judgement) if patch else [],
    }
