"""The workflows that the push gate must get right, each through a real push to a real remote."""

import importlib.metadata
import sys

import pytest
from support import FIX, STRAY, UNIT, Repo

BILLING, AUTH, EXPORT = "src/shop/billing.py", "src/shop/auth.py", "src/shop/export.py"
SHELL = f"""
edit() {{ echo "_ = '$2'" >>$1; git add $1; }}
commit() {{ edit $1 "$2"; git commit -qm "$2"; }}
unhooked() {{ git -c forge.python=/bin/true "$@"; }}
fix() {{ commit {AUTH} 429; }}
stray() {{ commit {BILLING} stray; }}
on_main() {{ git switch -q main; "$@"; git switch -q -; }}
main_moves() {{ on_main commit ${{1:-{BILLING}}} upstream; git push -q --no-verify origin main; }}
protect() {{ git config forge.protect 'main release/*'; }}
proven() {{ fix; git forge validate; protect; }}
"""
OUTSIDE, NO_SCOPE, UNPROVEN = "outside the bounds", "has no scope", "is not proven"
BACKUP = "git init -q --bare ../backup; git remote add backup ../backup"
WORK, MAIN = "origin HEAD", "origin main"

WORKFLOWS = {
    "work in bounds": ("fix", WORK, None),
    "a stray": ("fix; stray", WORK, f"stray: {BILLING}: outside the bounds of login (not in allow)"),
    "an unscoped branch": ("git switch -qc other main; stray", WORK, None),
    "a deletion": (f"git rm -q {BILLING}; git commit -qm x", WORK, OUTSIDE),
    "a mode": (f"chmod +x {BILLING}; git commit -qam x", WORK, OUTSIDE),
    "a symlink": ("ln -s a b; git add b; git commit -qm x", WORK, OUTSIDE),
    "a submodule": ("git config diff.ignoreSubmodules all; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),m; git commit -qm x --allow-empty", WORK, "m: outside"),
    "a rename out": (f"git mv {AUTH} out.py; git commit -qm x", WORK, "out.py: outside"),
    "a rename in": (f"git mv {BILLING} tests/b.py; git commit -qm x", WORK, f"{BILLING}: outside"),
    "an accented name inside": ("commit tests/é.py x", WORK, None),
    "an accented name outside": ("commit src/é.py x", WORK, "src/é.py: outside"),
    "its own contract": ("git show forge/login:contract.toml | sed s/tests/src/ >contract.toml; git add .; stray", WORK, f"{BILLING}: outside"),
    "an unsealed edit of the contract": ("git forge show contract.toml | sed s/tests/src/ | git forge edit contract.toml -F -; stray", WORK, OUTSIDE),
    "an unknown scope": ("unhooked commit -q --allow-empty -m x -m 'Forge-Scope: ../nope'", WORK, "is not here"),
    "a replaced commit": ("stray; git replace HEAD HEAD~", WORK, OUTSIDE),
    "first push to an empty remote": ("git init -q --bare ../new; git remote add new ../new; fix", "new main HEAD", None),
    "first protected push to an empty remote": ("git init -q --bare ../new; git remote set-url origin ../new; git update-ref -d refs/remotes/origin/main; protect", MAIN, None),
    "a new protected ref, unproven": ("fix; protect", "origin HEAD:refs/heads/release/1", UNPROVEN),
    "rebase onto origin/main": ("fix; main_moves; git rebase -q origin/main", WORK, None),
    "rebase onto unpushed main": ("fix; on_main stray; git rebase -q main", WORK, None),
    "rebase with commits from before the binding": (f"git switch -qc early main; stray; git forge start login --here; fix; main_moves {EXPORT}; git rebase -q main", WORK, None),
    "a stray at an edit stop": ("fix; GIT_SEQUENCE_EDITOR='sed -i s/pick/edit/' git rebase -qi main; stray; git rebase --continue", WORK, OUTSIDE),
    "a clean merge of main": ("fix; main_moves; git merge -q origin/main", WORK, None),
    "a conflict inside the bounds": (f"fix; main_moves {AUTH}; main_moves; git merge -q main || true; commit {AUTH} merged", WORK, None),
    "a merge of unpushed main": ("fix; on_main stray; git merge -q main", WORK, None),
    "a pull by URL": ("fix; git clone -q ../origin.git ../mate; (cd ../mate; git config user.email mate@example.com; stray); git pull -q --no-rebase ../mate main", WORK, None),
    "a merge with an extra change": (f"fix; main_moves; git merge -q --no-commit main; commit {EXPORT} extra", WORK, f"{EXPORT}: outside"),
    "a merge with -s ours": ("fix; main_moves; git merge -q -s ours main", WORK, f"{BILLING}: outside"),
    "a merge that drops main's edit": (f"fix; main_moves; git merge -q --no-commit main; git checkout HEAD {BILLING}; git commit -qm m", WORK, OUTSIDE),
    "a clean octopus": (f"fix; git branch b main; main_moves; git switch -q b; commit {EXPORT} b; git push -q origin b; git switch -q work/login; git merge -q main b", WORK, None),
    "a cherry-pick to a release branch": ("fix; git switch -qc release main; git cherry-pick work/login", WORK, None),
    "a cherry-picked stray": ("git switch -qc other main; stray; git switch -q work/login; git cherry-pick other", WORK, OUTSIDE),
    "a cherry-pick of another scope's paths": (f"git forge start export; commit {EXPORT} e; git switch -q work/login; git cherry-pick work/export", WORK, "bounds of login"),
    "a whole revert": ("stray; fix; git revert HEAD~", WORK, None),
    "a whole revert of a pushed stray": ("stray; git push -q --no-verify origin HEAD; git revert HEAD", WORK, None),
    "a stray undone after main changed that file": (f"stray; main_moves; git merge -q main || true; git checkout main {BILLING}; git commit -qm m", WORK, None),
    "a partial revert": (f"stray; commit {BILLING} more; git revert HEAD", WORK, OUTSIDE),
    "a stray again after its revert": ("stray; git revert HEAD; stray", WORK, OUTSIDE),
    "a revert of someone else's commit": (f"fix; edit {BILLING} x; unhooked -c user.email=m@example.com commit -qm x; git revert HEAD", WORK, OUTSIDE),
    "an amend that removes the stray": (f"edit {BILLING} x; fix; git checkout main {BILLING}; git commit -q --amend --no-edit", WORK, None),
    "a stray by fixup": (f"fix; edit {BILLING} x; git commit -q --fixup HEAD; git rebase -qi --autosquash main", WORK, OUTSIDE),
    "a stray by commit -n": (f"edit {BILLING} x; git commit -qnm x", WORK, OUTSIDE),
    "a stray by am": ("git switch -qc other main; stray; git switch -q work/login; git format-patch -1 --stdout other | git am", WORK, OUTSIDE),
    "a stray with --- in its message": (f"edit {BILLING} x; git commit -qm x -m '---' -m more", WORK, OUTSIDE),
    "a stray whose message starts with #": (f"edit {BILLING} x; git commit -qm '#12 x'", WORK, OUTSIDE),
    "a squash of proven work": ("proven; git switch -q main; git merge --squash work/login; git commit -q --no-edit", MAIN, None),
    "a squash of two scopes": (f"fix; git forge start export; commit {EXPORT} e; git merge -q work/login; git switch -qc both main; git merge --squash work/export; git commit -q --no-edit", WORK, None),
    "a squashed stray": ("fix; stray; git switch -q main; git merge --squash work/login; git commit -q --no-edit", MAIN, OUTSIDE),
    "a squash with a new message": ("proven; git switch -q main; git merge --squash work/login; git commit -qm new", MAIN, None),
    "a squash with a new message and no hooks": ("proven; git switch -q main; git merge --squash work/login; unhooked commit -qm new", MAIN, NO_SCOPE),
    "a squash of unproven work with a new message": ("fix; git switch -q main; git merge --squash work/login; git commit -qm new", MAIN, UNPROVEN),
    "main by fast-forward": ("proven; git switch -q main; git merge -q work/login", MAIN, None),
    "main by --no-ff": ("proven; git switch -q main; git merge -q --no-ff work/login", MAIN, None),
    "main has moved": ("main_moves; proven; git switch -q main; git merge -q work/login", MAIN, None),
    "stacked scopes": (f"proven; git switch -qc top; git forge start export --here; commit {EXPORT} paged; git forge validate", "origin HEAD:main", None),
    "unproven work": ("fix; git forge prove; protect", "origin HEAD:main", UNPROVEN),
    "a commit after the proof": (f"proven; commit {AUTH} late", "origin HEAD:main", UNPROVEN),
    "an amendment after the proof": ("proven; git forge amend --allow docs --why w --yes", "origin HEAD:main", UNPROVEN),
    "by way of a side branch": ("fix; protect; git push -q origin HEAD", "origin HEAD:main", UNPROVEN),
    "a merge into main with an extra change": (f"proven; git switch -q main; git merge -q --no-ff --no-commit work/login; commit {EXPORT} x", MAIN, NO_SCOPE),
    "unproven work to the default branch": ("fix", "origin HEAD:main", UNPROVEN),
    "unproven work to the default branch, by way of a side branch": ("fix; git push -q origin HEAD", "origin HEAD:main", UNPROVEN),
    "unproven work to the default branch, by URL": ("fix", "../origin.git HEAD:main", UNPROVEN),
    "unproven work to a default branch of another name": ("git push -q origin main:stable; git -C ../origin.git symbolic-ref HEAD refs/heads/stable; fix", "origin HEAD:stable", UNPROVEN),
    "unproven work to a default branch that has changed": ("git push -q origin main:old; git remote set-head origin old; fix", "origin HEAD:main", UNPROVEN),
    "unproven work to a main that is not the default": ("git push -q origin main:stable; git -C ../origin.git symbolic-ref HEAD refs/heads/stable; fix", "origin HEAD:main", None),
    "unproven work where the proof is turned off": ("fix; git config --global forge.requireProof false", "origin HEAD:main", None),
    "proven work and a plain commit to the default branch": ("fix; git forge validate; git switch -q main; git merge -q work/login; stray", MAIN, None),
    "a plain commit to the default branch": ("git switch -q main; stray", MAIN, None),
    "an added file, undone": ("commit .env key; fix; git revert HEAD~", WORK, "git forge drop login"),
    "an added file, pushed and then undone": ("commit .env key; git push -q --no-verify origin HEAD; git revert HEAD", WORK, None),
    "an added file, pushed to a backup and then undone": (f"{BACKUP}; commit .env key; git push -q --no-verify backup HEAD HEAD:main; git revert HEAD", WORK, "git forge drop login"),
    "a stray, pushed to a backup first": (f"{BACKUP}; stray; git push -q --no-verify backup HEAD", WORK, OUTSIDE),
    "unproven work to the default branch, by way of a backup's": (f"{BACKUP}; fix; git push -q --no-verify backup HEAD:main", "origin HEAD:main", UNPROVEN),
    "merged work to an empty remote": (f"stray; git push -q --no-verify origin HEAD:main; {BACKUP}", "backup HEAD:refs/heads/main", None),
    "a denied file, undone": (f"git forge amend --deny {BILLING} --why w --yes; stray; git revert HEAD", WORK, "git forge drop login"),
    "a denied file, pushed and then undone": (f"git forge amend --deny {BILLING} --why w --yes; stray; git push -q --no-verify origin HEAD; git revert HEAD", WORK, None),
    "a deletion, undone": (f"git rm -q {BILLING}; git commit -qm x; git revert HEAD", WORK, None),
    "a branch cut from the work": ("fix; git switch -qc mine; stray", WORK, OUTSIDE),
    "a branch cut before the first commit": ("git checkout -qb mine; stray", WORK, OUTSIDE),
    "a branch cut by name": ("git switch -q main; git branch mine work/login; git switch -q mine; stray", WORK, OUTSIDE),
    "a branch cut from such a branch": ("git switch -qc one; git switch -qc two; stray", WORK, OUTSIDE),
    "a branch cut from a commit of the work": ("fix; git switch -qc mine $(git rev-parse HEAD); stray", WORK, OUTSIDE),
    "a branch cut and renamed": ("fix; git switch -qc one; git branch -m two; stray", WORK, OUTSIDE),
    "a branch cut from work that is then deleted": ("fix; git switch -qc mine; git branch -qD work/login; stray", WORK, OUTSIDE),
    "a branch cut with no reflog": ("fix; git -c core.logAllRefUpdates=false switch -qc mine; stray", WORK, OUTSIDE),
    "a branch cut into a worktree": ("fix; git worktree add -qb mine ../mine; cd ../mine; stray", "origin mine", OUTSIDE),
    "a branch cut, with work in bounds": ("git switch -qc mine; fix", WORK, None),
    "a branch cut and bound to another": (f"fix; git switch -qc mine; git forge start export --here; commit {EXPORT} e", WORK, None),
    "a branch cut from work that is merged": ("fix; on_main git merge -q work/login; git switch -qc mine; stray", WORK, None),
    "a branch cut from work that is squashed": ("fix; git switch -q main; git merge --squash work/login; git commit -q --no-edit; git switch -qc mine work/login; stray", WORK, None),
    "a branch cut from work that is closed": ("fix; git switch -qc mine; git forge close; stray", WORK, None),
    "a branch cut and reset to the trunk": ("fix; git switch -qc mine; git reset -q --hard main; stray", WORK, None),
    "a branch cut and rebased off the work": ("fix; git switch -qc mine; git rebase -q --onto main work/login; stray", WORK, None),
    "a branch cut and squashed by a reset": ("fix; git switch -qc mine; git reset -q --soft main; stray", WORK, OUTSIDE),
    "a branch that merged the work": ("fix; git switch -qc staging main; git merge -q work/login; stray", WORK, None),
    "a commit after a cherry-pick to a release branch": ("fix; git switch -qc release main; git cherry-pick work/login; git switch -qc patch; stray", WORK, None),
    "unstamped, on a branch cut from the work": (f"git switch -qc mine; edit {BILLING} x; unhooked commit -qm x", WORK, OUTSIDE),
    "unstamped, on a HEAD detached from the work": ("fix; git switch -q --detach; stray", "origin HEAD:refs/heads/x", OUTSIDE),
    "--all": ("fix", "--all origin", None),
    "--mirror with a stash": (f"fix; edit {BILLING} x; git stash -q", "--mirror origin", None),
    "a tag of a blob": ("git tag blob HEAD:README.md", "origin blob", None),
    "a ref with a space": ("stray", "origin 'HEAD@{0 seconds ago}:refs/heads/x'", OUTSIDE),
    "by URL": ("stray", "../origin.git HEAD", OUTSIDE),
    "unstamped, as HEAD": (f"edit {BILLING} x; unhooked commit -qm x", WORK, OUTSIDE),
    "unstamped, as an id": (f"edit {BILLING} x; unhooked commit -qm x; git switch -q main", "origin $(git rev-parse work/login):refs/heads/x", OUTSIDE),
    "unstamped, as a tag": (f"edit {BILLING} x; unhooked commit -qm x; git tag -am t v1", "origin v1", OUTSIDE),
    "unstamped, after a rename": (f"edit {BILLING} x; unhooked commit -qm x; git branch -m renamed", WORK, OUTSIDE),
    "a fork merges upstream": ("git clone -q ../origin.git ../up; (cd ../up; stray); git remote add upstream ../up; git fetch -q upstream; fix; git merge -q upstream/main", WORK, None),
    "evidence appended to the scope": ("git push -q origin forge/login; proven", "origin forge/login", None),
    "the scope rewound": ("git push -q origin forge/login", "-f origin forge/login~:forge/login", "only moves forward"),
    "the scope deleted": ("git push -q origin forge/login", "origin :forge/login", "cannot be deleted"),
    "an ordinary branch under the prefix": ("git branch forge/notes main", "origin forge/notes", None),
}  # fmt: skip
# The pull request's author may have no hooks; what they stamped or not is all that CI and the server can see.
ONLY_LOCAL = ("unstamped", "empty remote", "scope rewound", "scope deleted", "by URL")


