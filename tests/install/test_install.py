import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from support import FIX, ROOT, STRAY, Repo, git_version, needs

THEIRS = '#!/bin/sh\necho "$(basename "$0") $1 $(wc -l)" >>"$HOME/ran"\n'


def ran():
    return (Path.home() / "ran").read_text().split("\n")[:-1]


def hook_files(repo):
    return {path.name: (path.read_bytes(), path.stat().st_mode) for path in (repo.path / ".git/hooks").iterdir()}


def assert_enforced(repo):
    """Stamps, passes good work, and refuses a stray that is not the push's first ref."""
    repo.commit("Fix", FIX)
    assert "Forge-Scope: login" in repo.git("log", "-1")
    repo.pushes("origin forge/login HEAD")
    repo.commit("Stray", STRAY)
    repo.is_refused("origin main:refs/heads/a HEAD:refs/heads/b main:refs/heads/c")


@pytest.fixture
def sealed(repo, origin):
    repo.seal()
    return repo


def test_an_existing_hook_runs_once_and_is_restored(sealed):
    sealed.write({".git/hooks/pre-push": THEIRS})
    sealed.sh("chmod 750 .git/hooks/pre-push")
    files = hook_files(sealed)
    config = sealed.git("config", "--local", "-l")
    sealed.sh("git forge install && git forge install && git push -q origin main:a main:b")
    assert ran() == ["pre-push origin 2"]
    sealed.forge("uninstall")
    assert hook_files(sealed) == files
    assert sealed.git("config", "--local", "-l") == config


def test_an_existing_hook_can_still_refuse(sealed):
    sealed.write(
        {
            ".git/hooks/commit-msg": f"#!{sys.executable}\nraise SystemExit('wip' in open(__import__('sys').argv[1]).read())\n"
        }
    )
    sealed.sh("chmod +x .git/hooks/commit-msg && git forge start login")
    sealed.sh("git commit --allow-empty -m wip", code=1)
    assert_enforced(sealed)


@pytest.mark.parametrize(
    "setting",
    [
        "git config core.hooksPath shared",
        "git config --global core.hooksPath $PWD/shared",
        "rm -r .git/hooks && ln -s ../shared .git/hooks",
    ],
)
def test_a_hooks_folder_that_is_not_ours_is_left_alone(sealed, setting):
    sealed.write({"shared/pre-push": THEIRS, "shared/pre-commit": THEIRS})
    sealed.sh(
        f"chmod +x shared/* && git add -A && git commit -qm Hooks && git push -q && {setting} && git forge start login"
    )
    assert sealed.git("status", "--porcelain", "--ignored") == ""
    assert_enforced(sealed)
    assert ran()[:2] == ["pre-commit  0", "pre-push origin 2"]
    sealed.sh("git forge uninstall && git push -q origin HEAD")
    assert ran()[-1] == "pre-push origin 1"


def test_the_installed_scripts_are_those_in_hooks(working):
    installed = [*working.path.glob(".git/hooks/pre-push"), *working.path.glob(".git/forge/hooks/pre-push")]
    assert [path.read_bytes() for path in installed] == [(ROOT / "hooks/pre-push").read_bytes()]
    assert bool(working.sh("git config --get-regexp '^hook' || true")) == (git_version() >= (2, 54))


def test_a_linked_worktree(sealed):
    sealed.forge("start", "login", "--worktree", "../linked")
    linked = Repo(sealed.path.parent / "linked")
    linked.sh("git forge uninstall && git forge install")
    assert_enforced(linked)
    assert sealed.git("branch", "--show-current") == "main"


def test_a_client_whose_path_lacks_the_tool(working, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(shutil.which('git')).parent}:/usr/bin:/bin")
    assert_enforced(working)


def test_it_does_not_claim_a_hook_that_would_not_run(sealed):
    off = "hook.git-forge-pre-push.enabled=false" if git_version() >= (2, 54) else "core.hooksPath=/dev/null"
    assert "not installed" in sealed.sh(f"git -c {off} forge install", code=2)
    sealed.sh("git forge start login && git forge uninstall")
    assert "not active here" in sealed.forge("status")


@needs("git-lfs")
@pytest.mark.parametrize(
    "order", ["git lfs install && git forge start login", "git forge start login && (git lfs install || true)"]
)
def test_git_lfs_still_uploads(sealed, origin, order):
    sealed.sh(f"git remote set-url origin file://{origin.path} && {order}")
    sealed.commit("Large", {"tests/.gitattributes": "*.bin filter=lfs -text\n", "tests/a.bin": "large"})
    assert_enforced(sealed)
    assert len(list(origin.path.glob("lfs/objects/*/*/*"))) == 1


PRE_COMMIT = "repos:\n- repo: local\n  hooks:\n  - {id: a, name: a, language: system, always_run: true, stages: [pre-push], entry: sh -c 'echo theirs >>~/ran'}\n"
INSTALL = "pre-commit install -t pre-push -t commit-msg"


@needs("pre-commit")
@pytest.mark.parametrize(
    "order",
    [f"{INSTALL} && git forge start login && {INSTALL}", f"git forge start login && {INSTALL} && git forge install"],
)
def test_pre_commit(sealed, order):
    sealed.commit("Config", {".pre-commit-config.yaml": PRE_COMMIT})
    sealed.sh(f"git push -q && {order}")
    assert_enforced(sealed)
    assert ran()[0] == "theirs"
    sealed.sh("git forge uninstall && git push -q origin HEAD")


