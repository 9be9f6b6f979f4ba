"""The contract and the plan, and that the hooks' hand check in `seal` agrees with what pydantic checks here."""

import graphlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import UNIT, trio

from gitforge.errors import ForgeError, Refusal
from gitforge.lifecycle import LIFECYCLE, METRICS, OPS, Check
from gitforge.model import contract, seal
from gitforge.model.seal import MAX_ITEMS, Source, Trio

CHECK = {"stage": "proven", "metric": "units", "op": "lte", "value": 3}
DELETE = object()

ids = st.sampled_from(["U1", "u2", "R1", "a.b-c_d", "9", "x" * 64])
patterns = st.sampled_from(["src", "src/**", "docs/", "*.md", "a[bc]?.py", "é x", r"\{a\}", "**/b"])
checks = st.fixed_dictionaries(
    {
        "stage": st.sampled_from(LIFECYCLE.names[1:]),
        "metric": st.sampled_from(list(METRICS)),
        "op": st.sampled_from(list(OPS)),
        "value": st.integers(-(2**53), 2**53) | st.floats(allow_nan=False, allow_infinity=False),
    }
)
contracts = st.fixed_dictionaries(
    {
        "version": st.just(1),
        "bounds": st.fixed_dictionaries(
            {"allow": st.lists(patterns, min_size=1, max_size=3)}, optional={"deny": st.lists(patterns, max_size=3)}
        ),
        "requirements": st.just([{"id": "R1", "text": "It works"}]),
    },
    optional={"checks": st.lists(checks, max_size=2)},
)
units = st.lists(ids, min_size=1, max_size=3, unique=True).map(lambda names: [UNIT | {"id": name} for name in names])
plans = st.fixed_dictionaries({"version": st.just(1), "units": units}, optional={"setup": st.just(["make"])})

ODD_VALUES = [DELETE, None, True, 0, 1, 2, 1.0, 10**400, "", "U1", "U2", "../x", "/a", "a**", "drafted", [], [[]], {}]
ODD_KEYS = ["deny", "Deny", "allow", "checks", "check", "value", "note"]


def validated(terms, plan):
    """What pydantic makes of them; None if it refuses."""
    try:
        return contract.load(as_trio(terms, plan))
    except ForgeError:
        return None


def confirmed(terms, plan):
    """What the hand check makes of them; None if it refuses."""
    sealed = as_trio(terms, plan)
    files = {name: text.encode() for name, text in seal.make(sealed).items()}
    try:
        return seal.confirm(seal.run_id(sealed.values()), files)
    except Refusal:
        return None


def as_trio(terms, plan):
    return Trio("# Goal\n", Source("contract.json", json.dumps(terms)), Source("plan.json", json.dumps(plan)))


def slots_in(value):
    """Each place below a value that holds something or could: pairs of a container and a key."""
    if isinstance(value, dict):
        slots = [(value, key) for key in dict.fromkeys([*value, *ODD_KEYS])]
        children = value.values()
    elif isinstance(value, list):
        slots = [(value, index) for index in range(len(value))]
        children = value
    else:
        return []
    for child in children:
        slots += slots_in(child)
    return slots


def slots_that_the_gate_reads(terms, plan):
    slots = [(terms, key) for key in ("version", "bounds", *ODD_KEYS)]
    slots += slots_in(terms["bounds"])
    slots += slots_in(terms.get("checks"))
    slots += [(plan, "version"), (plan, "units")]
    for index, unit in enumerate(plan["units"]):
        slots += [(plan["units"], index), (unit, "id")]
    return slots


def mutate(slot, value):
    container, key = slot
    if value is not DELETE:
        container[key] = value
    elif isinstance(container, list) or key in container:
        del container[key]


def copy_of(value):
    return json.loads(json.dumps(value))


def assert_both_read_the_same(terms, plan):
    model, model_plan = validated(terms, plan)
    sealed = confirmed(terms, plan)
    assert sealed is not None
    assert list(sealed.bounds.allow) == model.bounds.allow
    assert list(sealed.bounds.deny) == model.bounds.deny
    assert sealed.unit_ids == [unit.id for unit in model_plan.units]
    assert sealed.contract.get("checks", []) == [check.model_dump() for check in model.checks]


