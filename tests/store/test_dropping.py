"""Strays that undoing cannot mend, and the command that takes them out of the history."""

import pytest
from support import FIX, STRAY, TEST

KEY = {".env": "DB_PASSWORD=made-up\n"}


def test_a_file_that_was_committed_and_removed_never_reaches_the_remote(working, origin):
    assert "git forge drop login" in working.commit("Fix", FIX | KEY)
    working.sh("git rm -q --cached .env && git commit -qm Undo")
    assert "git forge drop login" in working.forge("publish", "--yes", code=1)
    working.sh("git forge drop login && git forge publish --yes")
    assert origin.git("log", "--format=%s", "main..work/login") == "Fix"
    assert "made-up" not in origin.git("log", "-p", "--all")
    assert (working.path / ".env").read_text() == KEY[".env"]


def test_publish_refuses_it_with_the_hooks_off(working, origin):
    working.commit("Fix", FIX | KEY)
    working.commit("Undo", {".env": None})
    working.forge("uninstall")
    refs = origin.refs()
    working.forge("publish", "--yes", code=1)
    assert origin.refs() == refs


def test_files_staged_changes_authors_and_other_strays_stay(working):
    working.write(FIX | KEY | STRAY)
    working.sh(
        "git add -A && git commit -qm Fix -m Because --author 'Ann <ann@example.com>' --date '2030-01-02 03:04 +0530'"
    )
    about = working.git("log", "-1", "--format=%an %ae %ai %B")
    working.write(TEST)
    working.git("add", "tests")
    assert working.json("drop")["paths"] == [".env"]
    assert working.git("log", "-1", "--format=%an %ae %ai %B") == about
    assert working.git("status", "--porcelain").split("\n") == ["A  tests/test_limit.py", "?? .env"]
    assert working.git("diff", "--name-only", "main", "HEAD").split() == [*FIX, *STRAY]


def test_pushed_commits_and_merges_keep_their_place(working):
    working.commit("Pushed", TEST)
    working.pushes()
    pushed = working.git("rev-parse", "HEAD")
    working.commit("Fix", FIX | KEY)
    working.sh(
        "git switch -q main && echo >>README.md && git commit -qam Moved && git switch -q - && git merge -q main"
    )
    working.commit("More", {".env": "more\n", "tests/more": ""})
    working.forge("drop")
    assert working.git("rev-parse", "HEAD~3") == pushed
    assert working.git("rev-parse", "HEAD~^2") == working.git("rev-parse", "main")
    assert working.git("log", "--format=%h", "--full-history", "--", ".env") == ""
    working.pushes()


def test_a_denied_file_goes_back_to_what_it_was(repo, origin):
    repo.seal(deny=list(STRAY))
    repo.start()
    repo.commit("Fix", FIX | STRAY)
    repo.forge("drop")
    assert repo.git("diff", "--name-only", "main", "HEAD").split() == [*FIX]
    assert repo.git("diff", "--name-only").split() == [*STRAY]


@pytest.mark.parametrize("name", ["a b/é*.txt", "new\nline", ":(top)x"])
def test_odd_names(working, name):
    working.commit("Fix", FIX | {name: "x"})
    assert working.json("drop")["paths"] == [name]
    assert working.git("diff", "--cached", "--name-only") == ""
    working.pushes()


def test_with_nothing_to_drop_nothing_moves(working):
    working.commit("Fix", FIX)
    refs = working.refs()
    assert working.json("drop")["paths"] == []
    assert working.refs() == refs


def test_a_rename_goes_whole(working):
    working.commit("Fix", FIX)
    working.sh("git mv src/shop/auth.py moved.py && git commit -qm Move")
    assert working.json("drop")["paths"] == ["moved.py", "src/shop/auth.py"]
    assert working.git("log", "--format=%s", "main..HEAD") == "Fix"


def test_a_branch_that_merged_the_stray_is_mended_too(working):
    working.commit("Fix", FIX | KEY)
    working.commit("Undo", {".env": None})
    working.sh("git forge validate && git switch -q main && git merge -q work/login")
    working.is_refused("origin main", "git forge drop login")
    working.forge("drop", "login")
    assert working.git("rev-parse", "main") == working.git("rev-parse", "work/login")
    working.pushes("origin main")
