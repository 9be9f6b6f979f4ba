"""Each merged requirement, with its tests as they are called now."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import NamedTuple

from gitforge.git import Git
from gitforge.specification import catalogue
from gitforge.specification.following import Follower, Test
from gitforge.store.archive import Summary, key_of


class State(StrEnum):
    HOLDS = "holds"
    BROKEN = "broken"
    ORPHANED = "orphaned"  # none of its tests runs any more
    UNCHECKED = "unchecked"


class Promise(NamedTuple):
    scope: str
    id: str
    text: str
    tests: Sequence[Test]
    title: str  # its scope's
    commit: str  # the last that brought its work
    is_proven: bool
    superseded_by: str | None
    state: State | None = None
    reason: str = ""  # for any state but `holds`

    @property
    def key(self) -> str:
        return key_of(self.scope, self.id)

    def is_shown_by(self, test_id: str) -> bool:
        return any(test.is_reported_as(test_id) for test in self.tests)


def of(git: Git, merged: Sequence[Summary], target: str, path: str = "") -> list[Promise]:
    """With a `path`, only those of the scopes that changed something there, or that have a test there now."""
    successors = catalogue.successors(merged)
    follower = Follower(git, target)
    promises = []
    for summary in merged:
        commit = summary.commits[-1]
        is_there = _any_is_in(path, summary.paths)
        for each in summary.requirements:
            successor = successors.get(key_of(summary.scope, each.id))
            tests = [follower.follow(test, commit) for test in each.tests]
            if is_there or _any_is_in(path, [test.file for test in tests]):
                about = (summary.title, commit, summary.is_proven, successor)
                promises.append(Promise(summary.scope, each.id, each.text, tests, *about))
    return promises


def _any_is_in(place: str, paths: Collection[str]) -> bool:
    return not place or any(f"{path}/".startswith(f"{place}/") for path in paths)
