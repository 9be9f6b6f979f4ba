"""Units side by side. Each agent is a shell script, chosen by its unit."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

AGENT = r"""
prompt=$(cat)
unit=$(printf %s "$prompt" | sed -n 's/^Your unit is \([^:]*\):.*/\1/p')
echo "$unit" >>~/started
printf %s "$prompt" >~/prompt-$unit
await() { for _ in $(seq 600); do eval "$1" && return; sleep 0.05; done; exit 9; }
landed() { git -C ~/../repo log --format=%s work/login | grep -q "^$1:"; }
. ~/script-$unit
"""


def unit(number, **more):
    return {
        "id": f"U{number}",
        "title": "Part",
        "covers": [f"R{number}"],
        "proof": [f"grep -q done src/{number}.txt"],
    } | more


def plan(repo, scripts, *units):
    repo.write({"../home/agent": AGENT, **{f"../home/script-U{n}": text for n, text in enumerate(scripts, 1)}})
    repo.git("config", "forge.agent.mine.command", "sh ~/agent")
    return repo.seal(units=units or [unit(n) for n in range(1, len(scripts) + 1)], allow=["src/**", "tests/**"])


def build(repo, jobs=4, code=0):
    return repo.forge("run", "login", "--agent", "mine", "--jobs", jobs, "--yes", code=code)


def started():
    return sorted((Path.home() / "started").read_text().split())


def test_independent_units_run_at_once_and_are_joined_in_a_line(repo):
    together = """await '[ "$(wc -l <~/started)" -ge 4 ]'; echo done >src/{}.txt"""
    last = "cat src/[1-4].txt | grep -c done | grep -q 4 && echo done >src/5.txt"
    units = [*map(unit, range(1, 5)), unit(5, needs=["U1", "U2", "U3", "U4"])]
    plan(repo, [*map(together.format, range(1, 5)), last], *units)
    assert "Parked" in build(repo)
    assert started() == ["U1", "U2", "U3", "U4", "U5"]
    assert repo.git("rev-list", "--count", "--no-merges", "main..work/login") == "5"
    assert repo.json("status", "login")["stage"] == "proven"


def test_a_conflict_is_retried_on_top_of_the_winner_and_costs_no_attempt(repo):
    repo.git("config", "forge.attempts", "1")
    both = "echo done >src/{0}.txt; echo {0} >>src/index.txt"
    plan(repo, [both.format(1), f"await 'landed U1'; {both.format(2)}"])
    assert "U2: conflict (another unit has changed the same lines of src/index.txt" in build(repo)
    assert repo.git("show", "work/login:src/index.txt") == "1\n2"


def test_units_that_pass_alone_and_fail_together_are_mended(repo):
    first = "echo done >src/1.txt"
    second = """
        if [ -e src/1.txt ]; then rm src/rival.txt; else await 'landed U1'; echo done >src/2.txt; touch src/rival.txt; fi
    """
    plan(repo, [first, second], unit(1, proof=["grep -q done src/1.txt && ! test -e src/rival.txt"]), unit(2))
    said = build(repo)
    assert "joined: failing: the proof of U1 fails" in said
    assert "Parked" in said
    assert "together they fail" in (Path.home() / "prompt-U2").read_text()


def test_tests_that_cannot_run_side_by_side_do_not_fail_a_unit(repo):
    repo.git("config", "forge.attempts", "1")
    lock = Path.home() / "port"
    proofs = [f"mkdir {lock} && sleep 0.5 && rmdir {lock} && grep -q done src/{n}.txt" for n in (1, 2)]
    together = """await '[ "$(wc -l <~/started)" -ge 2 ]'; echo done >src/{}.txt"""
    plan(repo, [together.format(1), together.format(2)], unit(1, proof=proofs[:1]), unit(2, proof=proofs[1:]))
    assert "Parked" in build(repo)


def test_a_unit_that_fails_does_not_cost_a_running_one_its_work(repo):
    repo.git("config", "forge.attempts", "1")
    is_recorded = "git -C ~/../repo log --format=%s forge/login | grep -q 'U1 attempt'"
    plan(repo, ["true", f'await "{is_recorded}"; echo done >src/2.txt', "echo done >src/3.txt"])
    assert "did not finish U1" in build(repo, jobs=2, code=1)
    assert repo.git("log", "--format=%s", "main..work/login") == "U2: Part"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_ended_run_leaves_no_agent_and_resumes_with_what_is_left(repo, ending):
    slow = "[ -e ~/pid ] || { echo $$ >~/pid; sleep 100; }; echo done >src/2.txt"
    run = plan(repo, ["echo done >src/1.txt", slow])
    command = ["git-forge", "run", "login", "--agent", "mine", "--jobs", "2", "--yes"]
    with subprocess.Popen(
        command, cwd=repo.path, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        next(line for line in process.stderr if "U1: accepted" in line)
        process.send_signal(ending)
        process.wait(20)
    agent = f"/proc/{(Path.home() / 'pid').read_text().strip()}/cwd"
    deadline = time.monotonic() + 20
    while os.path.exists(agent) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not os.path.exists(agent)
    assert "Parked" in repo.forge("run", "--resume", run)
    assert started() == ["U1", "U2", "U2"]


def test_jobs_need_an_agent(repo):
    repo.seal()
    assert "--agent" in repo.forge("run", "login", "--jobs", "2", code=2)
