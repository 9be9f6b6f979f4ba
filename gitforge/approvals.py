"""The run ids whose commands this clone's user has agreed to run. Fetching a scope approves nothing."""

import os

from gitforge.errors import Refusal
from gitforge.git import Git
from gitforge.store import Snapshot


def is_approved(git: Git, run: str) -> bool:
    return os.path.exists(git.local_path("approved", run))


def approve(git: Git, run: str) -> None:
    os.makedirs(git.local_path("approved"), exist_ok=True)
    with open(git.local_path("approved", run), "w"):
        pass


def require(scope: Snapshot) -> None:
    if not is_approved(scope.git, run := scope.seal().run):
        raise Refusal(
            f"the commands of {run} have not been approved in this clone",
            f"A person reads and approves them with: git forge prove {scope.name} (--yes with no terminal)",
        )
