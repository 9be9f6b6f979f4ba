import json

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st
from support import trio

from gitforge.errors import ForgeError, Refusal
from gitforge.model import seal
from gitforge.model.seal import Source, Trio
from gitforge.text import decode

texts = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\r\0\ufeff"))
data = st.dictionaries(
    texts,
    st.recursive(texts | st.integers(-99, 99) | st.booleans(), lambda inner: st.lists(inner, max_size=3)),
    max_size=4,
)


def files_of(given):
    return {name: text.encode() for name, text in seal.make(given).items()}


@given(texts, data, data, st.randoms())
def test_the_run_id_ignores_how_a_file_is_written(goal, contract, plan, random):
    def saved(text):
        return decode(("\ufeff" + text.replace("\n", "\r\n")).encode(), "file")

    shuffled = dict(random.sample(list(contract.items()), len(contract)))
    plain = Trio(goal, Source("contract.json", json.dumps(contract)), Source("plan.toml", tomli_w.dumps(plan)))
    other = Trio(
        saved(goal), Source("c.toml", saved(tomli_w.dumps(shuffled))), Source("plan.toml", "# note\n" + plain.plan.text)
    )
    assert seal.run_id(plain.values()) == seal.run_id(other.values())


@given(texts, texts)
def test_another_goal_is_another_run(one, other):
    assert (seal.run_id(trio(goal=one).values()) == seal.run_id(trio(goal=other).values())) == (one == other)


@given(st.data())
def test_any_changed_byte_of_a_copy_breaks_the_seal(draw):
    files = files_of(trio())
    run = seal.run_id(trio().values())
    name = draw.draw(st.sampled_from(["GOAL.md", "contract.toml", "forge.plan.toml"]))
    at = draw.draw(st.integers(0, len(files[name]) - 1))
    assert seal.confirm(run, files).run == run
    changed = bytearray(files[name])
    changed[at] ^= draw.draw(st.integers(1, 255))
    files[name] = bytes(changed)
    with pytest.raises(Refusal):
        seal.confirm(run, files)


@pytest.mark.parametrize(
    "change", [{"goal": "x"}, {"planPath": "p.toml"}, {"runId": "run-0"}, {"extra": 1}, {"plan": None}]
)
def test_meta_must_agree_with_the_copies(change):
    files = files_of(trio())
    files["meta.json"] = json.dumps(json.loads(files["meta.json"]) | change).encode()
    with pytest.raises(Refusal):
        seal.confirm(seal.run_id(trio().values()), files)


def test_a_consistent_seal_under_another_id_is_refused():
    with pytest.raises(Refusal, match="does not give the run id"):
        seal.confirm(seal.run_id(trio().values()), files_of(trio(allow=["**"])))


@pytest.mark.parametrize(
    "limits",
    [
        {"allow": "**"},
        {"allow": [1]},
        {"allow": ["/a"]},
        {"allow": ["a"], "deny": "b"},
        {"allow": ["a"], "Deny": []},
        [],
    ],
)
def test_a_seal_with_malformed_bounds_is_refused(limits):
    odd = trio()._replace(contract=Source("contract.json", json.dumps({"version": 1, "bounds": limits})))
    with pytest.raises(Refusal):
        seal.confirm(seal.run_id(odd.values()), files_of(odd))


@pytest.mark.parametrize(
    "source",
    [Source("a.json", "[" * 100_000), Source("a.toml", "a = " + "[" * 100_000), Source("a.json", '{"a":1,"a":2}')],
)
def test_deep_or_ambiguous_data_is_refused(source):
    with pytest.raises(ForgeError):
        source.data()


@pytest.mark.parametrize(("version", "hint"), [(2, "Upgrade"), (0, "Restore"), (True, "Restore"), ("2", "Restore")])
def test_only_a_newer_format_asks_for_an_upgrade(version, hint):
    plan = trio().plan.data() | {"version": version}
    odd = trio()._replace(plan=Source("plan.json", json.dumps(plan)))
    with pytest.raises(Refusal) as refusal:
        seal.confirm(seal.run_id(odd.values()), files_of(odd))
    assert refusal.value.hint.startswith(hint)
