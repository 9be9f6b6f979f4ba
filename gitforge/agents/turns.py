"""What this clone remembers of an agent's turn: how it found the files, and why it has been sent back."""

import contextlib
import fcntl
import hashlib
import json
import os
import stat
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from gitforge.files import write_file
from gitforge.git import Git, to_bytes
from gitforge.store.asks import asks_by_id
from gitforge.store.binding import Bindings

_KEPT_SECONDS = 7 * 24 * 3600
_MOST_BYTES_READ = 256 * 1024


class Moment(NamedTuple):
    """The state of a work tree."""

    head: str
    scope: str  # empty on a branch with none
    stamps: dict[str, str]  # for each uncommitted path, what differs once its content does
    asks: list[str]  # the ids of the open ones' records


class Turn(NamedTuple):
    prompted: Moment | None = None  # at the newest prompt, which may be our own reason for sending it back
    began: Moment | None = None  # at the first prompt since the agent was last let stop
    is_open: bool = False
    refusals: tuple[str, ...] = ()  # a digest of each, since the person's prompt
    left: Mapping[str, str] = {}  # the stamps of what the agent wrote in earlier turns, and left uncommitted

    def at_prompt(self, moment: Moment) -> "Turn":
        """A prompt may interrupt a turn, and what the agent has written by then stays its own."""
        return self._replace(prompted=moment, began=self.began if self.is_open else moment, is_open=True)

    def ended(self, moment: Moment) -> "Turn":
        theirs = self.persons_files(moment)
        left = {path: stamp for path, stamp in moment.stamps.items() if path not in theirs}
        return self._replace(is_open=False, left=left)

    def persons_files(self, moment: Moment) -> set[str]:
        """The uncommitted paths that the agent has not written."""
        before = self.began.stamps if self.began else {}
        return {path for path, stamp in moment.stamps.items() if before.get(path) == stamp != self.left.get(path)}


def now(bindings: Bindings) -> Moment:
    git = bindings.git
    listed = git.fields("--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    paths = [record[len("XY ") :] for record in listed]
    binding = bindings.current()
    scope = bindings.store.find(binding.scope) if binding else None
    return Moment(
        head=git.commit("HEAD") or "",
        scope=binding.scope if binding else "",
        stamps={path: _stamp(Path(git.cwd or "", path)) for path in paths},
        asks=list(asks_by_id(scope)) if scope and scope.run else [],
    )


def _stamp(file: Path) -> str:
    """By content where that is cheap, since a stash writes a file again as it was."""
    try:
        status = file.lstat()
        if stat.S_ISREG(status.st_mode) and status.st_size <= _MOST_BYTES_READ:
            return f"{status.st_mode} {hashlib.sha256(file.read_bytes()).hexdigest()}"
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
            prompted, began, is_open, refusals, left = json.loads(self._file.read_bytes())
            return Turn(prompted and Moment(*prompted), began and Moment(*began), is_open, tuple(refusals), left)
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
