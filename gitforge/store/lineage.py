"""Where a branch was cut from, as the reflog remembers it."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from gitforge.git import Git, lines_in

_FORMAT = ("--walk-reflogs", "--date=unix", "--format=%H %gD %gs", "--no-show-signature")
_CUT = re.compile(r"(\w+) refs/heads/(\S+)@\{(\d+)\} branch: (?:Created from|Reset to) (.+)")
_SWITCH = re.compile(r"(\w+) HEAD@\{(\d+)\} checkout: moving from (\S+) to (\S+)")


class Cut(NamedTuple):
    commit: str
    parent: str | None  # the branch, local or remote-tracking, if the reflog names one


class _Switch(NamedTuple):
    commit: str
    time: int
    old_branch: str
    new_branch: str


class Lineage:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._cuts: dict[str, Cut | None] = {}

    def cut(self, branch: str) -> Cut | None:
        """None where the reflog is off or has expired."""
        self.load([branch])
        return self._cuts[branch]

    def load(self, branches: Iterable[str]) -> None:
        """Reads the reflogs of all these branches with one call."""
        unread = [branch for branch in branches if branch not in self._cuts]
        if not unread:
            return
        self._cuts |= dict.fromkeys(unread)
        refs = lines_in(f"refs/heads/{branch}" for branch in unread)
        newest_first = self._git.lines(
            "log", *_FORMAT, "--grep-reflog=^branch: ", "--ignore-missing", "--stdin", stdin=refs
        )
        for match in filter(None, map(_CUT.fullmatch, reversed(newest_first))):
            commit, branch, time, start = match.groups()
            self._cuts[branch] = Cut(commit, self._parent(branch, commit, int(time), start))

    def _parent(self, branch: str, commit: str, time: int, start: str) -> str | None:
        name = re.split(r"[~^]|@\{", start)[0].removeprefix("refs/heads/").removeprefix("refs/remotes/")
        if name not in ("HEAD", "@"):
            return name or None
        # `git switch -c` says only "HEAD". HEAD's own reflog says which branch was left at that moment.
        for switch in self._switches:
            if switch.new_branch == branch and switch.commit == commit and 0 <= switch.time - time <= 60:
                return switch.old_branch
        return None

    @cached_property
    def _switches(self) -> list[_Switch]:
        """Oldest first."""
        lines = self._git.lines("log", *_FORMAT, "--grep-reflog=^checkout: ", "--ignore-missing", "HEAD", "--")
        matches = filter(None, map(_SWITCH.fullmatch, reversed(lines)))
        return [_Switch(match[1], int(match[2]), match[3], match[4]) for match in matches]
