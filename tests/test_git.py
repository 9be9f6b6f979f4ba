"""The git command's wrapper, and the objects that are built beside it."""

import pytest
from support import PROJECT, Repo

from gitforge.errors import ForgeError
from gitforge.git import EMPTY_TREE, Git
from gitforge.objects import Objects

ODD_NAMES = ["a b", "tab\there", "new\nline", "é/限流"]


@pytest.fixture
def git(repo):
    return Git.open(repo.path)


def test_it_opens_at_the_top_and_remembers_the_folder(repo):
    git = Git.open(repo.path / "src/shop")
    assert git.cwd == str(repo.path)
    assert git.layout.prefix == "src/shop"


def test_a_bare_repository_has_no_top(origin):
    assert Git.open(origin.path).layout.top is None


def test_a_failure_names_the_subcommand(git):
    with pytest.raises(ForgeError, match="git cat-file failed"):
        git.text("-c", "a.b=c", "cat-file", "-p", "nothing")


def test_both_readers_of_trees_agree_on_odd_names(repo, git):
    repo.commit("Odd", dict.fromkeys(ODD_NAMES, "x"))
    head = git.commit("HEAD")
    files = git.files(head)
    assert set(files) == {*PROJECT, *ODD_NAMES}
    assert {path: git.file_at(head, path) for path in files} == files


@pytest.mark.parametrize("path", ["src", "absent", "README.md/below"])
def test_what_is_no_file(git, path):
    assert git.file_at(git.commit("HEAD"), path) is None


def test_reading_goes_on_after_a_cut_object_and_a_missing_one(git):
    oids = [git.read("HEAD:README.md").oid, "1" * 40, git.read("HEAD:CHANGES.md").oid]
    assert [blob.data for blob in git.read_many(oids, most=4)] == [b"# Sh", b"# Ch"]


def test_config_is_read_again_after_a_change(git):
    assert git.remotes == []
    git.configure("remote.My.fork.url", "../fork")
    assert git.remotes == ["My.fork"]
    git.configure("--remove-section", "remote.My.fork")
    git.configure("--remove-section", "remote.My.fork")
    assert git.remotes == []


@pytest.mark.parametrize("value", ["0", "-1", "1.5", "many"])
def test_a_number_is_whole_and_above_zero(git, value):
    git.configure("forge.jobs", value)
    with pytest.raises(ForgeError, match="jobs is"):
        git.number("forge.jobs", 1)


def test_a_branch_keeps_its_short_name_beside_a_tag_of_that_name(repo, git):
    repo.git("tag", "main")
    assert git.branch_tips("refs/heads/") == {"main": git.commit("HEAD")}
    assert git.head_branch() == "main"


def test_independent_commits_keep_their_order(repo, git):
    repo.sh("git commit -q --allow-empty -m A && git switch -qc other HEAD~ && git commit -q --allow-empty -m B")
    root, main, other = repo.git("rev-parse", "main~", "main", "other").split()
    assert git.independent([other, root, main, other]) == [other, main]
    assert git.independent([main, root, other]) == [main, other]


def test_worktrees_that_are_gone_do_not_count(repo, git, tmp_path):
    repo.sh("git worktree add -q --detach '../a b' && git worktree add -q ../gone && rm -r ../gone")
    assert git.worktrees() == {str(repo.path): "refs/heads/main", str(tmp_path / "a b"): None}


def test_a_built_tree_is_the_one_that_git_would_build(repo, git):
    changes = {"docs/guide.md": None, "src/shop/auth.py": "new\n", "a/b/c": ""}
    built = Objects(git).tree(git.tree_of("HEAD"), changes)
    repo.commit("Changed", changes)
    assert built == repo.git("rev-parse", "HEAD^{tree}")
    assert Objects(git).tree(None, {"a/b": None}) == EMPTY_TREE


def test_objects_are_written_for_the_group_in_a_shared_repository(tmp_path):
    shared = Repo.init(tmp_path / "shared", "--shared=group")
    tree = Objects(Git.open(shared.path)).tree(None, {"a": "text"})
    folder = shared.path / ".git/objects" / tree[:2]
    assert folder.stat().st_mode & 0o070 == 0o070
