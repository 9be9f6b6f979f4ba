"""Kills, races and broken surroundings. LONG=1 kills at every git call, not only at those that write."""

import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import FIX, PROMPT, UNIT, Repo

from gitforge.drafting.pipeline import Pipeline

LONG = bool(os.environ.get("LONG"))
WRITES = "*" if LONG else "*update-ref*|push*|fetch*"
SHIM = """#!/bin/sh
# Counts the git calls that git-forge itself makes, and kills it just before or after the chosen one.
[ "$PPID" = "$(cat ~/pid)" ] || exec {git} "$@"
case "$*" in {writes}) ;; *) exec {git} "$@" ;; esac
point() {{ echo >>~/points; [ "$(wc -l <~/points)" != "$KILL_AT" ] || {{ kill -9 $PPID; exit 1; }}; }}
point; case "$*" in cat-file*) exec {git} "$@" ;; esac
{git} "$@"; code=$?; point; exit $code
"""
DIVERGE = "git forge sync && git forge prove && git clone -q ../origin.git ../mate && cd ../mate && git forge close login && git forge sync"
MERGE = "git forge publish --yes && git switch -q main && git merge -q work/login && git push -q"
SAME_TIME = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "@2000000000 +0000")  # the archive names commits
COMMANDS = {
    "new": ("git switch -q main", f'new "{PROMPT}" --name new'),
    "run": (f'git forge "{PROMPT}" --name new', "run new --yes"),
    "amend": ("", "amend --allow docs --why w --yes"),
    "prove": ("", "prove"),
    "sync": (DIVERGE, "sync"),
    "publish": ("", "publish --yes"),
    "close": (MERGE, "close login"),
    "close --merged": (MERGE, "close --merged"),
    "sync, after closing": (f"{MERGE} && git forge close login", "sync"),
    "reopen": (f"{MERGE} && git forge close login", "reopen login"),
    "sync --fork": (
        "git forge sync && git clone -q --bare . ../fork.git && git branch -qD forge/login && git branch -qrD origin/forge/login",
        "sync --fork ../../fork.git",
    ),
}


def state(folder):
    """Every ref's tree and number of commits, here and on the remote."""
    script = 'git for-each-ref --format="%(refname) %(tree)" refs/heads; git rev-list --count --branches; git fsck --no-dangling'
    return [Repo(folder / name).sh(script) for name in ("repo", "origin.git")]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_rerun_after_a_kill_ends_as_one_run_would(working, tmp_path, name):
    before, command = COMMANDS[name]
    working.commit("Fix", FIX)
    working.sh(f"git remote set-url origin ../origin.git\n{before}")
    working.write({"../shim/git": SHIM.format(git=shutil.which("git"), writes=WRITES)})
    (tmp_path / "shim/git").chmod(0o755)

    def attempt(point):
        folder = tmp_path / f"at{point}"
        for part in ("repo", "origin.git"):
            shutil.copytree(tmp_path / part, folder / part, symlinks=True)
        copy = Repo(folder / "repo")
        killed = f"rm -f ~/points; echo $$ >~/pid; PATH={tmp_path}/shim:$PATH exec git-forge {command}"
        copy.run(killed, code=-9 if point else 0, KILL_AT=str(point), TMPDIR=str(folder), **SAME_TIME)
        if point:
            copy.sh(f"git-forge {command}", **SAME_TIME)
        return state(folder)

    expected = attempt(0)
    points = len((tmp_path / "home/points").read_text())
    assert points >= 2
    for point in range(1, points + 1):
        assert attempt(point) == expected, f"killed at point {point}"


WRITER = """
import sys
from gitforge.store.branch import Branch, Draft
from gitforge.store.scopes import Store
branch = Branch(Store.open(), "login")
for n in range(int(sys.argv[2])):
    branch.update(lambda now: [Draft("write", {"log": (now.text("log") or "") + f"{sys.argv[1]}.{n}\\n"})])
"""


def test_eight_writers_lose_no_write(repo):
    repo.seal()
    each = 100 if LONG else 10
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, str(n), str(each)], cwd=repo.path) for n in range(8)]
    assert [writer.wait() for writer in writers] == [0] * 8
    assert sorted(repo.show("login", "log").split()) == sorted(f"{w}.{n}" for w in range(8) for n in range(each))


