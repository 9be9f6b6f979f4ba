"""The run ids whose commands this clone's user has agreed to run. Fetching a scope approves nothing."""

import os
import re

from gitforge.errors import Refusal
from gitforge.files import read_file, write_file
from gitforge.git import Git
from gitforge.model.seal import RUN_ID
from gitforge.store.snapshot import Snapshot


def _path(git: Git, run: str) -> str:
    return git.local_path("approved", run)


def is_approved(git: Git, run: str) -> bool:
    return os.path.exists(_path(git, run))


def approve(git: Git, run: str, agent: str = "") -> None:
    """`agent` is the one that the user has set to work on the run, for as long as it is working."""
    write_file(_path(git, run), agent)


def interrupted_agent(git: Git, run: str) -> str:
    """The agent that was still working on the run when its command ended; empty if none was."""
    if not re.fullmatch(RUN_ID, run) or not is_approved(git, run):
        return ""
    return read_file(_path(git, run))


def require(scope: Snapshot) -> None:
    run = scope.seal().run
    if not is_approved(scope.git, run):
        raise Refusal(
            f"the commands of {run} have not been approved in this clone",
            f"A person reads and approves them with: git forge prove {scope.name} (--yes with no terminal)",
        )
