"""The push gate as a server's pre-receive hook."""

from support import FIX


def test_the_server_refuses_what_the_client_cannot_see(working, origin):
    origin.forge("install")
    working.commit("Fix", FIX)
    working.sh("git forge sync && git push -q origin HEAD")
    working.is_refused("--no-verify origin :forge/login", "cannot be deleted")
    working.is_refused("--no-verify -f origin forge/login~:forge/login", "only moves forward")
    working.sh("git switch -q main && git branch -D forge/login && git update-ref -d refs/remotes/origin/forge/login")
    working.is_refused("--mirror origin", "cannot be deleted")


def test_the_server_needs_the_scope_but_takes_it_in_the_same_push(working, origin):
    origin.forge("install")
    working.commit("Fix", FIX)
    working.is_refused(because="is not here")
    working.pushes("origin HEAD forge/login")
