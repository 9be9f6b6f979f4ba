import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitforge.steps import goal

OLD = {"allow": ["a.py"]}
GOAL = """# Limits

## Bounds

Change only `a.py`. If the work needs more, stop and ask.

## Units

- U1 First
  - covers: R1
  - manual: look at it
- U2 Second
- U10 Tenth
  - proof: `pytest`
  - behaviour: same

## Background

```
- U2 pasted
  - proof: `theirs`
```
"""


@pytest.mark.parametrize("prompt", ["Limit `login`", "Wrong status after failed attempts"])
def test_the_keys_between_steps_stay_out_of_the_goal(drafter, prompt):
    text = drafter.new(prompt)["GOAL.md"]
    assert "about:" not in text
    assert "match:" not in text


def test_amended_bounds():
    amended = goal.amended(GOAL, OLD, {"allow": ["a.py", "b.py"], "deny": ["c/**"]}, {})
    assert amended == GOAL.replace("only `a.py`.", "only `a.py`, `b.py`. Never change `c/**`.")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("unit", "old"), [("U1", "manual: look at it"), ("U10", "proof: `pytest`")])
def test_an_amended_proof_changes_one_line(unit, old, line_end):
    text = GOAL.replace("\n", line_end)
    assert goal.amended(text, OLD, OLD, {unit: ["make a", r"b \1"]}) == text.replace(old, r"proof: `make a`, `b \1`")


def test_neither_a_neighbour_nor_pasted_text_is_amended():
    assert goal.amended(GOAL, OLD, OLD, {"U2": ["make a"]}) == GOAL


def test_a_goal_that_ends_in_an_open_fence_is_amended():
    text = GOAL.removesuffix("```\n")
    assert goal.amended(text, OLD, OLD, {"U10": ["tox"]}) == text.replace("`pytest`", "`tox`")


@given(
    st.lists(st.sampled_from(["## A", "- U1 x", "  - covers: R1", "```", "> ", "\n", "\r", "\x0c", " "])).map("".join)
)
def test_a_goal_with_nothing_to_amend_keeps_every_byte(text):
    assert goal.amended(text, OLD, {"allow": ["b.py"]}, {"U1": ["tox"]}) == text