@pytest.mark.parametrize("name", WORKFLOWS)
def test_workflow(working, origin, name):
    script, push, refusal = WORKFLOWS[name]
    working.seal("export", allow=[EXPORT], units=[UNIT | {"proof": [f"grep -q paged {EXPORT}"]}])
    working.sh(SHELL + script)
    if refusal is None:
        if not any(words in name for words in ONLY_LOCAL):
            serve(working, origin, name)
        working.pushes(push)
        return
    before = origin.refs()
    working.is_refused(push, refusal)
    assert origin.refs() == before
    if not any(words in name for words in ONLY_LOCAL):
        serve(working, origin, name)
        working.is_refused(f"--no-verify {push}", refusal)


def serve(working, origin, name):
    """From here on the server judges too, and must agree with the hook."""
    if "scope" not in name.split()[-1:]:
        working.sh("git push -q --no-verify origin 'refs/heads/forge/l*' 'refs/heads/forge/e*' 'refs/heads/forge/_*'")
    else:
        working.sh("git push -q --no-verify origin forge/login~:refs/heads/forge/login || true")
    origin.forge("install")
    if protected := working.sh("git config forge.protect || true").strip():
        origin.git("config", "forge.protect", protected)


@pytest.mark.parametrize(
    "name",
    [
        "a cherry-picked stray",
        "a stray by commit -n",
        "a stray by am",
        "a stray with --- in its message",
        "a stray by fixup",
        "a stray at an edit stop",
    ],
)
def test_ci_sees_the_stray_too(working, origin, name):
    working.sh(SHELL + WORKFLOWS[name][0] + "\ngit push -q --no-verify origin HEAD:refs/heads/pr forge/login")
    assert OUTSIDE in origin.clone("ci").forge("check", "origin/main..origin/pr", code=1)


