"""A scope of the commits that a branch has already."""

import pytest
from support import FIX, STRAY, TEST, Repo


@pytest.fixture
def branch(repo, origin):
    repo.git("switch", "-qc", "limit")
    repo.commit("Tidy the export", {"src/shop/export.py": "def export_rows(rows):\n    return [*rows]\n"})
    repo.commit("Refuse a sixth failed login", FIX)
    repo.commit("Test it", TEST)
    return repo


def test_nothing_is_rewritten_and_ci_and_the_server_accept_it(branch):
    remote = Repo(branch.path.parent / "origin.git")
    remote.sh("git forge install && git config forge.protect main")
    tip = branch.git("rev-parse", "HEAD")
    assert "R1 Refuse a sixth failed login" in branch.forge("adopt", "--name", "login", "--yes")
    assert branch.git("rev-parse", "HEAD", "--abbrev-ref", "HEAD").split() == [tip, "limit"]
    branch.is_refused("origin HEAD:main", because="not proven")
    branch.forge("publish", "--yes")

    ci = remote.clone("ci")
    ci.git("checkout", "-q", "--detach", "origin/limit")
    assert ci.forge("check", "--names", "origin/main..HEAD").split() == ["login"]
    ci.forge("validate", "login", "--rev", "HEAD", "--yes")
    ci.forge("check", "--strict", "origin/main..HEAD")
    ci.commit("Slip one in", STRAY)
    assert "has no scope" in ci.forge("check", "--strict", "origin/main..HEAD", code=1)
    branch.pushes("origin HEAD:main")


def test_it_outlasts_a_rebase_and_its_bounds_hold(branch):
    branch.forge("adopt", "Limit logins", "--name", "login")
    branch.sh("git forge run login --yes && git forge start login && git switch -q main")
    branch.commit("Elsewhere", {"CHANGES.md": "# Changes\n\n- More\n"})
    branch.sh("git push -q origin main && git switch -q limit && git rebase -q main")
    assert branch.json("status")["metrics"]["commits"] == 3
    branch.commit("Stray", STRAY)
    branch.is_refused(because="billing.py")


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("git switch -q main", "has no commits of its own"),
        ("git switch -q --detach", "not on a branch"),
        ("git forge adopt --yes", "is bound to"),
        ("git commit -q --allow-empty -m More -m 'Forge-Scope: other'", "belongs to other"),
    ],
)
def test_what_cannot_be_adopted(branch, script, cause):
    branch.sh(script)
    assert cause in branch.forge("adopt", code=2)


def test_a_restriction_in_the_prompt_is_asked_about_and_one_in_a_subject_is_not(branch):
    unclear = "src/shop/billing.py is frozen"
    branch.git("commit", "-q", "--allow-empty", "-m", unclear)
    branch.forge("adopt", "--no-input", "--name", "silent")
    assert "keep from changing" not in branch.show("silent", "grill.md")
    branch.forge("adopt", f"Limit logins while {unclear} for the audit", "--no-input", "--name", "asked", code=None)
    assert "keep from changing" in branch.show("asked", "grill.md")
