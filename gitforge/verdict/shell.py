"""Runs one shell command, with a log and a time limit."""

import contextlib
import os
import select
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import IO, NamedTuple, cast

from gitforge import secrets
from gitforge.text import MIB, Progress, as_seen, one_line
from gitforge.verdict.logs import End, Log
from gitforge.verdict.scratch import Scratch

_FIRST_REPORT_SECONDS = 3.0
_LONGEST_SILENCE_SECONDS = 30.0
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 1.0

INTERRUPTION: ContextVar[threading.Event | None] = ContextVar("interruption", default=None)
"""For a thread, which gets no Ctrl-C: once this is set, its commands end as they would by that."""

_Readers = dict[int, Callable[[bytes], None]]  # by file descriptor


class Ran(NamedTuple):
    code: int | None  # None after a timeout
    output: str  # the end of the log
    log: Path
    answer: str = ""  # standard output, if it was asked for apart

    def tail(self, lines: int = 25) -> str:
        last_lines = as_seen(self.output).rstrip().split("\n")[-lines:]
        redacted = secrets.redact("\n".join(last_lines))
        return "\n".join(line[:300] for line in redacted.split("\n"))


class Shell(NamedTuple):
    """Where commands run."""

    scratch: Scratch
    folder: Path
    env: Mapping[str, str]
    timeout: float
    called_off: threading.Event
    progress: Progress
    glance: Callable[[], None]  # called with each report of progress

    def run(self, command: str, log_path: Path, question: Path | None = None) -> Ran:
        """However it ends, nothing of its process group is left running.

        With a `question` as its input, what the command prints is its answer, and only its errors are logged.
        """
        log_path.parent.mkdir(parents=True, exist_ok=True)
        answer = End()
        with log_path.open("wb") as file, open(question or os.devnull, "rb") as given:
            log = Log(file)
            with subprocess.Popen(
                self.scratch.arguments(command),
                cwd=self.folder,
                env=self.env,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if question else subprocess.STDOUT,
                start_new_session=True,
                preexec_fn=self.scratch.enlist,
            ) as process:
                stdout = cast(IO[bytes], process.stdout).fileno()
                pipes: _Readers = {stdout: answer.add if question else log.add}
                if process.stderr:
                    pipes[process.stderr.fileno()] = log.add
                try:
                    code = self._follow(process, pipes, log)
                finally:
                    _end_group(process)
                    self.scratch.discharge()
                    log.finish()
        return Ran(code, log.end.text(), log_path, answer.text())

    def _follow(self, process: "subprocess.Popen[bytes]", pipes: _Readers, log: Log) -> int | None:
        """Waits for the command and not for its pipes, which a process in the background may keep open."""
        began = time.monotonic()
        next_report = _FIRST_REPORT_SECONDS
        interruption = INTERRUPTION.get()
        while process.poll() is None:
            if interruption and interruption.is_set():
                raise KeyboardInterrupt
            elapsed = time.monotonic() - began
            if elapsed >= self.timeout or self.called_off.is_set():
                return None
            if elapsed >= next_report:
                last_line = as_seen(log.end.text(2000)).strip().rpartition("\n")[2]
                self.progress(f"  {elapsed:.0f} s  {one_line(secrets.redact(last_line), 70)}")
                self.glance()
                next_report = elapsed + min(elapsed, _LONGEST_SILENCE_SECONDS)
            if pipes:
                _read_ready(pipes, _POLL_SECONDS)
            else:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
        _read_ready(pipes, 0)
        return process.returncode


def _end_group(leader: "subprocess.Popen[bytes]") -> None:
    """Asks first, so that a runner can stop its containers and servers. Its leader waits for it, and reaps it."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if leader.poll() is None:
            os.killpg(leader.pid, signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                leader.wait(_GRACE_SECONDS)
        os.killpg(leader.pid, signal.SIGKILL)


def _read_ready(pipes: _Readers, wait: float) -> None:
    """One read takes all that a pipe can hold. A pipe that has ended is dropped."""
    ready, _, _ = select.select(list(pipes), [], [], wait)
    for pipe in ready:
        if chunk := os.read(pipe, MIB):
            pipes[pipe](chunk)
        else:
            del pipes[pipe]
