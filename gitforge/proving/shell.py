"""Runs one shell command, with a log and a time limit."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from gitforge.text import MIB, Progress, as_seen, one_line

KEPT_BYTES = 4 * MIB


class Ran(NamedTuple):
    code: int | None  # None after a timeout
    output: str  # the end of the log
    log: Path

    def tail(self, lines: int = 25) -> str:
        return "\n".join(line[:300] for line in as_seen(self.output).rstrip().split("\n")[-lines:])


def _end_of(log: Path, size: int) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - size))
        return file.read().decode(errors="replace")


def run(
    command: str,
    folder: Path,
    env: Mapping[str, str],
    log: Path,
    timeout: int,
    progress: Progress,
    stdin: Path | None = None,
) -> Ran:
    """However it ends, nothing of its process group is left running."""
    log.parent.mkdir(parents=True, exist_ok=True)
    began, wait = time.monotonic(), 3.0
    with log.open("wb") as out, open(stdin or os.devnull, "rb") as given:
        process = subprocess.Popen(
            ["sh", "-c", command], cwd=folder, env=env, stdin=given, stdout=out, stderr=out, start_new_session=True
        )
        try:
            while process.poll() is None and (left := timeout - (time.monotonic() - began)) > 0:
                try:
                    process.wait(min(wait, left))
                except subprocess.TimeoutExpired:
                    last = _end_of(log, 2000).strip().rpartition("\n")[2]
                    progress(f"  {time.monotonic() - began:.0f} s  {one_line(as_seen(last), 70)}")
                    wait = min(2 * wait, 30)
            code = process.returncode
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    return Ran(code, _end_of(log, KEPT_BYTES), log)
