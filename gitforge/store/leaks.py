"""Secrets that were committed with plain git, found before a push sends them."""

from gitforge import secrets
from gitforge.errors import Refusal
from gitforge.git import EMPTY_TREE, Change, Git, lines_in, to_text
from gitforge.store import history
from gitforge.text import path_on_one_line


def holds_new_secret(git: Git, change: Change, start: str | None) -> bool:
    """One that the commit `start` holds too, such as a test's made-up key, does not count."""
    blob = git.read(change.new.oid) if change.new else None
    if blob is None:
        return False
    for secret in secrets.certain(f"{change.path}\n{to_text(blob.data)}"):
        # Through standard input, since other users can read a command's arguments.
        first_line = lines_in(secret.split("\n")[:1])
        search = git.call("grep", "-qF", "-f", "-", start or EMPTY_TREE, stdin=first_line)
        if search.returncode != 0:
            return True
    return False


def refuse_in_scope(git: Git, branch: str, tip: str, sent: str | None) -> None:
    """Checks the commits of a scope's branch after `sent`, the tip that the remote has."""
    unsent = history.commits_after(git, sent, tip)
    changes = history.changes(git, unsent)
    for commit in reversed(unsent):
        for change in changes[commit.oid]:
            if holds_new_secret(git, change, sent):
                path = path_on_one_line(secrets.redact(change.path))
                raise Refusal(
                    f"{commit.oid[:8]} of {branch}: {path} holds a key or a password",
                    f"Take it out of that commit: git worktree add ../mend {branch} && git -C ../mend rebase -i --root",
                )
