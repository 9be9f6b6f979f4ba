"""What the installed hooks run. Nothing here loads typer, pydantic or pygit2."""

import sys
from collections.abc import Sequence

from gitforge.errors import ForgeError
from gitforge.git import Git
from gitforge.model.names import COMMIT_EVENTS


def run(event: str, arguments: Sequence[str]) -> int:
    """Each event loads only its own module."""
    if event in COMMIT_EVENTS:
        from gitforge.hooks import committing

        committing.on_commit(Git(), event, arguments)
        return 0
    if event in ("pre-push", "pre-receive"):
        from gitforge.hooks import pushing

        if event == "pre-push":
            return pushing.pre_push(Git(), sys.stdin.buffer.read(), arguments)
        return pushing.pre_receive(Git(), sys.stdin.buffer.read())
    if event == "pre-edit":
        from gitforge.hooks import guard

        return guard.pre_edit(sys.stdin.buffer.read())
    raise ForgeError(f"no hook is named {event!r}", "Install the hooks again: git forge install")
