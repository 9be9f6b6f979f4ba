"""The run ids whose commands this clone's user has agreed to run. Fetching a scope approves nothing."""

import os
import re

from gitforge.errors import Refusal
from gitforge.files import read_file, write_file
from gitforge.git import Git
from gitforge.model.seal import RUN_ID
from gitforge.store.snapshot import Snapshot


def is_approved(git: Git, run: str) -> bool:
    return os.path.exists(git.local_path("approved", run))


def approve(git: Git, run: str, agent: str = "") -> None:
    """`agent` is the one that the user has set to work on the run, for as long as it is working."""
    write_file(git.local_path("approved", run), agent)


def interrupted_agent(git: Git, run: str) -> str:
    return read_file(git.local_path("approved", run)) if re.fullmatch(RUN_ID, run) and is_approved(git, run) else ""


def require(scope: Snapshot) -> None:
    if not is_approved(scope.git, run := scope.seal().run):
        raise Refusal(
            f"the commands of {run} have not been approved in this clone",
            f"A person reads and approves them with: git forge prove {scope.name} (--yes with no terminal)",
        )
