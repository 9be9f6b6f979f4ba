import re

import pytest

from gitforge.markdown import item, read
from gitforge.model.facts import Match
from gitforge.steps import format_1
from gitforge.steps.step import About

WHICH = "Which `login` is meant: `src/shop/admin.py` or `src/shop/auth.py`?"


def as_released(text):
    return re.sub(r"  - (about|match): \w+\n", "", text)


@pytest.mark.parametrize(
    ("question", "about"),
    [
        ("What shows that it is done?", About.DONE),
        ("Nothing in the repository matches the request. Where does the change go?", About.WHERE),
        (WHICH, About.WHICH),
        ("Which status is sent?", None),
    ],
)
def test_a_question_is_known_by_its_sentence(question, about):
    assert format_1.about(item("Q1", question)) is about


@pytest.mark.parametrize(
    ("lead", "match"),
    [
        ("`a.py:1` has the word login", Match.WORDS),
        ("`a.py:1` `f` has the words failed, login", Match.WORDS),
        ("`a.py:1` defines `login`", None),
    ],
)
def test_a_word_match_is_known_by_its_sentence(lead, match):
    assert format_1.match(item("L1", lead)) is match


@pytest.mark.parametrize(
    ("prompt", "answers"),
    [
        ("Wrong status after failed attempts", {}),
        ("Limit `login`", {WHICH: "src/shop/admin.py", "What shows that it is done?": "`make check`"}),
        ("Frobnicate the quux", {}),
    ],
)
@pytest.mark.parametrize("drafted", [["grill.md"], ["grill.md", "research.md"]])
def test_a_draft_without_the_keys_goes_on_to_the_same_files(drafter, prompt, answers, drafted):
    files = drafter.new(prompt, answers)
    released = {name: as_released(files[name]) for name in drafted}
    assert released["grill.md"] != files["grill.md"]
    assert drafter.resume(released | {"plan.html": files["plan.html"]}) == files | released


@pytest.mark.parametrize("name", ["grill.md", "research.md"])
def test_a_rerun_writes_the_keys_unless_the_last_run_did_not(drafter, name):
    text = drafter.new("Limit `login`")[name]
    fresh = read(text)
    released = read(as_released(text))
    assert format_1.in_format_of(released, fresh) == released
    assert format_1.in_format_of(fresh, fresh) == fresh
    assert format_1.in_format_of(read(""), fresh) == fresh