@needs("husky")
def test_husky_even_after_it_reinstalls(sealed):
    sealed.commit("Config", {".husky/pre-push": THEIRS})
    sealed.sh("git push -q && husky && git forge start login && husky")
    assert sealed.git("status", "--porcelain") == ""
    assert_enforced(sealed)
    assert ran()[0] == "pre-push origin 2"


@needs("lefthook")
def test_lefthook_even_after_it_reinstalls(sealed):
    scripts = (
        "pre-push:\n  scripts:\n    a.sh:\n      runner: sh\ncommit-msg:\n  commands:\n    a:\n      run: 'true'\n"
    )
    sealed.commit("Config", {"lefthook.yml": scripts, ".lefthook/pre-push/a.sh": "#!/bin/sh\necho theirs >>~/ran\n"})
    sealed.sh(
        "chmod +x .lefthook/*/* && git commit -qam Mode && git push -q && lefthook install && git forge start login && lefthook install"
    )
    assert sealed.git("status", "--porcelain") == ""
    assert_enforced(sealed)
    assert ran()[0] == "theirs"
    sealed.sh("git forge uninstall && git push -q origin HEAD")
    assert sealed.git("status", "--porcelain", "--ignored") == ""


@needs("lefthook")
@pytest.mark.skipif(git_version() >= (2, 54), reason="config hooks need nothing of lefthook")
def test_lefthooks_local_config_that_is_the_users_own(sealed):
    sealed.write({"lefthook-local.yml": "pre-push:\n  parallel: false\n", ".git/info/exclude": "lefthook*\n"})
    sealed.sh("echo '{}' >lefthook.yml && lefthook install")
    wanted = sealed.forge("start", "login", code=2).partition("Merge this into it:\n")[2]
    sealed.write({"lefthook-local.yml": wanted})
    sealed.forge("install")
    assert_enforced(sealed)


def test_the_agents_skill_and_edit_guard(working):
    theirs = {"model": "x", "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": []}]}}
    working.write({".claude/settings.json": "\ufeff" + json.dumps(theirs)})
    working.sh("git forge install --agent && git forge install --agent")
    settings = json.loads((working.path / ".claude/settings.json").read_text())
    assert settings["model"] == "x"
    assert len(settings["hooks"]["PreToolUse"]) == 2
    assert (working.path / ".agents/skills/git-forge/SKILL.md").read_text().startswith("---\nname: git-forge")
    guard = settings["hooks"]["PreToolUse"][1]["hooks"][0]["command"]
    working.sh("ln -s ../src/shop tests/link")
    blocked = ["src/shop/billing.py", "new/deep/a.py", "tests/../README.md", "tests/link/billing.py", ".git/config"]

    def edit(path):
        file_path = str(working.path / path)
        return json.dumps({"cwd": str(working.path), "tool_name": "Write", "tool_input": {"file_path": file_path}})

    for path in blocked:
        assert "must ask" in working.run(guard, code=2, stdin=edit(path)), path
    for path in ("src/shop/auth.py", "tests/new/a.py", "node_modules/a", "../elsewhere"):
        assert "must ask" not in working.run(guard, stdin=edit(path)), path
    working.run(guard, code=2, stdin="{")
    working.forge("uninstall", "--agent")
    assert json.loads((working.path / ".claude/settings.json").read_text()) == theirs


@needs("man")
def test_help_shows_the_manual_page(repo):
    repo.forge("install")
    assert "turn a sentence into a scope" in repo.sh(
        "git forge --help", MANPATH=f"{Path.home()}/.local/share/man", MANPAGER="cat"
    )


@needs("bash")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("forge pub", "publish"),
        ("-C . forge start lo", "login"),
        ("forge prove --fr", "--fresh"),
        ("forge show login co", "contract.toml"),
    ],
)
def test_bash_completion(working, typed, offered):
    working.forge("install")
    script = f". ~/.local/share/bash-completion/completions/git-forge; COMP_WORDS=(git {typed}); COMP_CWORD={len(typed.split())}; _git_forge; echo $COMPREPLY"
    assert working.run(["bash", "-c", script]).strip() == offered


def test_each_agent_gets_its_hooks_only_where_it_is_used(repo):
    path = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
    repo.commit("Cursor", {".cursorrules": "", "../home/.codex/config.toml": ""})
    hooked = [file for file in repo.json("install", "--agent", **path)["files"] if file.endswith(".json")]
    assert hooked == [".claude/settings.json", ".codex/hooks.json", ".cursor/hooks.json"]
    assert json.loads((repo.path / ".cursor/hooks.json").read_text())["version"] == 1
    repo.forge("uninstall", "--agent")
    assert repo.git("status", "--porcelain") == ""


def test_settings_that_cannot_be_read_stop_the_install_before_any_is_written(repo):
    repo.commit("Gemini", {".gemini/settings.json": "{\n// mine\n}"})
    assert "with no comments" in repo.forge("install", "--agent", code=2)
    assert repo.git("status", "--porcelain") == ""
