"""What two tips of one scope merge into."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitforge.errors import Refusal
from gitforge.store import merging
from gitforge.store.branch import Branch, Draft
from gitforge.store.merging import Side
from gitforge.store.snapshot import Snapshot

RECORD = "runs/run-0123456789abcdef/units/tree/U1.json"
PASS = '{"passed": true, "by": "us"}'

journals = st.lists(st.sampled_from(["- sealed\n", "- passed\n", "- failed\n"]), max_size=5).map("".join)


def merged(repo, path, ours, theirs, keep=None):
    """The text at a path, after both sides have written it."""
    branch = Branch(repo.store, "login")
    fork = branch.commit(None, [Draft("open", {"scope.toml": ""})])
    tips = [branch.commit(fork, [Draft("write", {path: text})]) for text in (ours, theirs)]
    sides = [Snapshot(branch.git, "login", tip) for tip in tips]
    return merging.merge(branch, *sides, "origin", keep).text(path)


@pytest.mark.parametrize("failure", ['{"passed": false}', '{"passed":false}', '{"passed": "yes"}', "[", "[]"])
def test_a_failed_or_malformed_record_stands_whichever_side_has_it(empty, failure):
    assert merged(empty, RECORD, ours=PASS, theirs=failure) == failure
    assert merged(empty, RECORD, ours=failure, theirs=PASS) == failure


def test_a_pass_that_holds_a_failure_inside_is_still_a_pass(empty):
    theirs = '{"passed": true, "without_the_change": {"passed": false}}'
    assert merged(empty, RECORD, ours='{"passed": false}', theirs=theirs) == '{"passed": false}'


@pytest.mark.parametrize("path", ["GOAL.md", "runs/note"])
def test_rival_files_need_a_choice(empty, path):
    with pytest.raises(Refusal, match="changed both here and on origin"):
        merged(empty, path, ours="a", theirs="b")


@pytest.mark.parametrize(("keep", "text"), [(Side.OURS, "a"), (Side.THEIRS, "b"), ("ours", "a"), ("theirs", "b")])
def test_the_chosen_side_wins(empty, keep, text):
    assert merged(empty, "GOAL.md", ours="a", theirs="b", keep=keep) == text


@given(journals, journals, journals)
def test_a_merged_journal_goes_on_from_ours_and_has_each_event_as_often_as_either_side(base, we_added, they_added):
    ours = base + we_added
    theirs = base + they_added
    journal = merging.merge_journals(base, ours, theirs)
    assert journal.startswith(ours)
    assert Counter(journal.splitlines()) == Counter(ours.splitlines()) | Counter(theirs.splitlines())
