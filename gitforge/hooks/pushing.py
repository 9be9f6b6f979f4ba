"""`pre-push` and `pre-receive`: reads what git is about to do, and asks the push gate."""

import re
import sys
from collections.abc import Sequence

from gitforge.errors import ForgeError
from gitforge.gates.objections import describe
from gitforge.gates.pushed_refs import Push, Remote, Update
from gitforge.git import Git, to_text
from gitforge.store.scopes import Store

_OLD = "(?P<old>[0-9a-f]{40,64})"
_NEW = "(?P<new>[0-9a-f]{40,64})"
_SERVER_LINE = rf"{_OLD} {_NEW} (?P<ref>[^ ]*)"
_CLIENT_LINE = rf".* {_NEW} (?P<ref>[^ ]*) {_OLD}"  # its first field is free text


def _unless_zeros(oid: str) -> str | None:
    return oid if oid.strip("0") else None


def parse(hook_input: bytes, on_server: bool) -> list[Update]:
    updates = []
    for line in to_text(hook_input).split("\n"):
        if not line.strip():
            continue
        fields = re.fullmatch(_SERVER_LINE if on_server else _CLIENT_LINE, line.rstrip("\r"))
        if fields is None:
            raise ForgeError(f"the hook cannot read its input: {line[:200]!r}", "It expects the lines that git sends.")
        updates.append(Update(fields["ref"], _unless_zeros(fields["old"]), _unless_zeros(fields["new"])))
    return updates


def _is_refused(push: Push) -> bool:
    objections = push.objections()
    if objections:
        print(f"git forge: push refused\n{describe(objections)}", file=sys.stderr)
    return bool(objections)


def pre_receive(git: Git, hook_input: bytes) -> int:
    push = Push(Store(git), parse(hook_input, on_server=True), remote=None)
    return 1 if _is_refused(push) else 0


def pre_push(git: Git, hook_input: bytes, arguments: Sequence[str]) -> int:
    """Git's arguments are the remote's name and its URL."""
    store = Store(git)
    remote = Remote(*arguments) if len(arguments) == 2 else Remote("origin", "origin")
    push = Push(store, parse(hook_input, on_server=False), remote)
    if _is_refused(push):
        return 1
    if remote.name in git.remotes:
        for name in push.gate.unsent_scopes(remote.name):
            has_a_branch = git.commit(store.ref(name)) is not None
            command = f"git push {remote.name} {store.branch(name)}" if has_a_branch else "git forge sync"
            print(f"git forge: others need the scope to check this work: {command}", file=sys.stderr)
    return 0
