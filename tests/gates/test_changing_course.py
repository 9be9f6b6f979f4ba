"""New files, asks, amendments from the strays, and one source for the trio."""

import json
import random
import re
import tomllib
from itertools import chain

import pytest
from support import FIX, PROMPT, STRAY, TEST, UNIT

from gitforge import markdown, scope
from gitforge.drafting import editing
from gitforge.drafting.pipeline import Pipeline
from gitforge.drafting.step_commits import Conflict
from gitforge.errors import ForgeError, Refusal
from gitforge.gates import amending
from gitforge.store.branch import Branch, Draft

NEW = "src/shop/limits.py"
OLD = "src/shop/export.py"


@pytest.fixture
def started(repo, origin):
    repo.sh(f'git forge "{PROMPT}" --name login && git forge run login --yes && git forge start login')
    return repo


def guard(repo, path, code):
    call = {"tool_name": "Write", "tool_input": {"file_path": path}, "cwd": str(repo.path)}
    repo.forge("hook", "pre-edit", stdin=json.dumps(call), code=code)


def test_create_admits_new_files_and_no_old_one(started):
    started.forge("amend", "--create", "src/shop/*.py", "--why", "A module of its own", "--yes")
    guard(started, NEW, code=0)
    started.commit("Add", {NEW: "MOST = 4\n"})
    started.pushes()
    guard(started, NEW, code=0)
    guard(started, OLD, code=2)
    started.commit("Go on with it", {NEW: "MOST = 5\n"})
    started.pushes()
    started.commit("Remove an old one", {OLD: None})
    started.commit("And add it anew", {OLD: "rewritten = True\n"})
    started.is_refused(because="not a new file")


def test_a_file_that_the_trunk_has_added_meanwhile_is_not_new(started):
    started.forge("amend", "--create", "src/shop/*.py", "--why", "A module of its own", "--yes")
    started.git("switch", "-q", "main")
    started.commit("A colleague's", {NEW: "MOST = 4\n"})
    started.sh("git push -q origin main && git switch -q - && git rebase -q main")
    started.commit("Edit it", {NEW: "MOST = 5\n"})
    started.is_refused(because="not a new file")


def test_one_answer_seals_the_asks_and_the_strays_but_lifts_no_deny(started):
    started.commit("Work", FIX | TEST | STRAY | {OLD: "changed = True\n"})
    started.forge("ask", "The limit is a setting", "--allow", "deploy/*.toml")
    assert started.json("status")["next"] == "git forge amend login"
    started.forge("amend", code=2)
    started.forge("amend", "--yes")
    status = started.json("status")
    (amendment,) = status["amendments"]
    assert amendment["why"] == "The limit is a setting"
    assert amendment["changes"] == ["widened: allows deploy/*.toml", f"widened: allows {OLD}"]
    assert status["asks"] == []
    assert "is denied by src/shop/billing.py" in started.forge("amend", "--yes", code=2)


def test_an_ask_allows_nothing_and_can_be_closed(started):
    started.forge("ask", "I am stuck \x1b[2J")
    assert "I am stuck" in started.forge("status")
    assert "nothing to amend" in started.forge("amend", "--yes", code=2)
    started.forge("ask", "--close")
    assert started.json("status")["asks"] == []


def test_sealing_an_edit_admits_no_stray(started):
    started.commit("Stray", {OLD: "changed = True\n"})
    started.forge("edit", "prd.md", "-F", "-", stdin=started.show("login", "prd.md").replace("should", "must"))
    started.forge("amend", "--why", "Firmer", "--yes")
    assert OLD not in started.scope().seal().bounds.allow


def test_dropping_a_requirement_takes_one_edit_and_loses_nothing_else(started):
    def edit(file, pattern, new):
        started.forge("edit", file, "-F", "-", stdin=re.sub(pattern, new, started.show("login", file)))

    edit("prd.md", "## Non-goals", "- R2 Log each refusal\n\n## Non-goals")
    started.forge("continue")
    own_units = "- U1 Count\n  - covers: R1\n  - proof: `make a`\n- U2 Log\n  - covers: R2\n  - proof: `make b`\n"
    edit("issues.md", "(?s)- U1.*", own_units)
    started.forge("continue")
    edit("review.md", r"\Z", "\n## Warnings\n\n- F9 Counts are lost at a restart\n")
    started.forge("amend", "--allow", OLD, "--why", "It exports them", "--yes")

    edit("prd.md", "- R2 Log each refusal\n", "")
    assert "Counts are lost at a restart" in started.forge("amend", "--why", "No logs", "--yes")
    sealed = started.scope().seal()
    assert [unit["title"] for unit in sealed.plan["units"]] == ["Count"]
    assert "Log" not in sealed.goal
    assert OLD in sealed.bounds.allow