def test_ci_on_a_pull_requests_merge(working, origin):
    working.sh(
        SHELL
        + "git push -q origin forge/login; fix; stray; main_moves README.md; git forge amend --allow src --why w --yes; git push -q origin HEAD"
    )
    ci = origin.clone("ci")
    ci.sh("git switch -q --detach && git merge -q --no-ff origin/work/login && git push -q origin HEAD:refs/heads/pr")
    assert OUTSIDE in ci.forge("check", "origin/main..HEAD", code=1)
    working.pushes("origin forge/login")
    ci.git("fetch")
    assert ci.json("check", "origin/main..HEAD")["scopes"] == ci.json("check")["scopes"] == ["login"]
    shallow = origin.clone("shallow", "--depth=1", "--branch=pr")
    assert "too shallow" in shallow.forge("check", "origin/main..HEAD", code=1)
    shallow.sh("git fetch -q --depth=1 origin main:refs/remotes/origin/main")
    assert "too shallow" in shallow.forge("check", code=1)


@pytest.fixture
def teammate(working, origin):
    working.pushes("origin forge/login HEAD")
    clone = origin.clone("mate")
    clone.sh("git forge install && git switch -q work/login")
    return clone


def test_a_teammate_needs_no_local_scope_branch(teammate):
    teammate.commit("Fix", FIX)
    teammate.pushes()
    teammate.commit("Stray", STRAY, hooks=False)
    teammate.is_refused(because=OUTSIDE)


