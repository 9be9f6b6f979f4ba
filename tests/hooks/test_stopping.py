"""The hooks around an agent's turn, by the commands that `install --agent` writes."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import FIX, STRAY, UNIT, Repo

from gitforge.agents import HOOKS
from gitforge.install.agents import entries

WRONG = {"src/shop/auth.py": "def login(failures):\n    return 500\n"}


def hook(repo, event, agent="claude", **given):
    entry = entries(agent)[getattr(HOOKS[agent], event)]
    command = entry.get("bash") or entry.get("command") or entry["hooks"][0]["command"]
    given = given if agent != "claude" else {"cwd": str(repo.path), "session_id": "s", **given}
    return json.loads(Repo(repo.path).run(command, stdin=json.dumps(given)) or "{}")


def prompt(repo):
    assert hook(repo, "turn_event") == {}


def stop(repo, again=False):
    return hook(repo, "stop_event", stop_hook_active=again)


def test_uncommitted_work_is_judged_and_nothing_is_written_to_git(working):
    prompt(working)
    working.write(FIX)
    before = working.refs(), working.git("status", "--porcelain"), working.git("count-objects")
    assert "login is proven" in stop(working)["systemMessage"]
    assert (working.refs(), working.git("status", "--porcelain"), working.git("count-objects")) == before


def test_what_waits_for_a_person_lets_the_agent_stop(repo):
    repo.seal(units=[{"id": "U1", "title": "Look", "covers": ["R1"], "manual": "sign in six times"}])
    repo.start()
    repo.write(FIX)
    assert "sign in six times" in stop(repo)["systemMessage"]


@pytest.mark.parametrize("is_staged", [False, True])
def test_the_agent_is_never_told_to_undo_a_persons_own_files(working, is_staged):
    working.write(STRAY | {"notes [1].txt": "mine", "README.md": None})
    if is_staged:
        working.git("add", "-A")
    prompt(working)
    working.write(FIX)
    assert "login is proven" in stop(working)["systemMessage"]
    prompt(working)
    working.write({"notes [1].txt": "the agent's"})
    assert "notes [1].txt is outside the bounds" in stop(working)["reason"]


def test_a_stray_stays_the_agents_when_our_reason_counts_as_a_prompt(working):
    prompt(working)
    working.write(FIX | STRAY)
    assert stop(working)["decision"] == "block"
    prompt(working)
    assert stop(working, again=True)["decision"] == "block"


@pytest.mark.parametrize("has_asked", [False, True])
def test_a_stray_stays_the_agents_after_a_new_prompt(working, has_asked):
    prompt(working)
    working.write(STRAY)
    if has_asked:
        working.forge("ask", "May I?")
        stop(working)
    prompt(working)
    working.write(FIX)
    assert "billing.py is outside the bounds" in stop(working)["reason"]


def test_what_is_left_out_is_named_and_a_stash_does_not_make_it_the_agents(working):
    working.write(STRAY)
    prompt(working)
    working.sh("git stash -q && git stash pop -q")
    working.write(FIX)
    assert "outside the bounds: src/shop/billing.py" in stop(working)["systemMessage"]


def test_an_interrupted_turn_does_not_end_in_silence(working):
    prompt(working)
    working.write(WRONG)
    prompt(working)
    assert "is not judged" in stop(working)["systemMessage"]


def test_an_unfinished_merge_of_the_trunk_is_no_stray(working):
    working.git("switch", "-q", "main")
    working.commit("Elsewhere", STRAY)
    working.git("switch", "-q", "work/login")
    working.commit("Fix", FIX)
    prompt(working)
    working.git("merge", "--no-commit", "main")
    assert "login is proven" in stop(working)["systemMessage"]


def test_a_stray_that_stays_in_the_history_sends_the_agent_back(working):
    working.commit("Fix", FIX | {"scratch.txt": ""})
    working.commit("Undo", {"scratch.txt": None})
    assert "git forge drop" in stop(working)["reason"]
    working.forge("drop")
    assert "login is proven" in stop(working, again=True)["systemMessage"]


def test_the_same_ask_in_a_later_turn_lets_the_agent_stop(working):
    for number in range(2):
        prompt(working)
        working.write(WRONG | {"tests/x": str(number)})
        working.forge("ask", "Which status?")
        assert "the agent asks" in stop(working)["systemMessage"]


def test_having_given_up_is_forgotten_once_the_work_is_proven(working):
    working.write(WRONG)
    for number in range(3):
        stop(working, again=number > 0)
    assert len(working.json("status")["asks"]) == 1
    prompt(working)
    working.write(FIX)
    stop(working)
    assert working.json("status")["asks"] == []


def test_refusals_that_always_differ_end_too(working):
    prompt(working)
    answers = []
    for number in range(6):
        working.write({f"stray{number}": ""})
        answers.append(stop(working, again=number > 0))
    assert [answer.get("decision") for answer in answers] == ["block"] * 5 + [None]


def test_a_new_prompt_starts_the_count_again(working):
    for number in range(4):
        prompt(working)
        working.write(WRONG | {"tests/x": str(number)})
        assert stop(working)["decision"] == "block"


def test_an_earlier_ask_is_no_way_out_of_a_later_turn(working):
    working.forge("ask", "Which status?")
    prompt(working)
    working.write(WRONG)
    assert stop(working)["decision"] == "block"


def test_leaving_the_branch_is_told(working):
    prompt(working)
    working.git("switch", "-q", "main")
    assert "has left the work of login for main" in stop(working)["systemMessage"]


def sealed_with(repo, command):
    repo.seal(units=[UNIT | {"proof": [f"{command}; grep -q 429 src/shop/auth.py"]}])
    repo.start()
    repo.write(FIX)


def test_no_command_runs_that_this_clone_has_not_approved(repo):
    ran = Path.home() / "ran"
    sealed_with(repo, f"touch {ran}")
    repo.sh("rm -r .git/forge/approved")
    assert "have not been approved" in stop(repo)["systemMessage"]
    assert not ran.exists()


def test_work_that_the_agent_has_validated_is_not_run_again(repo):
    ran = Path.home() / "ran"
    sealed_with(repo, f"touch {ran}")
    repo.commit("Fix")
    repo.forge("validate")
    ran.unlink()
    assert "is proven" in stop(repo)["systemMessage"]
    assert not ran.exists()


def test_a_verdict_that_takes_too_long_is_ended(repo):
    pid = Path.home() / "pid"
    sealed_with(repo, f"echo $$ >{pid}; sleep 100")
    repo.git("config", "forge.stopTimeout", "5")
    assert "no time to judge" in stop(repo)["systemMessage"]
    assert not (pid.exists() and os.path.exists(f"/proc/{pid.read_text().strip()}/cwd"))


def test_a_hook_that_is_set_twice_answers_once(repo):
    sealed_with(repo, "sleep 2")
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(stop, [repo, repo]))
    assert sorted(map(len, answers)) == [0, 1]


@pytest.mark.parametrize("damage", ["git branch -qD forge/login", "git config forge.stopTimeout soon"])
def test_our_own_error_lets_the_agent_stop_with_a_message(working, damage):
    working.write(FIX)
    working.sh(damage)
    assert list(stop(working)) == ["systemMessage"]


def test_a_branch_with_no_scope_is_audited_only_by_a_setting(repo):
    repo.git("switch", "-qc", "other")
    repo.write(WRONG)
    assert stop(repo) == {}
    repo.git("config", "forge.stopAudit", "true")
    assert "tests/test_auth.py::test_login passed before" in stop(repo)["reason"]
    repo.write(FIX)
    assert "A person must look" in stop(repo, again=True)["systemMessage"]


def test_outside_a_repository_nothing_happens(repo):
    assert stop(Repo(Path.home())) == {}


def test_cursor_by_its_documented_input(working):
    where = {"conversation_id": "c", "workspace_roots": [str(working.path)]}
    edit = {"tool_name": "Write", "tool_input": {"file_path": str(working.path / "README.md")}}
    assert hook(working, "tool_event", "cursor", **where, **edit)["permission"] == "deny"
    hook(working, "turn_event", "cursor", **where)
    working.write(STRAY)
    assert hook(working, "stop_event", "cursor", **where, status="aborted", loop_count=0) == {}
    answer = hook(working, "stop_event", "cursor", **where, status="completed", loop_count=0)
    assert "billing.py is outside the bounds" in answer["followup_message"]


def test_copilot_by_its_documented_input(working):
    where = {"sessionId": "s", "cwd": str(working.path)}
    for arguments in ({"path": "README.md"}, json.dumps({"command": "git push --no-verify"})):
        assert hook(working, "tool_event", "copilot", **where, toolArgs=arguments)["permissionDecision"] == "deny"
    assert hook(working, "tool_event", "copilot", **where, toolArgs={"path": "tests/a.py"}) == {}
    working.write(STRAY)
    assert hook(working, "stop_event", "copilot", **where, stopReason="end_turn")["decision"] == "block"
