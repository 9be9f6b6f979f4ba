import pytest
from support import FIX, UNIT


def test_publish_parks_until_that_tree_is_approved(working, origin):
    working.commit("Fix", FIX)
    run, refs = working.scope().run, origin.refs()
    assert "Parked" in working.forge("run", "--resume", run, "--yes")
    assert "Parked" in working.forge("publish", code=1)
    assert origin.refs() == refs
    assert f"{working.git('rev-parse', 'HEAD^{tree}')}.json" in working.scope().entries(f"runs/{run}/park")
    text = working.json("publish", "--yes")["pull_request"]
    assert "auth.py` fails without the change" in text
    assert text.endswith("Forge-Scope: login\n")
    assert origin.git("rev-parse", "work/login", "forge/login") == working.git("rev-parse", "HEAD", "forge/login")
    working.commit("More", {"tests/x": ""})
    assert "Parked" in working.forge("publish", code=1)


def test_the_last_published_tree_is_reported_where_the_work_is_gone(working, origin):
    for number in range(3):
        working.commit("Fix", FIX | {"tests/x": str(number)})
        working.forge("publish", "--yes")
    origin.git("branch", "-D", "work/login")
    page = origin.clone("reader").forge("report", "login", "-o", "-")
    assert f"tree <code>{working.git('rev-parse', 'HEAD^{tree}')[:12]}" in page
    assert "approved by Tester" in page
    assert "fails without the change" in page


def test_the_log_of_a_published_fix_holds_no_page_and_no_parking(working):
    working.commit("Fix", FIX)
    working.forge("publish", "--yes")
    subjects = working.git("log", "--format=%s", "forge/login").split("\n")
    assert [subject.partition(":")[0] for subject in subjects[:3]] == ["publish", "validate", "seal"]
    assert "<html" not in working.git("log", "-p", "forge/login")


def test_the_work_and_the_scope_go_together_or_not_at_all(working, origin):
    origin.sh("""printf '#!/bin/sh\\ncase $1 in */work/*) exit 1;; esac' >hooks/update && chmod +x hooks/update""")
    working.commit("Fix", FIX)
    refs = origin.refs()
    working.forge("publish", "--yes", code=1)
    assert origin.refs() == refs


@pytest.fixture
def rebased(working):
    working.commit("Fix", FIX)
    working.sh("git push -q origin HEAD forge/login && git switch -q main")
    working.commit("Moved", {"README.md": "Moved\n"})
    working.sh("git push -q && git switch -q - && git rebase -q main")
    return working


def test_a_rebased_branch_is_replaced_only_when_asked(rebased, origin):
    refs = origin.refs()
    assert "git forge publish login --force-with-lease" in rebased.forge("publish", "--yes", code=1)
    assert origin.refs() == refs
    assert rebased.json("status")["stage"] == "proven"
    rebased.forge("publish", "--yes", "--force-with-lease")
    assert origin.git("rev-parse", "work/login") == rebased.git("rev-parse", "HEAD")
    assert origin.clone("reviewer").json("status", "login")["stage"] == "published"
    assert rebased.json("status")["stage"] == "published"


@pytest.mark.parametrize("before", ["true", "git fetch -q"])
def test_a_lease_never_replaces_a_teammates_commit(rebased, origin, before):
    mate = origin.clone("mate", "--branch=work/login")
    mate.commit("Theirs", {"tests/theirs": ""})
    mate.pushes()
    rebased.sh(before)
    assert "git pull --rebase" in rebased.forge("publish", "--yes", "--force-with-lease", code=1)
    assert origin.git("log", "-1", "--format=%s", "work/login") == "Theirs"


@pytest.mark.parametrize(
    "breaks",
    [
        "printf '#!/bin/sh\\nexit 1' >../origin.git/hooks/update && chmod +x ../origin.git/hooks/update",
        "git config remote.origin.pushurl ../nowhere",
        "git config remote.origin.url ../nowhere",
    ],
)
def test_nothing_is_published_until_the_remote_has_it(working, breaks):
    working.commit("Fix", FIX)
    working.sh(breaks)
    working.forge("publish", "--yes", code=None)
    assert working.json("status")["stage"] == "proven"
    assert "approved" not in working.git("log", "--format=%s", "forge/login")


def test_a_later_failure_voids_a_pass(repo, origin, tmp_path):
    repo.seal(units=[UNIT | {"proof": [f"test ! -e {tmp_path}/broken && grep -q 429 src/shop/auth.py"]}])
    repo.start()
    repo.commit("Fix", FIX)
    repo.sh(f"git forge validate && git forge check --strict && touch {tmp_path}/broken")
    repo.forge("prove", "--fresh", code=1)
    repo.forge("check", "--strict", code=1)


@pytest.mark.parametrize("text", ["[", '{"passed": true, "units": [{"unit": 1}], "metrics": 3}'])
def test_malformed_evidence_proves_nothing_and_can_be_replaced(working, text):
    working.commit("Fix", FIX)
    working.forge("validate")
    working.on_scope(f"for f in runs/*/reports/*.json; do echo '{text}' >$f; done")
    working.forge("check", "--strict", code=1)
    working.sh("git forge report && git forge publish --yes && git forge check --strict")
