"""Git goes on working when the tool is gone, and so do the hooks that were there before it."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from support import FIX, STRAY, needs

REFUSES_BY_NAME = {
    "python": f"#!{sys.executable}\nimport os, sys\nsys.exit(os.path.basename(sys.argv[0]) == 'pre-push')\n",
    "bash": '#!/bin/bash\n[ "$(basename "${BASH_SOURCE[0]}")" != pre-push ]\n',
    "a neighbour": '#!/bin/sh\n! test -f "$0.d/refuse"\n',
    "no interpreter": 'test "${0##*/}" != pre-push\n',
}
OLD_SCRIPT = """#!/bin/sh
# git-forge hook: as version 0.1.0 installed it
exec git forge hook pre-push "$0" "$@"
"""


def take_away(repo, monkeypatch, how="deleted"):
    tools = Path.home() / "bin"
    tools.mkdir()
    for program in filter(shutil.which, ("git", "git-lfs")):
        (tools / program).symlink_to(shutil.which(program))
    if how == "uninstalled":
        repo.sh(f"{sys.executable} -m venv --without-pip ~/bare")
    repo.git("config", "forge.python", str(Path.home() / "bare/bin/python"))
    monkeypatch.setenv("PATH", f"{tools}:/usr/bin:/bin")


@pytest.mark.parametrize("how", ["deleted", "uninstalled"])
def test_only_a_bound_branch_notices(working, monkeypatch, how):
    take_away(working, monkeypatch, how)
    said = working.commit("Fix", FIX)
    assert said.splitlines() == [
        "git forge: the tool is gone, so work/login cannot be checked; install git-forge again"
    ]
    assert "--no-verify" in working.sh("git push -q origin HEAD", code=1)
    working.git("switch", "-q", "main")
    assert working.commit("Plain", STRAY) == ""
    assert working.pushes("-q origin main") == ""


def test_a_server_refuses_only_what_it_would_have_judged(working, origin, monkeypatch):
    origin.forge("install")
    origin.git("config", "forge.protect", "release/*")
    working.commit("Fix", FIX)
    take_away(origin, monkeypatch)
    for refspec in ("HEAD", "forge/login", "main:refs/heads/release/1"):
        assert "the tool is gone" in working.sh(f"git push origin {refspec}", code=1)
    working.pushes("origin main:refs/heads/other")


@pytest.mark.parametrize("kind", REFUSES_BY_NAME)
def test_an_existing_hook_keeps_its_name_and_its_neighbours(repo, origin, monkeypatch, kind):
    repo.write({".git/hooks/pre-push": REFUSES_BY_NAME[kind]})
    repo.sh("chmod +x .git/hooks/pre-push && git forge install")
    repo.write({".git/hooks/pre-push.d/refuse": ""})
    assert "git forge" not in repo.sh("git push origin main:a", code=1)
    take_away(repo, monkeypatch)
    assert "git forge" not in repo.sh("git push origin main:a", code=1)


@pytest.mark.parametrize(("real", "link"), [("all", "pre-push"), ("pre-push", "pre-commit")])
def test_one_script_behind_several_names(repo, origin, real, link):
    repo.write({f".git/hooks/{real}": '#!/bin/sh\necho "ran ${0##*/}"\n'})
    repo.sh(
        f"cd .git/hooks && chmod +x {real} && ln -s {real} {link} && {{ test -e pre-commit || ln -s {real} pre-commit; }}"
    )
    before = repo.sh("ls -l .git/hooks/p* && ls .git")
    repo.forge("install")
    assert repo.commit("Plain", STRAY) == "ran pre-commit\n"
    assert repo.pushes("-q") == "ran pre-push\n"
    repo.sh("git forge uninstall && rm -rf .git/forge")
    assert repo.sh("ls -l .git/hooks/p* && ls .git") == before


@needs("git-lfs")
def test_git_lfs_still_uploads(repo, origin, monkeypatch):
    repo.sh(f"git remote set-url origin file://{origin.path} && git forge install && (git lfs install || true)")
    take_away(repo, monkeypatch)
    repo.commit("Large", {".gitattributes": "*.bin filter=lfs -text\n", "a.bin": "large"})
    repo.pushes()
    assert len(list(origin.path.glob("lfs/objects/*/*/*"))) == 1


def test_the_scripts_of_the_first_version_renew_themselves(repo, origin):
    repo.write({".git/hooks/pre-push": OLD_SCRIPT, ".git/hooks/pre-push.before-forge": REFUSES_BY_NAME["python"]})
    repo.sh("chmod +x .git/hooks/pre-push*")
    assert "git forge" not in repo.sh("git push origin main:a", code=1)
    assert (repo.path / ".git/hooks/pre-push").read_text() != OLD_SCRIPT
    repo.forge("uninstall")
    assert (repo.path / ".git/hooks/pre-push").read_text() == REFUSES_BY_NAME["python"]


def test_a_users_own_copy_of_the_first_versions_script_still_guards(working):
    working.forge("uninstall")
    working.write({".git/hooks/forge": OLD_SCRIPT, ".git/hooks/pre-push": '#!/bin/sh\nexec .git/hooks/forge "$@"\n'})
    working.sh("chmod +x .git/hooks/forge .git/hooks/pre-push")
    working.commit("Stray", STRAY)
    working.is_refused()


@pytest.mark.parametrize("python", ["unset", "deleted", "uninstalled"])
def test_the_committed_edit_guard_lets_a_teammate_without_the_tool_edit(working, monkeypatch, python):
    old = {"hooks": [{"type": "command", "command": '"$(git config forge.python)" -P -m gitforge hook pre-edit'}]}
    working.write({".claude/settings.json": json.dumps({"hooks": {"PreToolUse": [old]}})})
    working.forge("install", "--agent")
    (guard,) = json.loads((working.path / ".claude/settings.json").read_text())["hooks"]["PreToolUse"]
    take_away(working, monkeypatch, python)
    if python == "unset":
        working.git("config", "--unset", "forge.python")
    # Before 3.11, Python answers an option that it does not know with the exit code that blocks.
    working.write({"../home/bin/python3": "#!/bin/sh\nexit 2\n"})
    working.sh("chmod +x ~/bin/python3")
    call = json.dumps({"tool_input": {"file_path": str(working.path / "README.md")}})
    assert working.run(guard["hooks"][0]["command"], stdin=call) == ""


def test_status_says_when_another_installation_runs_the_hooks(working):
    assert "Hooks" not in working.forge("status")
    working.git("config", "forge.python", "/old/bin/python")
    assert "another installation" in working.forge("status")
