"""What the installed hooks run. Only the verdict on an agent's turn loads a third-party library."""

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
        git = Git()
        git.look_ahead()
        from gitforge.hooks import pushing

        if event == "pre-push":
            return pushing.pre_push(git, sys.stdin.buffer.read(), arguments)
        return pushing.pre_receive(git, sys.stdin.buffer.read())
    if event in ("pre-edit", "agent-tool"):
        from gitforge.hooks import guard

        if event == "pre-edit":
            return guard.by_exit_code(sys.stdin.buffer.read())
        return guard.in_json(sys.stdin.buffer.read(), *arguments)
    if event in ("agent-prompt", "agent-stop"):
        from gitforge.hooks import stopping

        if event == "agent-prompt":
            return stopping.on_prompt(sys.stdin.buffer.read())
        return stopping.on_stop(sys.stdin.buffer.read(), *arguments)
    raise ForgeError(f"no hook is named {event!r}", "Install the hooks again: git forge install")
