"""Which of a scope's changes to a path still stand, and which were undone."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gitforge.git import Change, Entry
from gitforge.store.history import Commit


class _Streak(NamedTuple):
    """Changes of the scope's, each of which began where the one before had ended."""

    origin: Entry | None
    current: Entry | None
    commits: list[str]


class PathHistory:
    """Follows one path, oldest change first. Branches that are merged later each have a streak of their own."""

    def __init__(self) -> None:
        self._streaks: list[_Streak] = []

    def changed_by_scope(self, change: Change, commit: str) -> None:
        streak = self._continued_by(change)
        if streak is None:
            self._streaks.append(_Streak(change.old, change.new, [commit]))
            return
        self._streaks.remove(streak)
        if change.new != streak.origin:
            self._streaks.append(_Streak(streak.origin, change.new, [*streak.commits, commit]))

    def changed_by_others(self, change: Change) -> None:
        """Anyone may undo the scope's change. Building on it leaves it standing."""
        streak = self._continued_by(change)
        if streak and change.new == streak.origin:
            self._streaks.remove(streak)

    def standing(self) -> list[str]:
        """The scope's commits whose changes have not been undone."""
        return [commit for streak in self._streaks for commit in streak.commits]

    def _continued_by(self, change: Change) -> _Streak | None:
        for streak in reversed(self._streaks):
            if streak.current == change.old:
                return streak
        return None


def standing(
    paths: Iterable[str],
    commits: Iterable[Commit],
    by_scope: Mapping[str, list[Change]],
    by_others: Mapping[str, list[Change]],
) -> dict[str, set[str]]:
    """For each path, the scope's commits whose changes to it still show after `commits`, which are oldest first."""
    histories = {path: PathHistory() for path in paths}
    for commit in commits:
        for change in by_scope.get(commit.oid, ()):
            if change.path in histories:
                histories[change.path].changed_by_scope(change, commit.oid)
        for change in by_others.get(commit.oid, ()):
            if change.path in histories:
                histories[change.path].changed_by_others(change)
    return {path: set(followed.standing()) for path, followed in histories.items()}