def test_a_later_step_can_narrow_the_bounds(repo):
    summary = repo.json("Change login() and export_rows() to count", "--name", "login")
    assert OLD in summary["allow"]
    narrower = re.sub(rf"(, )?`{OLD}`(, )?", "", repo.show("login", "issues.md"))
    repo.forge("edit", "login", "issues.md", "-F", "-", stdin=narrower)
    assert OLD not in repo.json("continue", "login")["allow"]


def test_a_conflict_shows_both_sides(repo):
    repo.forge(PROMPT, "--name", "login")
    for file, word in (("contract.toml", "must"), ("prd.md", "shall")):
        repo.forge("edit", "login", file, "-F", "-", stdin=repo.show("login", file).replace("should", word))
    said = repo.forge("continue", "login", code=1)
    assert '+text = "A sixth failed login must get 429"' in said
    assert '+text = "A sixth failed login shall get 429"' in said


def test_a_proof_may_not_name_a_test_that_cannot_be_written(repo):
    with pytest.raises(Refusal, match=r"checks/test_new\.py, which does not exist"):
        repo.seal(units=[UNIT | {"proof": ["cd checks && pytest test_new.py::test_it"]}])
    repo.seal(allow=["src/**"], units=[UNIT | {"proof": ["pytest tests/test_auth.py"]}])


def edits(number):
    """Each is a file, a pattern and what replaces it."""
    unit = f'\n[[units]]\nid = "X{number}"\ntitle = "More"\ncovers = ["R1"]\nproof = ["make x{number}"]\n'
    return [
        ("prd.md", r"(?m)^- R1 .*", f"- R1 Refuse login {number}"),
        ("prd.md", r"(?m)^- R1 ", f"- R{number + 10} Count {number}\n- R1 "),
        ("issues.md", r"proof: .*", f"proof: `make a{number}`"),
        ("issues.md", r"(?m)^- U1 ", f"- U{number + 10} Tidy\n  - manual: look\n- U1 "),
        ("issues.md", r"(?m)^- U1\d Tidy\n  - manual: look\n", ""),
        ("research.md", r"(?m)^- L1 ", f"- L{number + 10} `src/new{number}.py` is new\n- L1 "),
        ("contract.toml", r"allow = \[", f'allow = [\n    "direct{number}",'),
        ("contract.toml", r'text = "', f'text = "So: {number} '),
        ("plan.toml", r"\Z", unit),
        ("GOAL.md", r"\A# .*", f"# Title {number}"),
    ]


def assert_agreeing(snapshot):
    goal = markdown.read(snapshot.text("GOAL.md"))
    contract = tomllib.loads(snapshot.text("contract.toml"))
    units = tomllib.loads(snapshot.text("plan.toml"))["units"]
    assert [(each.id, each.text) for each in goal.items("Requirements")] == [(each["id"], each["text"]) for each in contract["requirements"]]  # fmt: skip
    assert [(each.id, each.spans("proof")) for each in goal.items("Units")] == [(each["id"], each.get("proof", [])) for each in units]  # fmt: skip
    assert sorted(markdown.spans(goal.section("Bounds").prose)) == sorted(chain(*contract["bounds"].values()))


@pytest.mark.parametrize("seed", range(6))
def test_the_trio_agrees_after_any_sequence_and_nobody_is_blamed_for_an_edit(repo, seed):
    chance = random.Random(seed)
    store = repo.store
    pipeline = Pipeline(store)
    scope.commit(store, scope.propose(store, pipeline.new(PROMPT, name="login")))
    edited = set()
    for number in range(10):
        file, pattern, new = chance.choice(edits(number))
        way = chance.choice(["edit", "commit", "amend"])
        text = re.sub(pattern, new, repo.show("login", file), count=1)
        if way == "edit":
            editing.edit(store, repo.scope(), file, text)
        elif way == "commit":
            Branch(store, "login").update(lambda _, files={file: text}: [Draft("By hand", files)])
        edited |= {file} if way != "amend" else set()
        try:
            pipeline.resume(repo.scope())
        except Refusal as refusal:
            assert refusal.message.split()[0] in edited | {"issues.md"}
            pipeline.resume(repo.scope(), conflict=chance.choice(list(Conflict)))
        wishes = chance.choice(
            [amending.Wishes([f"more{number}"]), amending.Wishes(proofs={"U1": [f"make b{number}"]})]
        )
        if way == "amend":
            try:
                scope.commit(store, amending.propose(pipeline, repo.scope(), "Why", wishes))
                assert scope.propose(store, repo.scope()).run == repo.scope().run
            except ForgeError as error:
                assert "the review fails" in error.message
        assert_agreeing(repo.scope())