@pytest.mark.parametrize(
    ("change", "files", "refusal"), [("--allow src", STRAY, None), (f"--deny {AUTH}", FIX, "denied by")]
)
def test_a_stale_local_scope_gives_way_to_the_remotes(working, teammate, change, files, refusal):
    teammate.git("branch", "forge/login", "origin/forge/login")
    working.sh(f"git forge amend {change} --why w --yes && git push -q origin forge/login")
    teammate.git("fetch")
    teammate.commit("Work", files)
    if refusal:
        teammate.is_refused(because=refusal)
    else:
        teammate.pushes()
    assert len(teammate.json("list")["scopes"]) == 1


def test_rival_runs_cannot_be_judged(working, teammate):
    working.sh("git forge amend --allow docs --why w --yes && git push -q origin forge/login")
    teammate.sh("git forge amend --allow src --why w --yes && git fetch -q")
    teammate.commit("Fix", FIX)
    teammate.is_refused(because="rival runs")


def test_a_stray_that_one_remote_has_is_dropped_for_the_other(working, origin):
    working.sh(SHELL + f"{BACKUP}; fix; commit .env key; git push -q --no-verify origin HEAD; git revert HEAD")
    assert "git forge drop login --remote backup" in working.is_refused("backup HEAD")
    assert "--remote backup" in working.forge("publish", "--remote", "backup", "--yes", code=1)
    assert working.json("drop")["paths"] == []
    assert working.json("drop", "--remote", "backup")["paths"] == [".env"]
    working.pushes("backup HEAD")


