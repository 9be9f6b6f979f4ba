"""What a push says became of each ref."""

import pytest

from gitforge.errors import ForgeError, Refusal
from gitforge.store.pushing import push

MAIN = "refs/heads/main"
NEW = "refs/heads/new"


@pytest.fixture
def git(repo, origin):
    return repo.store.git


def add_hook(repo, path, script="exit 1"):
    repo.write({path: f"#!/bin/sh\n{script}\n"})
    (repo.path / path).chmod(0o755)


def move_main(origin):
    mate = origin.clone("mate")
    mate.commit("Theirs")
    mate.pushes()
    return mate.git("rev-parse", "HEAD")


def test_a_new_ref_and_one_that_is_there_already_are_both_accepted(git):
    pushed = push(git, "origin", {MAIN: git.commit("HEAD"), NEW: git.commit("HEAD")})
    assert pushed.succeeded
    assert pushed.accepted(MAIN)
    assert pushed.accepted(NEW)
    assert not pushed.accepted("refs/heads/other")


@pytest.mark.parametrize("before", ["true", "git fetch -q"])
@pytest.mark.parametrize("atomic", [False, True])
def test_a_ref_that_is_behind_holds_up_the_others_only_in_an_atomic_push(repo, origin, git, before, atomic):
    move_main(origin)
    repo.sh(before)
    pushed = push(git, "origin", {MAIN: git.commit("HEAD"), NEW: git.commit("HEAD")}, atomic=atomic)
    assert not pushed.succeeded
    assert pushed.is_behind(MAIN)
    assert not pushed.is_behind(NEW)
    assert pushed.accepted(NEW) is not atomic
    assert type(pushed.error()) is ForgeError


def test_a_lease_replaces_only_the_commit_that_it_names(origin, git):
    theirs = move_main(origin)
    ours = git.commit("HEAD")
    assert push(git, "origin", {MAIN: ours}, leases={MAIN: ours}).is_behind(MAIN)
    assert push(git, "origin", {MAIN: ours}, leases={MAIN: theirs}).accepted(MAIN)
    assert origin.git("rev-parse", "main") == ours


@pytest.mark.parametrize(
    "hook", [".git/hooks/pre-push", "../origin.git/hooks/pre-receive", "../origin.git/hooks/update"]
)
def test_a_hook_that_says_no_is_a_refusal(repo, git, hook):
    add_hook(repo, hook, "echo not today >&2; exit 1")
    error = push(git, "origin", {NEW: git.commit("HEAD")}).error()
    assert type(error) is Refusal
    assert "not today" in error.message


@pytest.mark.parametrize(
    "breaks", ["git config remote.origin.pushurl ../nowhere", "touch ../origin.git/refs/heads/new.lock"]
)
def test_a_broken_remote_is_no_refusal(repo, breaks, git):
    repo.sh(breaks)
    pushed = push(git, "origin", {NEW: git.commit("HEAD")})
    assert not pushed.accepted(NEW)
    assert type(pushed.error()) is ForgeError
