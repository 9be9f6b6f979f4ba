"""Scopes on their way between clones."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support import FIX, STRAY, UNIT

UNITS = [UNIT | {"id": f"U{n}", "proof": [f"grep -q 429 src/shop/auth.py # {n}"]} for n in (1, 2, 3)]


@pytest.fixture
def shared(repo, origin):
    """Work on `login` and its scope are on a server that runs the gate."""
    origin.forge("install")
    repo.seal(units=UNITS)
    repo.start()
    repo.commit("Fix", FIX)
    repo.sh("git forge sync && git push -q origin HEAD")
    return repo


def test_three_clones_at_once_lose_nothing(shared, origin):
    clones = [origin.clone(f"clone{n}") for n in (1, 2, 3)]

    def work(number):
        clones[number - 1].sh(
            f"git forge 'Page the export, part {number}' --name own{number} && git forge sync\n"
            f"git forge run own{number} --yes && git forge amend own{number} --allow docs/{number} --why w --yes\n"
            f"git forge prove login --unit U{number} --yes && git forge sync"
        )

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, (1, 2, 3)))
    for clone in (*clones, shared):
        clone.forge("sync")
        assert [len(row["runs"]) for row in clone.json("verify", "--all")["scopes"]] == [1, 2, 2, 2]
    assert [unit["outcome"] for unit in shared.json("prove")["units"]] == ["reused"] * 3
    journal = origin.show("login", f"runs/{origin.scope().run}/LOOP-LOG.md")
    assert [journal.count(f"proof of U{n} passed") for n in (1, 2, 3)] == [1, 1, 1]


@pytest.mark.parametrize(("side", "kept", "lost"), [("ours", "mine", "docs"), ("theirs", "docs", "mine")])
def test_rival_amendments_stop_until_one_is_chosen(shared, origin, side, kept, lost):
    mate = origin.clone("mate")
    shared.sh("git forge amend --allow docs --why w --yes && git forge sync")
    mate.forge("amend", "login", "--allow", "mine", "--why", "w", "--yes")
    tip = mate.git("rev-parse", "forge/login")
    refs = origin.refs()
    assert "--scope login --keep ours" in mate.forge("sync", code=1)
    assert mate.git("rev-parse", "forge/login") == tip
    assert origin.refs() == refs
    mate.forge("sync", "--scope", "login", "--keep", side)
    scope = origin.scope()
    assert len(scope.verify()) == 3
    assert kept in scope.seal().bounds.allow
    assert lost not in scope.text("contract.toml")


def test_edits_to_different_lines_merge(repo, origin):
    repo.sh("git forge 'Fix login. Do not touch billing.' && git forge sync --scope fix")
    mate = origin.clone("mate")
    repo.sh("git forge edit fix prd.md && git forge sync", GIT_EDITOR="sed -i '1s/$/ soon/'")
    mate.sh("git forge edit fix prd.md && git forge sync", GIT_EDITOR="sed -i 's/Do not/Never/'")
    merged = origin.show("fix", "prd.md")
    assert "soon" in merged
    assert "Never" in merged


def test_machines_that_disagree_about_a_tree_leave_it_unproven(repo, origin):
    repo.seal(units=[UNIT | {"proof": ['test -z "$BROKEN"']}])
    repo.start()
    repo.commit("Fix", FIX)
    repo.pushes("origin HEAD forge/login")
    origin.clone("mate").sh("git forge prove login --yes || git forge sync", BROKEN="1")
    repo.sh("git forge prove && git forge sync")
    assert repo.json("status")["metrics"]["units_unproven"] == 1


def test_two_clones_that_chose_one_name(repo, origin):
    mate = origin.clone("mate")
    seal_both = "git forge run fix --yes && git forge run page --yes"
    repo.sh(f"git forge 'Fix login' && git forge 'Page the export' && {seal_both} && git forge sync")
    mate.sh(f"git forge 'Fix the login' && git forge 'Page the export' && {seal_both}")
    (renamed,) = mate.json("sync")["renamed"].values()
    prompts = {row["scope"]: row["title"] for row in origin.json("list")["scopes"]}
    assert prompts == {"fix-login": "Fix login", renamed: "Fix the login", "page-export": "Page the export"}
    assert mate.json("Fix the login")["scope"] == renamed


def test_work_under_a_name_that_was_taken_is_told_how_to_follow(shared, origin, tmp_path):
    mate = origin.clone("mate", "--single-branch")
    mate.seal(goal="# Another\n", allow=["src/shop/billing.py"])
    mate.start()
    mate.commit("Totals", STRAY)
    mate.sh(mate.forge("sync", code=1).partition("run: ")[2])
    mate.sh("git forge sync && git forge check && git push -q origin HEAD")


def test_a_scope_that_the_remote_lost_is_sent_back(shared, origin):
    mate = origin.clone("mate")
    origin.git("update-ref", "-d", "refs/heads/forge/login")
    assert mate.json("sync")["sent"] == ["login"]


def test_a_broken_scope_on_the_remote_is_not_taken_in(shared, origin):
    mate = origin.clone("mate")
    mate.on_scope("echo x >>$(ls runs/*/GOAL.md)")
    origin.git("fetch", "-q", str(mate.path), "forge/login:forge/login")
    tip = shared.git("rev-parse", "forge/login")
    assert "not confirmed" in shared.forge("sync", code=1)
    assert shared.git("rev-parse", "forge/login") == tip


def test_a_draft_is_sent_only_when_it_is_named(repo, origin):
    repo.sh("git forge 'Fix login' && git forge 'Page the export' && git forge close page")
    synced = repo.json("sync")
    assert synced["sent"] == []
    assert synced["drafts"] == ["fix-login"]
    assert "forge/" not in origin.refs()
    assert repo.json("sync", "--scope", "fix")["sent"] == ["fix-login"]
    assert "page-export" not in origin.refs()


def on_each_push(repo, script):
    """Runs a script after git has heard the remote's tips, and before it sends anything."""
    repo.write({".git/hooks/pre-push": f"#!/bin/sh\nunset GIT_DIR\necho >>~/pushes\n{script}\n"})
    repo.sh("chmod +x .git/hooks/pre-push")


@pytest.mark.parametrize("command", ["sync", "publish --yes"])
def test_a_lost_race_is_run_again(shared, origin, command):
    origin.clone("mate").forge("ask", "Still there?", "--scope", "login")
    shared.sh("git forge uninstall && git forge validate")
    on_each_push(shared, "cd ../mate && git push -q origin forge/login 2>/dev/null; true")
    shared.forge(*command.split())
    assert shared.sh("wc -l <~/pushes").strip() == "2"
    assert "Still there?" in origin.forge("show", "login", "LOOP-LOG.md")
    assert origin.scope().tip == shared.scope().tip


def test_a_refusal_that_only_sounds_like_a_race_is_not_run_again(repo, origin):
    repo.seal()
    on_each_push(repo, "echo 'a ticket already exists' >&2; exit 1")
    assert "a ticket already exists" in repo.forge("sync", code=1)
    assert repo.sh("wc -l <~/pushes").strip() == "1"