def test_a_teammates_commit_from_another_remote_is_only_passed_on(working, origin):
    working.sh(SHELL + "git clone -q ../origin.git ../up; git remote add mate ../up")
    working.sh("git -C ../up -c user.email=m@example.com commit -q --allow-empty -m x -m 'Forge-Scope: theirs'")
    working.sh("git fetch -q mate; git switch -qc other mate/main")
    working.pushes("origin other")


def test_a_draft_is_sent_only_when_it_is_named(working, origin):
    working.forge("new", "Export in pages", "--name", "idea", "--no-input")
    working.is_refused("--all origin", "git forge sync origin --scope idea")
    assert "refs/heads/forge/idea" not in origin.refs()
    working.forge("sync", "origin", "--scope", "idea")
    working.pushes("--all origin")


def test_a_run_cannot_be_dropped(working):
    first = working.scope().run
    working.sh("git forge amend --allow docs --why w --yes && git push -q origin forge/login")
    working.on_scope(f"git rm -qr runs/{first}")
    working.is_refused("origin forge/login", f"{first} would be dropped")


def test_what_the_hooks_say(working):
    assert working.commit("Fix", FIX) == ""
    assert working.git("log", "-1", "--format=%B") == "Fix\n\nForge-Scope: login"
    assert "git push origin forge/login" in working.pushes()
    assert "git forge" not in working.pushes("origin forge/login")
    flagged = working.commit("Stray", STRAY)
    assert "a push of it will be refused" in flagged
    assert working.git("log", "-1", "--format=%s") == "Stray"
    refused = working.is_refused()
    assert working.git("rev-parse", "HEAD")[:8] in refused
    assert "must ask" in refused
    assert f"git forge amend login --allow {BILLING}" in refused


