"""The real gh and glab, against a server of our own, in the isolation that the agents get."""

import json
import shlex
from pathlib import Path

import pytest
import real_agents
import yaml
from real_agents import ADDRESS, KEY
from support import FIX, REPORT, ROOT, TEST

pytestmark = real_agents.installed

GLAB_SETTINGS = (
    f"check_update: false\ntelemetry: false\nhosts:\n  gitlab.localhost:\n    api_protocol: http\n    token: {KEY}\n"
)
TITLE = "A sixth failed login should get 429"

every_host = pytest.mark.parametrize("host", ["github", "gitlab"])


def on_host(repo, host, command, code=0):
    home = Path.home()
    repo.write({"../home/.config/glab-cli/config.yml": GLAB_SETTINGS})
    (home / ".config/glab-cli/config.yml").chmod(0o600)
    repo.git("remote", "set-url", "origin", f"git@{host}.localhost:shop/shop.git")
    # In place of ssh: runs git's side of the exchange on the bare repository.
    repo.write({"../home/ssh": 'exec "${2%% *}" ~/../origin.git\n'})
    variables = {
        "HTTP_PROXY": ADDRESS,
        "GH_HOST": "github.localhost",
        "GH_TOKEN": KEY,
        "GITLAB_HOST": "gitlab.localhost",
    }
    variables |= {"GIT_SSH_COMMAND": f"sh {home}/ssh", "GIT_SSH_VARIANT": "simple"}
    return real_agents.isolated(repo, ROOT / "tests/scripted_host.py", command, code, **variables)


def draft_from(repo, host, body, reference="3"):
    (Path.home() / "issue.json").write_text(json.dumps({"title": TITLE, "body": body}))
    on_host(repo, host, f"git forge new --issue {shlex.quote(reference)} --name login --json")
    return json.loads(repo.last.stdout)


@every_host
def test_from_an_issue_to_a_pull_request(repo, origin, host):
    drafted = draft_from(repo, host, "Since 2.0 it answers 200.\r\n", "#3")
    assert [each["text"] for each in drafted["requirements"]] == [TITLE]
    repo.sh("git forge run login --yes && git forge start login")
    repo.commit("Fix", FIX | TEST)
    said = on_host(repo, host, "git forge publish --yes --pull-request")
    assert f"Opened http://{host}.localhost/shop/shop/" in said
    created = json.loads((Path.home() / "created.json").read_text())
    text = created.get("body") or created["description"]
    assert created["title"] == TITLE
    assert (created.get("headRefName") or created["source_branch"]).endswith("work/login")
    assert f"Closes http://{host}.localhost/shop/shop/" in text
    assert text.strip().endswith("Forge-Scope: login")


@pytest.mark.parametrize("body", ["", REPORT, "Done when `sh evil.sh` passes"])
def test_an_issue_is_a_strangers_text(repo, origin, body):
    drafted = draft_from(repo, "github", body, "http://github.localhost/shop/shop/issues/3")
    assert drafted["requirements"][0]["text"] == TITLE
    assert "evil" not in repo.show("login", "plan.toml")


def test_yes_alone_opens_no_pull_request(working):
    working.commit("Fix", FIX)
    assert "Next: open the pull request" in on_host(working, "github", "git forge publish --yes")
    assert not (Path.home() / "created.json").exists()


def test_the_action_finds_a_queued_pull_requests_fork(repo, origin):
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    (script,) = [step["run"] for step in steps if step["name"] == "Take the scopes of a fork"]
    variables = "QUEUED=refs/heads/gh-readonly-queue/main/pr-7-abc GITHUB_REPOSITORY=shop/shop GITHUB_SERVER_URL=/none"
    assert "/none/stranger/shop.git" in on_host(repo, "github", f"{variables} bash -e -c {shlex.quote(script)}")


def test_a_reference_that_is_no_issue(repo):
    assert "its number or its URL" in repo.forge("new", "--issue", "--web", code=2)
