"""The specification as of a checkout, and its views."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, Literal, NamedTuple

from gitforge.git import EMPTY_TREE
from gitforge.model.paths import from_root
from gitforge.specification import catalogue, promises
from gitforge.specification.promises import Promise, State
from gitforge.store.scopes import Store
from gitforge.text import Progress, count, quiet
from gitforge.verdict import uncommitted

TONES: dict[State, Literal["good", "bad", "wait"]] = {
    State.HOLDS: "good",
    State.BROKEN: "bad",
    State.ORPHANED: "bad",
    State.UNCHECKED: "wait",
}


class Spec(NamedTuple):
    path: str  # from the root; empty for all of it
    requirements: Sequence[Promise]
    superseded: Sequence[Promise]

    @property
    def passed(self) -> bool:
        return not any(each.state in (State.BROKEN, State.ORPHANED) for each in self.requirements)

    @property
    def by_scope(self) -> list[list[Promise]]:
        grouped: dict[str, list[Promise]] = {}
        for each in self.requirements:
            grouped.setdefault(each.scope, []).append(each)
        return list(grouped.values())

    @property
    def totals(self) -> str:
        """Such as `3 requirements of 2 scopes; holds: 2, broken: 1`."""
        states = Counter(each.state for each in self.requirements)
        counted = ", ".join(f"{state}: {states[state]:,}" for state in State if states[state])
        size = f"{count(len(self.requirements), 'requirement')} of {count(len(self.by_scope), 'scope')}"
        return f"{size}; {counted}" if counted else size

    def data(self) -> dict[str, Any]:
        def record(promise: Promise) -> dict[str, Any]:
            return promise._asdict() | {"tests": [test.id for test in promise.tests]}

        return {
            "passed": self.passed,
            "requirements": list(map(record, self.requirements)),
            "superseded": list(map(record, self.superseded)),
        }

    def render(self, template: str) -> str:
        from gitforge.pages import templates  # slow to load

        return templates.render(template, spec=self, tones=TONES)


def spec(store: Store, path: str = "", check: bool = False, yes: bool = False, progress: Progress = quiet) -> Spec:
    """A check takes the files as they are, committed or not."""
    git = store.git
    place = from_root(path, git.layout.prefix, git.layout.top) if path else ""
    merged = catalogue.merged(store)
    head = git.commit("HEAD") or EMPTY_TREE
    if not merged or head == EMPTY_TREE:
        return Spec(place, [], [])
    committed = nullcontext(uncommitted.Snapshot(git, head, []))
    with uncommitted.snapshot(git, head) if check and git.layout.top else committed as files:
        every = promises.of(files.git, merged, files.commit, place)
        standing = [each for each in every if not each.superseded_by]
        if check:
            from gitforge.specification import checking  # slow to load

            standing = checking.check(store, files.git, files.commit, standing, yes, progress)
    return Spec(place, standing, [each for each in every if each.superseded_by])
