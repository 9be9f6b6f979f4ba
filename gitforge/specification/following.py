"""Follows a test from the commit that merged it, through moves and renamings, to a later one."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from gitforge.git import Git
from gitforge.languages import file_kinds
from gitforge.store import history
from gitforge.verdict.versions import content

Body = tuple[bytes, ...]


class Test(NamedTuple):
    """An id in its parts, such as `tests/a.py`, `TestCart::`, `test_total` and `[empty]`."""

    file: str
    group: str = ""
    title: str = ""  # as its source has it; empty where that is not known
    case: str = ""
    may_be_regrouped: bool = False  # whether it is known to be the same test, in whatever class or group

    @property
    def id(self) -> str:
        return "::".join(filter(None, (self.file, self.group + self.title + self.case)))

    def is_reported_as(self, test_id: str) -> bool:
        if test_id == self.id or not self.may_be_regrouped:
            return test_id == self.id
        ending = re.escape(self.title + self.case)
        return re.fullmatch(rf"(?s){re.escape(self.file)}::(.*\W)?{ending}", test_id) is not None


class Follower:
    def __init__(self, git: Git, target: str) -> None:
        self._git = git
        self._target = target
        self._bodies: dict[tuple[str, str], dict[str, Body]] = {}

    def follow(self, test_id: str, since: str) -> Test:
        """A test that cannot be followed is given back as it was."""
        file, _, name = test_id.partition("::")
        as_it_was = Test(file, name)
        git = self._git
        if not name or not git.commit(since) or git.file_at(since, file) == git.file_at(self._target, file):
            return as_it_was
        old_bodies = self._bodies_at(since, file)
        test = in_parts(test_id, old_bodies)
        if test is None:
            return as_it_was
        if body := self._bodies_at(self._target, file).get(test.title):
            return test._replace(may_be_regrouped=body == old_bodies[test.title])
        return self._through_history(test, since) or as_it_was

    def _through_history(self, test: Test, since: str) -> Test | None:
        """Each commit that takes the test out of its file must add its successor."""
        while test.title not in self._bodies_at(self._target, test.file):
            span = ("--first-parent", f"{since}..{self._target}", "--", f":(top,literal){test.file}")
            touching = history.commits(self._git, *span)[::-1]
            gone = next((each for each in touching if test.title not in self._bodies_at(each.oid, test.file)), None)
            successor = self._successor(test, gone.parents[0], gone.oid) if gone and gone.parents else None
            if gone is None or successor is None:
                return None
            test = successor
            since = gone.oid
        return test

    def _successor(self, test: Test, before: str, after: str) -> Test | None:
        """A new test with its body, or else with its title."""
        from gitforge.verdict.code import test_bodies

        old_body = self._bodies_at(before, test.file).get(test.title)
        if old_body is None:
            return None
        alike = []
        namesakes = []
        for change in history.difference(self._git, before, after):
            if file_kinds.kind(change.path) not in ("test", file_kinds.kind(test.file)):
                continue
            earlier = self._bodies_at(before, change.path)
            for title, body in self._bodies_at(after, change.path).items():
                candidate = test._replace(file=change.path, title=title, may_be_regrouped=True)
                if title not in earlier and test_bodies.has_only_grown(old_body, body):
                    alike.append(candidate)
                if title not in earlier and title == test.title:
                    namesakes.append(candidate)
        return next(iter([*(each for each in alike if each in namesakes), *alike, *namesakes]), None)

    def _bodies_at(self, commit: str, path: str) -> dict[str, Body]:
        from gitforge.verdict.code import test_bodies  # slow to load, and a file that is unchanged needs none

        entry = self._git.file_at(commit, path)
        if entry is None:
            return {}
        if (path, entry.oid) not in self._bodies:
            self._bodies[path, entry.oid] = test_bodies.bodies(path, content(self._git, entry))
        return self._bodies[path, entry.oid]


def in_parts(test_id: str, titles: Iterable[str]) -> Test | None:
    """None if it has none of these titles."""
    file, _, name = test_id.partition("::")
    for title in sorted((title for title in titles if title in name), key=len, reverse=True):
        if parts := re.fullmatch(rf"(?s)(|.*?\W){re.escape(title)}(|[\[/(].*)", name):
            return Test(file, parts[1], title, parts[2])
    return None
