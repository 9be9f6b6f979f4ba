"""The recipes for CI: the GitHub action, the GitLab job and the pre-commit manifest."""

import json
import os

import pytest
import yaml
from support import FIX, ROOT, STRAY, TEST, UNIT, needs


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
    assert "Met      R1" in run_ci(origin, system, 0)[1]


@pytest.mark.parametrize("system", ["github", "gitlab"])
def test_ci_refuses_where_the_signers_do_not_arrive(working, origin, system):
    working.commit("Fix", FIX)
    working.forge("publish", "--yes")
    clone, said = run_ci(origin, system, 1, signers="")
    assert "the list of signers is empty" in said
    assert not (clone.path / ".git/forge/approved").exists()


def test_the_action_demands_no_signers_unless_it_is_given_some():
    assert yaml.safe_load((ROOT / "action.yml").read_text())["inputs"]["allowed-signers"]["default"] == "none"


def test_github_gets_annotations_and_every_amendment(working, origin):
    working.forge("amend", "--allow", "docs", "--why", "see <b>|x", "--yes")
    working.commit("Stray\n\n::warning::no", {"a,b:c.py": ""})
    working.pushes("--no-verify origin HEAD forge/login")
    ci, said = run_ci(origin, "github", 1)
    assert "\n::error file=a%2Cb%3Ac.py,title=git forge::" in f"\n{said}"
    assert "\n::warning" not in said
    assert r"| see \<b\>\|x | widened: allows docs |" in (ci.path / ".git/summary").read_text()


@pytest.mark.parametrize(
    "work, github_code, gitlab_code, remark",
    [
        (FIX | TEST, 0, 0, None),
        (FIX, 0, 3, "::warning file=src/shop/auth.py,title=git forge::no test fails without the change"),
        ({"src/shop/auth.py": "def login(failures):\n    return 0\n"}, 1, 1, "::error file=tests/test_auth.py"),
    ],
    ids=["pass", "review", "fail"],
)
def test_an_audit_alone_needs_no_scope(repo, origin, work, github_code, gitlab_code, remark):
    repo.git("switch", "-qc", "limit")
    repo.commit("Work", work)
    repo.pushes()
    ci = origin.clone("ci")
    ci.sh("git switch -q --detach origin/limit && git branch -qD main")
    env = {"GIT_CONFIG_GLOBAL": "/dev/null", "RUNNER_TEMP": str(ci.path.parent), "BASE": "origin/main", "TIP": "HEAD"}
    env |= {"GITHUB_STEP_SUMMARY": str(ci.path.parent / "summary"), "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"}
    (step,) = [step for step in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"] if step["name"] == "Audit"]  # fmt: skip
    said = ci.run(["bash", "-e", "-c", step["run"]], github_code, **env)
    assert remark in said if remark else "\n::" not in said
    assert "### Verdict" in (ci.path.parent / "summary").read_text()
    job = yaml.safe_load((ROOT / "ci/gitlab-audit.yml").read_text())["git-forge-audit"]
    ci.run(["bash", "-e", "-c", job["script"][-1]], gitlab_code, **env)
    assert bool(json.loads((ci.path / job["artifacts"]["reports"]["codequality"]).read_text())) == bool(remark)
    assert (ci.path / job["artifacts"]["paths"][0]).exists()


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
