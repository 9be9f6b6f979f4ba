"""What this clone remembers of an agent's turn: how it found the files, and why it has been sent back."""

import contextlib
import fcntl
import hashlib
import json
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gitforge.files import write_file
from gitforge.git import Git, to_bytes
from gitforge.store.asks import open_asks
from gitforge.store.binding import Bindings

_KEPT_SECONDS = 7 * 24 * 3600


class Moment(NamedTuple):
    """The state of a work tree, told without reading its files."""

    head: str
    scope: str  # empty on a branch with none
    stamps: dict[str, str]  # for each uncommitted path, what differs once it is written
    asks: list[str]  # the reasons of the open ones


class Turn(NamedTuple):
    prompted: Moment | None = None  # at the newest prompt, which may be our own reason for sending it back
    began: Moment | None = None  # at the person's prompt
    refusals: tuple[str, ...] = ()  # a digest of each, since then


def now(bindings: Bindings) -> Moment:
    git = bindings.git
    listed = git.fields("--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    paths = [record[len("XY ") :] for record in listed]
    binding = bindings.current()
    scope = bindings.store.find(binding.scope) if binding else None
    return Moment(
        head=git.commit("HEAD") or "",
        scope=binding.scope if binding else "",
        stamps={path: _stamp(os.path.join(git.cwd or "", path)) for path in paths},
        asks=[ask.why for ask in open_asks(scope)] if scope and scope.run else [],
    )


def _stamp(path: str) -> str:
    try:
        status = os.lstat(path)
    except OSError:
        return "gone"
    return f"{status.st_ctime_ns} {status.st_size}"


class Journal:
    """Of one session in one work tree."""

    def __init__(self, git: Git, session: str) -> None:
        name = hashlib.sha256(to_bytes(f"{git.layout.git_dir} {session}")).hexdigest()[:16]
        self._file = Path(git.local_path("turns", name))

    def read(self) -> Turn:
        try:
            prompted, began, refusals = json.loads(self._file.read_bytes())
            return Turn(prompted and Moment(*prompted), began and Moment(*began), tuple(refusals))
        except (OSError, ValueError, TypeError):
            return Turn()

    def write(self, turn: Turn) -> None:
        unfinished = self._file.with_suffix(f".{os.getpid()}")
        write_file(unfinished, json.dumps(turn))
        unfinished.replace(self._file)

    def forget_old_sessions(self) -> None:
        for file in self._file.parent.glob("*"):
            with contextlib.suppress(OSError):
                if time.time() - file.stat().st_mtime > _KEPT_SECONDS:
                    file.unlink()

    @contextlib.contextmanager
    def sole_use(self) -> Iterator[bool]:
        """False while another process has it, as when a plugin and the project have both set the hook."""
        self._file.parent.mkdir(parents=True, exist_ok=True)
        with self._file.with_suffix(".lock").open("wb") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                yield False
            else:
                yield True
