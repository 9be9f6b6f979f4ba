import tomllib

import pytest

from gitforge import markdown
from gitforge.steps import grill
from gitforge.steps.step import About

WHICH = "Which `login` is meant: `src/shop/admin.py` or `src/shop/auth.py`?"


def allowed(files):
    return tomllib.loads(files["contract.toml"])["bounds"]["allow"]


@pytest.mark.parametrize(
    ("prompt", "asked"),
    [
        ("Limit `login`", [About.WHICH, About.DONE]),
        ("Frobnicate the quux", [About.WHERE, About.DONE]),
        ("Fix `invoice_total`. Done when `make check` passes.", []),
        ("Fix the typo in the README", []),
    ],
)
def test_each_question_says_what_it_is_about(drafter, prompt, asked):
    assumptions = markdown.read(drafter.new(prompt)["grill.md"]).items("Assumptions")
    assert [question.value("about") for question in assumptions] == asked
    assert [grill.about(question) for question in assumptions] == asked


def test_a_reworded_choice_still_rules_out_the_other_file(drafter):
    files = drafter.new("Limit `login`", {WHICH: "src/shop/admin.py"})
    files = drafter.edited(files, "grill.md", "Which `login` is meant", "The `login` of")
    assert "src/shop/admin.py" in allowed(files)
    assert "src/shop/auth.py" not in allowed(files)


def test_a_reworded_question_of_proof_is_still_followed(drafter):
    files = drafter.new("Round `invoice_total`", {"What shows that it is done?": "`make check`"})
    reworded = drafter.edited(files, "grill.md", "What shows that it is done", "How do we know")
    assert 'make check"' in reworded["plan.toml"]
    assert reworded["GOAL.md"] == files["GOAL.md"]


def test_a_decision_beats_an_assumption():
    document = markdown.read(
        "## Decisions\n- Q1 Done?\n  - answer: mine\n  - about: done\n"
        "## Assumptions\n- Q2 Finished?\n  - answer: theirs\n  - about: done\n"
    )
    assert grill.done_answer(document) == "mine"


def test_an_unknown_about_is_refused(drafter):
    document = markdown.read("## Demands\n- D1 Fix it\n## Assumptions\n- Q1 Why?\n  - about: why\n")
    assert grill.STEP.problems(document, drafter.context({})) == [
        "grill.md:4: Q1's about must be one of where, which, done, restriction; or leave the key out"
    ]
