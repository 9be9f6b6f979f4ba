import json

import pytest
from support import FIX, PYTEST, UNIT


def votes(repo, code):
    return {vote["member"]: vote["vote"] for vote in repo.json("council", "login", code=code)["votes"]}


def test_the_council_says_go_and_stores_why(repo):
    run = repo.seal(units=[PYTEST])
    assert votes(repo, 0) == {"runner": "GO", "drift": "GO", "overlap": "GO", "size": "GO"}
    assert (
        json.loads(repo.show("login", f"runs/{run}/council/votes.json"))["votes"][0]["reason"]
        == "pytest tests/test_auth.py runs"
    )


@pytest.mark.parametrize(
    ("member", "parts", "script"),
    [
        ("runner", {"units": [PYTEST]}, "echo 'import absent' >>tests/test_auth.py; git commit -qam Broken"),
        ("runner", {"units": [UNIT | {"proof": ["no-such-runner"]}]}, ""),
        ("drift", {}, "echo >>src/shop/auth.py; git commit -qam Moved"),
        ("drift", {}, "git mv src/shop/auth.py src/shop/login.py; git commit -qm Moved; git forge start login"),
        ("overlap", {}, "git forge 'Fix login'"),
        ("size", {"units": [UNIT | {"covers": [f"R{n}" for n in range(11)]}]}, ""),
    ],
)
def test_each_member_can_say_no(repo, member, parts, script):
    repo.seal(**parts)
    repo.sh(script)
    assert [name for name, vote in votes(repo, 1).items() if vote == "NO_GO"] == [member]


@pytest.mark.parametrize(
    "way_on", ["git rebase -q main && git forge council", "git forge council --overrule 'only a comment'"]
)
def test_a_no_go_stops_later_gates_until_mended_or_overruled(working, way_on):
    working.commit("Test", {"tests/x": ""})
    working.sh("git switch -q main && echo '#' >>src/shop/auth.py && git commit -qam Moved && git switch -q -")
    votes(working, 1)
    for gate in ("prove", "validate", "publish"):
        assert "NO_GO" in working.forge(gate, "--yes", code=1)
    working.sh(way_on)
    working.commit("Fix", FIX)
    working.forge("validate")
