"""What a throwaway checkout leaves behind, and what of the user's set-up gets into it."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from scripted_agent import script
from support import FIX, UNIT

from gitforge.text import MIB
from gitforge.verdict import logs


def with_proof(repo, command):
    repo.seal(units=[UNIT | {"proof": [command]}])
    repo.start()
    repo.commit("Fix", FIX)


def eventually(holds):
    deadline = time.monotonic() + 30
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.02)
    return holds()


def is_running(pid):
    """A process that nobody has reaped has ended all the same."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
    return state[:1] not in ("", "Z")


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_sigkill_ends_the_command_its_daemons_and_the_checkout(repo, tmp_path, kill):
    started = tmp_path / "started"
    with_proof(repo, f"setsid sleep 60 & echo $! $$ $PWD >{started}.tmp && mv {started}.tmp {started} && exec sleep 60")
    running = subprocess.Popen(["git-forge", "prove"], cwd=repo.path, start_new_session=True)
    assert eventually(started.exists)
    daemon, command, checkout = started.read_text().split()
    kill(running.pid, signal.SIGKILL)
    running.wait()
    assert eventually(lambda: not Path(checkout).parent.exists())
    assert eventually(lambda: not is_running(command))
    assert eventually(lambda: not is_running(daemon))


def test_a_folder_that_a_power_cut_left_goes_and_one_in_use_stays(repo, tmp_path):
    temporary = tmp_path / "tmp"
    repo.write({"../tmp/git-forge-left/in-use": "", "../tmp/git-forge-notes/mine": ""})
    inner = f"cd {repo.path} && INNER=1 git forge prove --fresh"
    with_proof(repo, f'{{ test -n "$INNER" || ({inner}); }} && grep -q 429 src/shop/auth.py')
    repo.forge("prove", TMPDIR=str(temporary))
    assert os.listdir(temporary) == ["git-forge-notes"]


def test_a_log_keeps_its_start_and_its_end(repo):
    with_proof(repo, "echo first; yes | head -c 30000000; echo last; false")
    (unit,) = repo.json("prove", code=1)["units"]
    log = Path(unit["log"]).read_bytes()
    assert len(log) < 6 * MIB
    assert log.startswith(b"first\n")
    assert log.endswith(b"last\n")
    assert b"bytes are left out" in log


@pytest.mark.parametrize("size", [0, 10, logs.START_BYTES, logs.START_BYTES + 1, logs.START_BYTES + logs.END_BYTES])
def test_a_log_within_the_limit_is_whole(tmp_path, size):
    output = os.urandom(size)
    with open(tmp_path / "log", "wb") as file:
        log = logs.Log(file)
        for start in range(0, size, 70_001):
            log.add(output[start : start + 70_001])
        log.finish()
    assert (tmp_path / "log").read_bytes() == output


def test_old_logs_make_room(tmp_path):
    for age in range(4):
        log = tmp_path / f"{age}.log"
        with log.open("wb") as file:
            file.truncate(logs.ALL_LOGS_BYTES // 2)
        os.utime(log, (100 - age, 100 - age))
    logs.prune(tmp_path)
    assert sorted(path.name for path in tmp_path.glob("*.log")) == ["0.log", "1.log"]


def test_the_users_hooks_and_defaults_stay_out(repo):
    repo.seal()
    script(repo, FIX)
    for event in ("post-checkout", "reference-transaction", "post-index-change"):
        repo.git("config", "--global", f"hook.note {event}.event", event)
        repo.git("config", "--global", f"hook.note {event}.command", "pwd >>~/hooked; :")
    repo.git("config", "--global", "init.defaultObjectFormat", "sha256")
    (Path.home() / "hooked").touch()
    repo.forge("run", "login", "--agent", "scripted", "--yes", GIT_DEFAULT_HASH="sha256")
    assert set((Path.home() / "hooked").read_text().split()) <= {str(repo.path)}
