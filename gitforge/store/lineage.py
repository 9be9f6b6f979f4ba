"""Where a branch was cut from, as the reflog remembers it."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from gitforge.git import Git, lines_in

_FORMAT = ("--walk-reflogs", "--date=unix", "--format=%H %gD %gs", "--no-show-signature")
_CUT = re.compile(
    r"(?P<commit>\w+) refs/heads/(?P<branch>\S+)@\{(?P<time>\d+)\} "
    r"branch: (?:Created from|Reset to) (?P<start>.+)"
)
_SWITCH = re.compile(r"(?P<commit>\w+) HEAD@\{(?P<time>\d+)\} checkout: moving from (?P<old>\S+) to (?P<new>\S+)")
_MOST_SECONDS_TO_SWITCH = 60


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
        for line in reversed(newest_first):
            if entry := _CUT.fullmatch(line):
                parent = self._parent(entry["branch"], entry["commit"], int(entry["time"]), entry["start"])
                self._cuts[entry["branch"]] = Cut(entry["commit"], parent)

    def _parent(self, branch: str, commit: str, time: int, start: str) -> str | None:
        """`start` is the revision as it was typed, such as `main~2`."""
        ref = re.split(r"[~^]|@\{", start)[0]
        name = ref.removeprefix("refs/heads/").removeprefix("refs/remotes/")
        if name not in ("HEAD", "@"):
            return name or None
        # `git switch -c` says only "HEAD". HEAD's own reflog says which branch was left at that moment.
        for switch in self._switches:
            came_at_once = 0 <= switch.time - time <= _MOST_SECONDS_TO_SWITCH
            if switch.new_branch == branch and switch.commit == commit and came_at_once:
                return switch.old_branch
        return None

    @cached_property
    def _switches(self) -> list[_Switch]:
        """Oldest first."""
        newest_first = self._git.lines("log", *_FORMAT, "--grep-reflog=^checkout: ", "--ignore-missing", "HEAD", "--")
        switches = []
        for line in reversed(newest_first):
            if entry := _SWITCH.fullmatch(line):
                switches.append(_Switch(entry["commit"], int(entry["time"]), entry["old"], entry["new"]))
        return switches
