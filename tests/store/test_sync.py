import os
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from support import FIX, ROOT, STRAY, UNIT, needs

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
    tips = mate.git("rev-parse", "forge/login"), origin.refs()
    assert "--scope login --keep ours" in mate.forge("sync", code=1)
    assert (mate.git("rev-parse", "forge/login"), origin.refs()) == tips
    mate.forge("sync", "--scope", "login", "--keep", side)
    scope = origin.scope()
    assert len(scope.verify()) == 3 and kept in scope.seal().bounds.allow and lost not in scope.text("contract.toml")


def test_edits_to_different_lines_merge(repo, origin):
    repo.sh("git forge 'Fix login. Do not touch billing.' && git forge sync --scope fix")
    mate = origin.clone("mate")
    repo.sh("git forge edit fix prd.md && git forge sync", GIT_EDITOR="sed -i '1s/$/ soon/'")
    mate.sh("git forge edit fix prd.md && git forge sync", GIT_EDITOR="sed -i 's/Do not/Never/'")
    assert all(word in origin.show("fix", "prd.md") for word in ("soon", "Never"))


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
    assert "not confirmed" in shared.forge("sync", code=1) and shared.git("rev-parse", "forge/login") == tip


def test_the_server_refuses_what_the_client_cannot_see(shared, origin):
    shared.is_refused("--no-verify origin :forge/login", "cannot be deleted")
    shared.is_refused("--no-verify -f origin forge/login~:forge/login", "only moves forward")
    shared.sh("git switch -q main && git branch -D forge/login && git update-ref -d refs/remotes/origin/forge/login")
    shared.is_refused("--mirror origin", "cannot be deleted")


def test_the_server_needs_the_scope_but_takes_it_in_the_same_push(working, origin):
    origin.forge("install")
    working.commit("Fix", FIX)
    working.is_refused(because="is not here")
    working.pushes("origin HEAD forge/login")


def signing(key):
    return f"git -c gpg.format=ssh -c user.signingKey=~/{key}"


@needs("ssh-keygen")
def test_only_a_listed_key_can_widen_a_scope(shared, origin):
    shared.sh(
        "for k in lead worker; do ssh-keygen -qt ed25519 -N '' -f ~/$k; done; echo \"lead $(cat ~/lead.pub)\" >~/signers"
    )
    origin.sh("git config forge.allowedSigners ~/signers")
    shared.commit("Stray", STRAY)
    shared.sh(f"{signing('worker')} forge amend --allow src --why w --yes --sign && git forge sync")
    shared.is_refused(because="not signed by a listed key")
    wide = shared.scope().run
    shared.sh(f"{signing('lead')} forge run --yes --sign && git forge sync && git push -q origin HEAD")
    shared.sh(f"{signing('lead')} forge amend --deny src/shop/export.py --why w --yes --sign")
    shared.on_scope(f"echo {wide} >RUN")
    shared.commit("More", {"src/shop/export.py": ""})
    shared.is_refused("origin HEAD forge/login", "not signed by a listed key")
    shared.sh("cp ~/signers tests/")
    assert "in the work tree" in shared.sh("git -c forge.allowedSigners=$PWD/tests/signers forge check", code=1)


def ci_script(system):
    if system == "github":
        return yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    return yaml.safe_load((ROOT / "ci/gitlab.yml").read_text())["git-forge"]["script"][-1]


def run_ci(origin, system, code, signers="none"):
    """On a fresh clone of the pull request's merge commit, with no git identity."""
    ci = origin.clone(f"ci{len(os.listdir(origin.path.parent))}")
    ci.sh("git switch -q --detach && git merge -q --no-ff origin/work/login && git branch -qD main")
    env = {
        "GIT_CONFIG_GLOBAL": "/dev/null",
        "RUNNER_TEMP": str(origin.path.parent),
        "GITHUB_STEP_SUMMARY": str(ci.path / ".git/summary"),
    }
    env |= {
        "BASE": "origin/main",
        "SIGNERS": signers,
        "GIT_FORGE_SIGNERS": signers,
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
    }
    return ci, ci.run(["bash", "-eo", "pipefail", "-c", ci_script(system)], code, **env)


@pytest.mark.parametrize("system", ["github", "gitlab"])
def test_ci_proves_afresh_and_trusts_no_evidence(repo, origin, system):
    repo.seal(units=[UNIT | {"proof": ['grep -q 429 src/shop/auth.py && { test -n "$LOCAL" || test -e tests/x; }']}])
    repo.start()
    repo.commit("Fix", FIX)
    repo.forge("publish", "--yes", LOCAL="1")
    run_ci(origin, system, 1)
    repo.commit("Mend", {"tests/x": ""})
    repo.sh("git push -q && git switch -q main && git commit -q --allow-empty -m Moved && git push -q")
    assert "confirmed" in run_ci(origin, system, 0)[1]


@pytest.mark.parametrize("system", ["github", "gitlab"])
def test_ci_refuses_where_the_signers_do_not_arrive(working, origin, system):
    working.commit("Fix", FIX)
    working.forge("publish", "--yes")
    clone, said = run_ci(origin, system, 1, signers="")
    assert "the list of signers is empty" in said
    assert not (clone.path / ".git/forge/approved").exists()


def test_the_action_demands_no_signers_unless_it_is_given_some():
    assert yaml.safe_load((ROOT / "action.yml").read_text())["inputs"]["allowed-signers"]["default"] == "none"


def test_a_draft_is_sent_only_when_it_is_named(repo, origin):
    repo.sh("git forge 'Fix login' && git forge 'Page the export' && git forge close page")
    synced = repo.json("sync")
    assert synced["sent"] == []
    assert synced["drafts"] == ["fix-login"]
    assert "forge/" not in origin.refs()
    assert repo.json("sync", "--scope", "fix")["sent"] == ["fix-login"]
    assert "page-export" not in origin.refs()


def test_github_gets_annotations_and_every_amendment(working, origin):
    working.forge("amend", "--allow", "docs", "--why", "see <b>|x", "--yes")
    working.commit("Stray\n\n::warning::no", {"a,b:c.py": ""})
    working.pushes("--no-verify origin HEAD forge/login")
    ci, said = run_ci(origin, "github", 1)
    assert "\n::error file=a%2Cb%3Ac.py,title=git forge::" in f"\n{said}" and "\n::warning" not in said
    assert r"| see \<b\>\|x | widened: allows docs |" in (ci.path / ".git/summary").read_text()


@needs("actionlint")
def test_the_action_and_its_workflows_lint(repo):
    repo.write({"action/action.yml": (ROOT / "action.yml").read_text()})
    for example in ROOT.glob("ci/github*.yml"):
        repo.write(
            {f".github/workflows/{example.name}": example.read_text().replace("OWNER/gitforge@main", "./action")}
        )
    assert repo.sh("actionlint") == ""
    assert "${{" not in ci_script("github")


@needs("pre-commit")
def test_the_pre_commit_manifest(working):
    working.sh(f"pre-commit validate-manifest {ROOT}/.pre-commit-hooks.yaml")
    working.commit("Stray", STRAY)
    working.sh("echo >>README.md && git add -A")
    for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text()):
        assert "outside the bounds" in working.sh(hook["entry"], code=1)
