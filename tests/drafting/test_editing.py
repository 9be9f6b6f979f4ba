import pytest
from support import PROMPT, ROOT

from gitforge.drafting import editing
from gitforge.drafting.pipeline import Pipeline
from gitforge.errors import ForgeError


@pytest.fixture
def drafted(repo):
    Pipeline(repo.store).new(PROMPT, name="login")
    return repo


def change(repo, file, old, new):
    text = repo.show("login", file)
    assert old in text
    editing.edit(repo.store, repo.scope(), file, text.replace(old, new))


def test_an_edit_in_the_editor_flows_downstream(drafted):
    drafted.forge("edit", "login", "prd", GIT_EDITOR="sed -i s/429/423/")
    assert "missing or stale: issues, goal" in drafted.forge("run", "login", "--yes", code=1)
    drafted.forge("continue", "login")
    assert "423" in drafted.show("login", "contract.toml")
    assert "423" in drafted.forge("show", "log", "GOAL.md")


def test_a_plain_commit_flows_downstream_with_its_prose(drafted):
    drafted.on_scope(
        "printf '\\357\\273\\277' >x; sed 's/^## New files/- L9 `src\\/shop\\/new.py` new\\n\\nMind the cache.\\n\\n&/; s/$/\\r/' research.md >>x; mv x research.md"
    )
    assert "src/shop/new.py" in drafted.json("continue", "login")["allow"]
    assert "Mind the cache." in drafted.show("login", "GOAL.md")


def test_an_edit_survives_one_rerun_after_another(drafted):
    change(drafted, "prd.md", "## Non-goals", "## Non-goals\n\nNo lockout emails.")
    for old, new in (
        ("a test that fails before the change and passes after it", "`make a` passes"),
        ("`make a`", "`make b`"),
    ):
        change(drafted, "grill.md", old, new)
        drafted.forge("continue", "login")
        assert "No lockout emails." in drafted.show("login", "prd.md")
    assert '"make b"' in drafted.show("login", "plan.toml")


@pytest.mark.parametrize(("flag", "left"), [("--keep", "get 423"), ("--regenerate", "get 403")])
def test_a_conflict_stops_and_names_both_ways_on(drafted, flag, left):
    change(drafted, "prd.md", "R1 A sixth failed login should get 429", "R1 A sixth failed login should get 423")
    change(drafted, "grill.md", "get 429", "get 403")
    said = drafted.forge("continue", "login", code=1)
    assert "--keep" in said
    assert "--regenerate" in said
    assert "get 423" in drafted.show("login", "prd.md")
    assert left in drafted.json("continue", "login", flag)["requirements"][0]["text"]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("prd.md", "- R1 ", "- ", "prd.md:5: an item under Requirements needs an id"),
        ("prd.md", "accept:", "acept:", "prd.md:5: R1 has the unknown key 'acept'"),
        ("issues.md", "`pytest {changed_tests}`", "pytest", "issues.md:5: U1's proof must be code spans"),
        ("research.md", "src/shop/auth.py", "src/nope.py", "research.md:5: L1 cites src/nope.py"),
        ("contract.toml", "allow", "alow", "bounds.alow: unknown key; did you mean 'allow'?"),
        ("plan.toml", "[[units]]", "[[units]", "line 3"),
    ],
)
def test_a_malformed_edit_names_its_line_and_keeps_the_text(drafted, file, old, new, message):
    refs = drafted.refs()
    text = drafted.show("login", file).replace(old, new)
    said = drafted.forge("edit", "login", file, "-F", "-", stdin=text, code=2)
    assert message in said
    assert drafted.refs() == refs
    assert (drafted.path / said.split()[-1]).read_text() == text


def test_a_malformed_plain_commit_is_not_dropped(drafted):
    drafted.on_scope("echo '- also lock the account' >>prd.md")
    assert "needs an id" in drafted.forge("continue", "login", code=2)


def test_two_edits_at_once_merge_or_one_is_refused(drafted):
    stale = drafted.scope()
    text = drafted.show("login", "prd.md")
    change(drafted, "prd.md", "N1 Don't", "N1 Never")
    merged = editing.edit(drafted.store, stale, "prd.md", text.replace("# A sixth", "# The sixth")).text("prd.md")
    assert "N1 Never" in merged
    assert "# The sixth" in merged
    with pytest.raises(ForgeError, match="changed by another command"):
        editing.edit(drafted.store, stale, "prd.md", text.replace("N1 Don't", "N1 Do not"))


def test_a_failed_review_exits_1_and_editing_it_does_not_help(drafted):
    change(drafted, "issues.md", "pytest {changed_tests}", "echo ok")
    assert "cannot fail" in drafted.forge("continue", "login", code=1)
    editing.edit(drafted.store, drafted.scope(), "review.md", "# Review: pass\n")
    assert "cannot fail" in drafted.forge("run", "login", "--yes", code=1)


@pytest.mark.parametrize(
    ("proof", "review", "blocker"),
    [
        ("pytest {changed_tests}", "# Review: pass\n\n## Blocking\n\n- F1 R1 is vague\n", "R1 is vague"),
        ("echo ok", "# Review: pass\n", "cannot fail"),
    ],
)
def test_status_agrees_with_the_scope_gate(drafted, proof, review, blocker):
    change(drafted, "issues.md", "pytest {changed_tests}", proof)
    drafted.forge("continue", "login", code=None)
    editing.edit(drafted.store, drafted.scope(), "review.md", review)
    status = drafted.json("status")
    assert blocker in status["blockers"][0]
    assert status["next"].startswith("git forge edit login")


def test_a_changed_requirement_gives_a_successor_in_one_command(drafted):
    first = drafted.json("run", "login", "--yes")["run"]
    change(drafted, "prd.md", "429", "423")
    assert "edited since the seal" in drafted.forge("status")
    second = drafted.json("amend", "login", "--why", "423 it is", "--yes")["run"]
    assert second != first
    assert "423" in drafted.scope().seal().contract["requirements"][0]["text"]
    assert drafted.json("continue", "login")["due"] == []


def test_an_amendment_survives_a_rerun(drafted):
    drafted.sh("git forge run login --yes && git forge amend login --allow src/shop/export.py --why needed --yes")
    change(drafted, "prd.md", "should get 429", "gets 423")
    assert "src/shop/export.py" in drafted.json("continue", "login")["allow"]
    assert "`src/shop/export.py`" in drafted.show("login", "GOAL.md")


def test_a_draft_of_the_first_release_keeps_an_edit_through_a_rerun(empty):
    empty.sh(f"git fast-import --quiet <{ROOT}/tests/fixtures/format-1.stream && git switch -qf work/login")
    empty.forge("edit", "login", "research.md", GIT_EDITOR="sed -i '/^- L1 /s/$/, says Ann/'")
    empty.forge("edit", "login", "grill.md", GIT_EDITOR="sed -i '1a Mind the cache.'")
    empty.forge("continue", "login")
    assert "says Ann" in empty.show("login", "research.md")
