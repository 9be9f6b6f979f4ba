"""`pre-push` and `pre-receive`: reads what git is about to do, and asks the push gate."""

import re
import sys
from collections.abc import Sequence

from gitforge.errors import ForgeError
from gitforge.gates.push import PushGate, Remote, Update, describe
from gitforge.git import Git, to_text
from gitforge.store.scopes import Store


def parse(given: bytes, on_server: bool) -> list[Update]:
    """The client's first field is free text, so its lines are read from the right."""
    updates = []
    for line in filter(str.strip, to_text(given).split("\n")):
        fields = line.rstrip("\r").rsplit(" ", 3)
        if len(fields) == (3 if on_server else 4):
            old, new, ref = fields if on_server else (fields[3], fields[1], fields[2])
            if all(re.fullmatch("[0-9a-f]{40,64}", oid) for oid in (old, new)):
                updates.append(Update(ref, old if old.strip("0") else None, new if new.strip("0") else None))
                continue
        raise ForgeError(f"the hook cannot read its input: {line[:200]!r}", "It expects the lines that git sends.")
    return updates


def gate(git: Git, given: bytes, client: Sequence[str] | None) -> int:
    """`client` is pre-push's arguments: the remote's name and its URL."""
    push = PushGate(Store(git), parse(given, on_server=client is None))
    remote = Remote(*(*client, "origin", "origin")[:2]) if client is not None else None
    if objections := push.push(remote):
        print(f"git forge: push refused\n{describe(objections)}", file=sys.stderr)
        return 1
    if remote and remote.name in git.remotes:
        for name in push.unsent_scopes(remote.name):
            command = f"git push {remote.name} {push.store.branch(name)}"
            print(f"git forge: others need the scope to check this work: {command}", file=sys.stderr)
    return 0