def test_one_prompt_from_several_commands_at_once_is_one_scope(repo):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: Repo(repo.path).forge(PROMPT), range(4)))
    assert repo.git("rev-list", "--count", "--branches=forge/*") == "8"


@pytest.mark.parametrize("stops", [["review"], ["prd", "review"], ["goal", "review"]])
def test_a_command_that_is_overtaken_repeats_no_step(repo, stops):
    remaining = list(stops)

    def overtake(_):
        if remaining:
            repo.forge(PROMPT, "--until", remaining.pop(0))

    Pipeline(repo.store, progress=overtake).new(PROMPT)
    assert repo.git("rev-list", "--count", "--branches=forge/*") == "8"


def unprivileged(script):
    """Root may write anywhere, unless it gives that right up."""
    return f"setpriv --bounding-set=-dac_override sh -c '{script}'" if os.geteuid() == 0 else script


@pytest.mark.parametrize(
    ("broken", "mend", "message"),
    [
        (
            "touch .git/refs/heads/forge/login.lock; git forge close login",
            "rm .git/refs/heads/forge/login.lock",
            "login.lock",
        ),
        ("trap '' XFSZ; ulimit -f 0; git forge close login", "", "free space"),
        (
            "chmod -R a-w .git; "
            + unprivileged("git forge list && git forge research login >/dev/null && git forge close login"),
            "chmod -R u+w .git",
            "permissions",
        ),
    ],
    ids=["a stale lock", "no room to write", "a read-only repository"],
)
def test_a_write_that_cannot_be_made(repo, broken, mend, message):
    repo.seal()
    refs = repo.refs()
    assert message in repo.sh(broken, code=2)
    repo.sh(f"{mend}\ngit fsck --no-dangling")
    assert repo.refs() == refs
    repo.forge("close", "login")


def test_garbage_collection_takes_nothing_that_a_scope_needs(repo):
    repo.sh(
        f'git forge "{PROMPT}" --name a --until prd && git gc -q --prune=now && git forge continue a && git forge run a --yes'
    )
    repo.sh("git commit -q --amend -m Rewritten && git reflog expire --expire=now --all && git gc -q --prune=now")
    repo.sh("git forge verify a && git forge start a && git forge status && git fsck")
    assert "is not in this clone" in repo.sh("git forge edit grill.md", code=2, GIT_EDITOR="sed -i s/429/423/")


def as_in_the_foreground():
    """A shell's background job, as the test run may be, inherits an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_ctrl_c_during_a_proof(repo, tmp_path):
    repo.seal(
        units=[
            UNIT
            | {
                "proof": [
                    f"echo $$ $PWD >{tmp_path}/started.tmp && mv {tmp_path}/started.tmp {tmp_path}/started && exec sleep 60"
                ]
            }
        ]
    )
    repo.start()
    repo.commit("Fix", FIX)
    refs = repo.refs()
    running = subprocess.Popen(
        ["git-forge", "prove"], cwd=repo.path, stderr=subprocess.PIPE, text=True, preexec_fn=as_in_the_foreground
    )
    while running.poll() is None and not (tmp_path / "started").exists():
        time.sleep(0.02)
    running.send_signal(signal.SIGINT)
    assert "interrupted" in running.communicate()[1]
    assert running.returncode == 130
    assert repo.refs() == refs
    pid, folder = (tmp_path / "started").read_text().split()
    assert not os.path.exists(folder)
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid), 0)


@pytest.mark.parametrize("command", [["new", PROMPT], ["list"], ["show"], ["-h"]])
def test_a_closed_pipe_ends_quietly(repo, command):
    repo.seal()
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(["git-forge", *command], cwd=repo.path, stdout=writing, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 141
    assert "rror" not in done.stderr
    repo.sh("git fsck --no-dangling")


def test_a_stale_lock_is_known_by_its_file_and_not_by_what_git_says(repo):
    repo.seal()
    repo.write({".git/hooks/reference-transaction": "#!/bin/sh\necho 'poetry.lock exists' >&2\nexit 1\n"})
    assert "delete that lock file" not in repo.sh("chmod +x .git/hooks/ref* && git forge close login", code=2)
    repo.write({".git/hooks/reference-transaction": None, ".git/refs/heads/forge/login.lock": ""})
    assert "delete that lock file" in repo.forge("close", "login", code=2)