def fails_closed(sealed):
    """Whether the seal admits no path, or has a check that never holds or that guards every stage."""
    if not sealed.bounds.allow:
        return True
    for stated in sealed.contract.get("checks", []):
        check = Check(stated["metric"], stated["op"], stated["value"])
        first_stage = LIFECYCLE.with_checks([(stated["stage"], check)]).stages[0]
        amounts = (-1e308, -1, 0, 1, 1e308, stated["value"])
        can_hold = any(check.holds(dict.fromkeys(METRICS, amount)) for amount in amounts)
        if first_stage.checks or not can_hold:
            return True
    return False


def assert_they_agree(terms, plan):
    if validated(terms, plan):
        assert_both_read_the_same(terms, plan)
    elif sealed := confirmed(terms, plan):
        assert fails_closed(sealed), (terms, plan)


@given(contracts, plans)
def test_a_valid_trio_is_read_alike(terms, plan):
    assert_both_read_the_same(terms, plan)


@given(contracts, plans, st.data())
def test_after_any_mutation_what_pydantic_accepts_is_read_alike(terms, plan, data):
    terms, plan = copy_of([terms, plan])
    slot = data.draw(st.sampled_from(slots_in(terms) + slots_in(plan)))
    mutate(slot, data.draw(st.sampled_from(ODD_VALUES)))
    if validated(terms, plan):
        assert_both_read_the_same(terms, plan)


@given(contracts, plans, st.data())
def test_what_pydantic_refuses_in_the_gates_parts_is_refused_or_fails_closed(terms, plan, data):
    terms, plan = copy_of([terms, plan])
    slot = data.draw(st.sampled_from(slots_that_the_gate_reads(terms, plan)))
    mutate(slot, data.draw(st.sampled_from(ODD_VALUES)))
    assert_they_agree(terms, plan)


@pytest.mark.parametrize("value", ODD_VALUES, ids=lambda value: "deleted" if value is DELETE else repr(value)[:12])
def test_they_agree_on_an_odd_value_in_every_part_that_the_gate_reads(value):
    def fresh():
        valid = trio(deny=["docs"], checks=[CHECK], units=[UNIT, UNIT | {"id": "u2"}])
        return valid.contract.data(), valid.plan.data()

    for index in range(len(slots_that_the_gate_reads(*fresh()))):
        terms, plan = fresh()
        mutate(slots_that_the_gate_reads(terms, plan)[index], value)
        assert_they_agree(terms, plan)


@pytest.mark.parametrize("count", [MAX_ITEMS, MAX_ITEMS + 1])
@pytest.mark.parametrize("part", ["allow", "deny", "units"])
def test_they_agree_on_the_longest_list(part, count):
    items = [f"a{number}" for number in range(count)]
    if part == "units":
        items = [UNIT | {"id": name} for name in items]
    long = trio(**{part: items})
    assert_they_agree(long.contract.data(), long.plan.data())


def plan_of(**needs):
    listed = [UNIT | {"id": name, "needs": needed} for name, needed in needs.items()]
    return contract.load(trio(units=listed))[1]


def test_units_come_in_waves_and_keep_their_order_within_one():
    plan = plan_of(C=["A", "B"], B=[], A=["unknown"], D=["B"], E=["C"])
    assert [[unit.id for unit in wave] for wave in plan.levels()] == [["B", "A"], ["C", "D"], ["E"]]


def test_a_cycle_has_no_waves():
    with pytest.raises(graphlib.CycleError):
        plan_of(A=["B"], B=["A"]).levels()


@pytest.mark.parametrize(
    ("second_unit", "message"),
    [
        ({"id": "U2", "proofs": []}, "plan.toml: units[1].proofs: unknown key; did you mean 'proof'?"),
        ({"id": "U2", "setup": []}, "plan.toml: units[1].setup: unknown key; remove or move it"),
        ({"id": "U2", "title": " "}, "plan.toml: units[1].title: is empty; write some text"),
        ({"id": "u1"}, "plan.toml: units: the id U1 is used twice; give each its own"),
    ],
)
def test_a_refusal_names_the_file_the_key_and_the_remedy(second_unit, message):
    with pytest.raises(ForgeError) as error:
        contract.load(trio(units=[UNIT, UNIT | second_unit]))
    assert error.value.message == message
