"""Commands' output on disk, within limits however much they print."""

import contextlib
from pathlib import Path
from typing import BinaryIO

from gitforge.text import MIB

START_BYTES = 1 * MIB
END_BYTES = 4 * MIB
ALL_LOGS_BYTES = 40 * MIB


class End:
    """The last `END_BYTES` of a stream."""

    def __init__(self) -> None:
        self._data = bytearray()
        self.total = 0

    def add(self, chunk: bytes) -> None:
        self.total += len(chunk)
        self._data += chunk
        del self._data[:-END_BYTES]

    def last(self, size: int) -> bytes:
        return bytes(self._data[max(len(self._data) - size, 0) :])

    def text(self, size: int = END_BYTES) -> str:
        return self.last(size).decode(errors="replace")


class Log:
    """Writes the start of the output as it comes, and its end on `finish`."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.end = End()

    def add(self, chunk: bytes) -> None:
        room = START_BYTES - self.end.total
        if room > 0:
            self._file.write(chunk[:room])
            self._file.flush()
        self.end.add(chunk)

    def finish(self) -> None:
        unwritten = max(self.end.total - START_BYTES, 0)
        if unwritten > END_BYTES:
            self._file.write(f"\n[{unwritten - END_BYTES:,} bytes are left out]\n".encode())
        self._file.write(self.end.last(unwritten))


def prune(folder: Path) -> None:
    """Deletes the oldest logs past the limit on them all."""
    # Another command may be pruning too, and then it finishes the job.
    with contextlib.suppress(FileNotFoundError):
        newest_first = sorted(folder.rglob("*.log"), key=lambda log: log.stat().st_mtime, reverse=True)
        total = 0
        for log in newest_first:
            total += log.stat().st_size
            if total > ALL_LOGS_BYTES:
                log.unlink()
