"""Which of a scope's changes to a path still stand."""

import pytest

from gitforge.git import Change, Entry
from gitforge.store.undoing import PathHistory


def standing(*steps):
    """A step is who made it, and the content before and after, with `-` for no file. Its id is its number."""
    history = PathHistory()
    for number, step in enumerate(steps, 1):
        who, *contents = step.split()
        old, new = (None if content == "-" else Entry("100644", content) for content in contents)
        if who == "scope":
            history.changed_by_scope(Change("file", old, new), str(number))
        else:
            history.changed_by_others(Change("file", old, new))
    return [int(commit) for commit in history.standing()]


@pytest.mark.parametrize(
    ("steps", "commits"),
    [
        (["scope a b"], [1]),
        (["scope a b", "scope b c"], [1, 2]),
        (["scope a b", "scope b c", "scope c a"], []),
        (["scope - a", "scope a -"], []),
        (["scope a b", "scope b a", "scope a b"], [3]),
        (["scope a b", "others b a"], []),
        (["scope a b", "others b c"], [1]),
        (["scope a b", "others b c", "scope c d", "scope d c"], [1]),
        (["scope a b", "scope a c", "scope c a"], [1]),
    ],
)
def test_a_change_stands_until_the_content_before_it_is_back(steps, commits):
    assert standing(*steps) == commits
