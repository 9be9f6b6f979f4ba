"""What an audit found."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gitforge.text import count, one_line
from gitforge.verdict.findings import Finding, Judgement, Line, Verdict

_NOUNS = {"source": "source file", "test": "test file", "doc": "doc"}


class File(NamedTuple):
    path: str
    kind: str


class Commit(NamedTuple):
    id: str
    subject: str
    body: str

    @property
    def reason(self) -> str:
        """The body's first paragraph, unless that is only trailers."""
        paragraph = self.body.partition("\n\n")[0]
        is_trailers = all(re.match(r"\w+(-\w+)+: ", line) for line in paragraph.split("\n"))
        return "" if is_trailers else one_line(paragraph, 500)


class Audit(NamedTuple):
    passed: bool
    verdict: Verdict
    title: str
    base: str
    tip: str
    commits: Sequence[Commit]  # oldest first
    uncommitted: Sequence[str]
    files: Sequence[File]
    is_repeated: bool  # whether an earlier audit of the same files gave this
    shown: Sequence[str]
    kept: int
    checks: Sequence[str]
    findings: Sequence[Finding]
    edited: Sequence[str]
    lines: Sequence[Line]
    unmapped: Sequence[str]
    notes: Sequence[str]

    @property
    def judgement(self) -> Judgement:
        return Judgement(**{name: getattr(self, name) for name in Judgement._fields if name in self._fields})

    @property
    def heading(self) -> str:
        return self.commits[0].subject if len(self.commits) == 1 else self.title

    @property
    def size(self) -> str:
        """Such as `2 source files, 1 test file`."""
        numbers = Counter(_NOUNS.get(file.kind, "other file") for file in self.files)
        parts = [count(numbers[noun], noun) for noun in (*_NOUNS.values(), "other file") if numbers[noun]]
        uncommitted = f" ({len(self.uncommitted):,} uncommitted)" if self.uncommitted else ""
        return (", ".join(parts) or "nothing has changed") + uncommitted

    def markdown(self) -> str:
        """For a pull request."""
        from gitforge.pages import templates  # slow to load

        return templates.render("audit.md", audit=self, judgement=self.judgement)
