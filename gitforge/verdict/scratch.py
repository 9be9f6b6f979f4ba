"""A temporary folder that goes away, with all that runs in it, even if this process is killed."""

import contextlib
import fcntl
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gitforge.files import data_text

_PREFIX = "git-forge-"
_LOCK = "in-use"


class Scratch(NamedTuple):
    folder: Path
    janitor_input: int  # a file descriptor

    def arguments(self, command: str) -> list[str]:
        """Runs the command with the mark by which the janitor knows it, under a shell that is there to reap it.

        Left to init, a killed command may linger as a zombie, as it does in many containers.
        """
        leader = 'trap : TERM; GIT_FORGE_THROWAWAY=$1 sh -c "$2"; exit $?'
        return ["sh", "-c", leader, "git-forge", str(self.folder), command]

    def enlist(self) -> None:
        """For a new process to call before it runs anything, so that no kill can come between the two."""
        os.write(self.janitor_input, f"{os.getpgrp()}\n".encode())

    def discharge(self) -> None:
        """The group has ended, and its number may be given to another."""
        os.write(self.janitor_input, b"\n")


def _start_janitor(folder: Path, stdin: int) -> "subprocess.Popen[bytes]":
    # In a session of its own, it outlives a kill of our whole process group.
    return subprocess.Popen(
        ["sh", "-c", data_text("janitor.sh"), "git-forge-janitor", folder],
        cwd="/",
        stdin=stdin,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _remove_abandoned(parent: Path) -> None:
    """A power cut takes the janitor too. A folder whose lock nobody holds is such a leftover."""
    for lock in parent.glob(f"{_PREFIX}*/{_LOCK}"):
        with contextlib.suppress(OSError), lock.open("rb") as file:
            if lock.parent.lstat().st_uid == os.getuid() and not lock.parent.is_symlink():
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                _start_janitor(lock.parent, subprocess.DEVNULL).wait()


@contextlib.contextmanager
def scratch() -> Iterator[Scratch]:
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
    reading, writing = os.pipe()
    janitor = _start_janitor(folder, reading)
    os.close(reading)
    try:
        with (folder / "lock").open("wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            # It takes its name only once it is held.
            (folder / "lock").rename(folder / _LOCK)
            _remove_abandoned(folder.parent)
            yield Scratch(folder, writing)
    finally:
        os.close(writing)
        janitor.wait()
