"""Pull requests from forks, in repositories that are laid out as GitHub and GitLab lay them out."""

import os

import pytest
import team
import yaml
from support import FIX, ROOT, STRAY, Repo

STEPS = {step["name"]: step["run"] for step in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]}
JOB = yaml.safe_load((ROOT / "ci/gitlab.yml").read_text())["git-forge"]["script"][-1]
GUTTED = {
    "tests/test_auth.py": "def test_login():\n    pass\n",
    "src/shop/auth.py": "def login(failures):\n    return 429\n",
}
GUTTED["tests/test_limit.py"] = "from shop.auth import login\n\n\ndef test_limit():\n    assert login(6) == 429\n"

every_ci = pytest.mark.parametrize("system", ["github", "github queue", "gitlab", "gitlab, in the fork"])


@pytest.fixture
def stranger(origin):
    origin.git("clone", "-q", "--bare", ".", "../fork.git")
    return Repo(origin.path.parent / "fork.git").clone("stranger")


def run_ci(origin, system, code, signers="none", branch="work/tax"):
    """The project has only the request's own ref, and the job starts at its trial merge."""
    root = origin.path.parent
    origin.git("fetch", "-q", "../fork.git", f"+{branch}:refs/pull/7/head")
    ci = Repo(root / "fork.git" if system == "gitlab, in the fork" else origin.path).clone(f"ci{len(os.listdir(root))}")
    ci.sh(
        f"git fetch -q {origin.path} main refs/pull/7/head && git switch -q --detach {origin.git('rev-parse', 'main')}"
    )
    ci.sh(f"git merge -q --no-ff {origin.git('rev-parse', 'refs/pull/7/head')} && git branch -qD main")
    env = {"GIT_CONFIG_GLOBAL": "/dev/null", "RUNNER_TEMP": str(root), "GITHUB_STEP_SUMMARY": str(root / "summary")}
    if system.startswith("gitlab"):
        env |= {
            "GIT_FORGE_SIGNERS": signers,
            "CI_PROJECT_URL": str(root / ("origin" if system == "gitlab" else "fork")),
            "CI_MERGE_REQUEST_PROJECT_URL": str(root / "origin"),
            "CI_MERGE_REQUEST_SOURCE_PROJECT_URL": str(root / "fork"),
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        }
        return ci.run(["bash", "-eo", "pipefail", "-c", JOB], code, **env)
    env |= {"SIGNERS": signers, "GITHUB_SERVER_URL": str(root), "GITHUB_REPOSITORY": "origin"}
    env |= {"BASE": "origin/main", "SOURCE": "fork", "QUEUED": ""}
    script = STEPS["Take the scopes of a fork"] + STEPS["Check, prove and validate"]
    if system == "github queue":  # tests/test_hosts.py has the real gh answer this
        base = origin.git("rev-parse", "main")
        env |= {"BASE": base, "SOURCE": "", "QUEUED": f"refs/heads/gh-readonly-queue/main/pr-7-{base}"}
        script = f'gh() {{ [ "$2" = repos/origin/pulls/7 ] && echo fork; }}\n{script}'
    return ci.run(["bash", "-eo", "pipefail", "-c", script], code, **env)


@every_ci
def test_honest_work_from_a_fork_passes(stranger, origin, system):
    team.publish(stranger, "tax")
    assert "Met      R1" in run_ci(origin, system, 0)


@pytest.mark.parametrize("system", ["github", "gitlab"])
def test_a_strangers_sign_off_is_nobodys_and_a_maintainers_counts(repo, stranger, origin, system):
    team.publish(stranger, "tax", GUTTED, "--sign-off", "U1")
    assert "the old version of tests/test_auth.py::test_login fails" in run_ci(origin, system, 1)
    repo.sh("git fetch -q origin refs/pull/7/head && git switch -q --detach FETCH_HEAD")
    repo.sh("git forge sync --fork ../fork.git && git forge validate tax --rev HEAD --yes --sign-off U1")
    repo.forge("sync")
    run_ci(origin, system, 0)


@every_ci
def test_the_policy_is_the_projects_not_the_forks(repo, stranger, origin, system):
    stranger.commit("Anything goes", {".gitforge.toml": 'suite = "true"\n'})
    stranger.git("push", "-q")
    stranger.git("reset", "-q", "--hard", "HEAD~")
    stranger.git("update-ref", "refs/remotes/origin/main", "HEAD")
    team.publish(stranger, "tax")
    repo.commit("Policy", {".gitforge.toml": 'deny = ["src/shop/tax.py"]\n'})
    repo.git("push", "-q")
    assert "is denied by .gitforge.toml" in run_ci(origin, system, 1)


@pytest.mark.parametrize("system", ["github", "gitlab, in the fork"])
def test_the_signers_come_from_the_trunk_where_no_variable_arrives(repo, stranger, origin, system):
    team.publish(stranger, "tax")
    repo.commit("Policy", {".gitforge.toml": 'signers = "signers"\n', "signers": ""})
    repo.git("push", "-q")
    assert "is not signed by a listed key" in run_ci(origin, system, 1, signers="")


def test_a_fork_cannot_widen_the_projects_own_scope(repo, stranger, origin):
    repo.seal()
    repo.forge("sync")
    stranger.sh(f"git fetch -q {origin.path} forge/login:forge/login && git forge start login")
    stranger.forge("amend", "--allow", "src", "--why", "Mine", "--yes")
    stranger.commit("Fix", FIX | STRAY)
    stranger.forge("publish", "--yes")
    assert "billing.py: outside the bounds" in run_ci(origin, "github", 1, branch="work/login")


def test_after_the_merge_the_scope_joins_the_archive_and_no_other_of_the_forks(repo, stranger, origin):
    team.seal(stranger, "other")
    stranger.forge("sync")
    team.publish(stranger, "tax")
    team.merge(origin, "work/tax", "squash", source="../fork.git")
    repo.sh("git pull -q && git forge sync --fork ../fork.git && git forge close --merged && git forge sync")
    assert team.branches(origin) == ["forge/_archive", "main"]
    (requirement,) = repo.json("spec", "--check")["requirements"]
    assert (requirement["state"], requirement["is_proven"]) == ("holds", False)
    assert "refs/forge" not in repo.refs()
