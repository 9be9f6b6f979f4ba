import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import PROMPT

from gitforge.model import brief


@pytest.mark.parametrize("prompt", ["Limit `login`", "Wrong status after failed attempts"])
def test_the_keys_between_steps_stay_out_of_the_goal(drafter, prompt):
    text = drafter.new(prompt)["GOAL.md"]
    assert "about:" not in text
    assert "match:" not in text


@pytest.mark.parametrize("prompt", [PROMPT, "Add `limit` to src/shop/auth.py, export the rows and document it"])
def test_a_drafted_goal_follows_its_own_contract_and_plan(drafter, prompt):
    files = drafter.new(prompt)
    assert brief.following(files["GOAL.md"], *data(files)) == files["GOAL.md"]


@pytest.mark.parametrize("ending", ["", "\n## Background\n\n```\n## Units\n- U1 pasted\n"])
def test_a_goal_follows_and_keeps_all_else(drafter, ending):
    files = drafter.new(PROMPT)
    contract, plan = data(files)
    contract["bounds"]["create"] = ["src/*.py"]
    plan["units"][0]["proof"] = ["make a", r"b \1"]
    written = files["GOAL.md"].replace("## Bounds", "Mind the clock.\n\n## Bounds") + ending
    expected = written.replace("`pytest {changed_tests}`", r"`make a`, `b \1`")
    expected = expected.replace("`src/shop/**/*.py`", "`src/*.py`")
    assert brief.following(written, contract, plan).replace("Mind the clock.\n\n", "") == expected.replace(
        "Mind the clock.\n\n", ""
    )
    assert "Mind the clock." in brief.following(written, contract, plan)


@given(st.lists(st.sampled_from(["## Units", "- U1 x", "  - covers: R1", "```", "> ", "\n", "\r", " "])).map("".join))
def test_anyone_elses_goal_keeps_every_byte(text):
    assert brief.following(text, {"bounds": {"allow": ["b.py"]}}, {"units": []}) == text


def data(files):
    return tomllib.loads(files["contract.toml"]), tomllib.loads(files["plan.toml"])
