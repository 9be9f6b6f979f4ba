import math
import operator

from hypothesis import given
from hypothesis import strategies as st

from gitforge.lifecycle import LIFECYCLE, METRICS, Check, Lifecycle, Stage

COMPARE = {"gte": operator.ge, "lte": operator.le, "eq": operator.eq, "gt": operator.gt, "lt": operator.lt}
checks = st.builds(Check, st.sampled_from("abc"), st.sampled_from([*COMPARE, "odd"]), st.integers(0, 3))
lifecycles = st.lists(st.lists(checks, max_size=3), min_size=1, max_size=4).map(
    lambda stages: Lifecycle(tuple(Stage(f"s{n}", tuple(guards)) for n, guards in enumerate(stages)))
)
metrics = st.dictionaries(st.sampled_from("abc"), st.integers(0, 3) | st.sampled_from([math.nan, None, "1", []]))


@given(lifecycles, metrics)
def test_a_gate_lists_exactly_the_failed_checks(lifecycle, measured):
    def holds(check):
        value = measured.get(check.metric)
        return isinstance(value, int) and check.op in COMPARE and COMPARE[check.op](value, check.value)

    result = lifecycle.check(lifecycle.names[-1], measured)
    every_check = [check for stage in lifecycle.stages for check in stage.checks]
    assert [failure.check for failure in result.failures] == [check for check in every_check if not holds(check)]


@given(lifecycles, metrics)
def test_the_position_is_the_last_stage_whose_gate_passes(lifecycle, measured):
    passing = [name for name in lifecycle.names if lifecycle.check(name, measured).passed]
    position = lifecycle.position(measured)
    assert passing == lifecycle.names[: len(passing)]
    assert position.stage == (passing[-1] if passing else None)
    assert (position.blocked is None) == (passing == lifecycle.names)


def test_an_unknown_stage_fails_and_its_checks_are_not_lost():
    assert not LIFECYCLE.check("shipped", {}).passed
    assert LIFECYCLE.with_checks([("shipped", Check("x", "eq", 1))]).position({}).stage is None


def test_a_stage_that_is_not_even_text_guards_the_first():
    """A fetched seal may hold any value there."""
    assert LIFECYCLE.with_checks([(["sealed"], Check("x", "eq", 1))]).position({}).stage is None


def test_the_product_uses_only_listed_metrics():
    assert {check.metric for stage in LIFECYCLE.stages for check in stage.checks} <= set(METRICS)
