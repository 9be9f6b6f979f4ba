import json
import os
import re
import subprocess

import pytest
from support import FIX, PYTEST, STRAY, UNIT, needs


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


def test_publish_parks_until_that_tree_is_approved(working, origin):
    working.commit("Fix", FIX)
    run, refs = working.scope().run, origin.refs()
    assert "Parked" in working.forge("run", "--resume", run, "--yes")
    assert "Parked" in working.forge("publish", code=1) and origin.refs() == refs
    assert f"{working.git('rev-parse', 'HEAD^{tree}')}.json" in working.scope().entries(f"runs/{run}/park")
    text = working.json("publish", "--yes")["pull_request"]
    assert "U1 confirmed" in text and text.endswith("Forge-Scope: login\n")
    assert origin.git("rev-parse", "work/login", "forge/login") == working.git("rev-parse", "HEAD", "forge/login")
    assert "approved by Tester" in origin.show("login", f"runs/{run}/course/report.html")
    working.commit("More", {"tests/x": ""})
    assert "Parked" in working.forge("publish", code=1)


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


def test_the_report_at_every_stage(working):
    pages = []
    for script in ("true", "echo 429 >src/shop/auth.py && git commit -qam Fix", "git forge validate"):
        working.sh(script)
        pages.append(working.forge("report", "-o", "-"))
    assert [re.search(r'class="tag \w+">(\w+)', page)[1] for page in pages] == ["sealed", "building", "proven"]


@needs("chromium")
def test_the_report_in_a_browser(repo, tmp_path):
    odd = "<img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>"
    repo.seal(goal=f"# {odd}\n", units=[UNIT | {"title": odd}, UNIT | {"id": "U2", "needs": ["U1"]}])
    repo.start()
    repo.forge("amend", "--allow", "docs", "--why", odd, "--yes")
    repo.commit("Work", FIX | STRAY | {"tests/<b>.txt": ""})
    repo.forge("validate", code=1)
    flags = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update --disable-sync"
    browser = [
        "chromium",
        *flags.split(),
        *["--no-sandbox"] * (os.geteuid() == 0),
        f"--user-data-dir={tmp_path}/profile",
    ]
    page = subprocess.run(
        [*browser, "--dump-dom", f"file://{repo.json('report')['path']}"], capture_output=True, text=True, timeout=120
    ).stdout
    assert not re.search(r"<(img|script|link)|<title>ran|<b>\.txt", page)
    assert page.count("&lt;script&gt;") >= 4 and page.count("<rect") == 2 and page.count("marker-end") == 1
    assert all(text in page for text in ("widened: allows docs", "stray: not in allow", "confirmed"))