@pytest.mark.parametrize(
    "script",
    [
        "git commit",
        "git commit -v",
        "git commit -s",
        "echo Template >../t; git commit -t ../t",
        "git commit -sv",
        "git commit -sm ''",
        "echo Template >../t; git -c commit.template=../t commit -s",
        "GIT_EDITOR='sed -i 1d' git commit -em x",
        "echo Template >../t; git -c commit.template=../t commit",
    ],
)
def test_an_empty_message_still_aborts(working, script):
    working.sh(SHELL + f"edit {AUTH} x; {script}", code=1)


def test_check_by_hand(working):
    working.write(STRAY)
    working.git("add", "-A")
    assert OUTSIDE in working.forge("check", "--staged", code=1)
    working.sh(f"git commit -qm x && git push -q --no-verify origin HEAD && git checkout main {BILLING}")
    working.forge("check", code=1)
    working.forge("check", "--staged")
    working.sh(SHELL + "git reset -q --hard; git switch -qc other main; stray")
    working.forge("check")
    assert NO_SCOPE in working.forge("check", "--strict", code=1)
    assert OUTSIDE in working.forge("check", "--scope", "login", code=1)
    assert "no commit is named" in working.forge("check", "nope..HEAD", code=2)


def test_the_gate_loads_no_third_party_library(working):
    working.commit("Stray", STRAY)
    said = Repo(working.path).sh("git push origin HEAD", code=1, PYTHONPROFILEIMPORTTIME="1")
    assert "gitforge.gates.push" in said
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in said.split("\n") if "import time:" in line}
    installed = set(importlib.metadata.packages_distributions()) - {"gitforge", "gitforge_hooks"}
    # Python itself runs what the environment's .pth files name.
    at_start = working.run([sys.executable, "-c", "import sys; print(*sys.modules)"]).split()
    assert loaded & installed <= set(at_start)
