"""Users' text: reading it, and keeping it inert on a line or a terminal."""

import errno
import re
from collections.abc import Callable, Iterable
from typing import Any

from gitforge.errors import CHECK_THE_DISK, IN_A_SANDBOX, ForgeError

MIB = 1 << 20
MAX_FILE_BYTES = 16 * MIB

Progress = Callable[[str], None]

# C0 and C1 controls (less tab and newline), bidi overrides, and the surrogates of undecodable file names.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_CONTROL_SEQUENCE = r"\[[0-?]*[ -/]*[@-~]"  # such as a colour
_TERMINAL_COMMAND = r"\][^\x07\x1b\n]*(?:\x07|\x1b\\)"  # such as a link or a title
_CHARACTER_SET = r"\([A-Z0-9]"
_ESCAPE_SEQUENCE = rf"\x1b(?:{_CONTROL_SEQUENCE}|{_TERMINAL_COMMAND}|{_CHARACTER_SET})"


class News(str):
    """Progress that should stay on the screen."""


def quiet(_: str) -> None:
    """The `Progress` that shows nothing."""


def decode(data: bytes, name: str, limit: int = MAX_FILE_BYTES) -> str:
    """UTF-8 text with no BOM and LF line ends."""
    if len(data) >= limit:
        raise ForgeError(f"{name} is too large", f"Keep it under {limit // MIB} MiB.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ForgeError(f"{name}:{line}: this is not UTF-8 text", "Save it as UTF-8.") from None
    if "\0" in text:
        raise ForgeError(f"{name} holds NUL bytes, so it is not UTF-8 text", "Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def as_seen(text: str) -> str:
    """Text copied from a terminal or a page, without its colour codes and no-break spaces."""
    return re.sub(_ESCAPE_SEQUENCE, "", text).replace("\xa0", " ")


def printable(text: str) -> str:
    """Shows, as escapes, the characters that a terminal would act on."""
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(_UNSAFE, lambda match: ascii(match[0])[1:-1], text)


def harmless(text: str) -> str:
    """Printable text in which no CI system finds a command: GitHub's `::error` and `##[error]`, Azure's `##vso[`."""
    text = printable(text)
    if "::" in text:
        text = re.sub(r"(?m)^([^\S\n]*)::", r"\1\\::", text)
    return text.replace("##[", "##\\[").replace("##vso[", "##vso\\[")


def path_on_one_line(path: str) -> str:
    return path if path.isprintable() else ascii(path)


def one_line(text: str, width: int | None = None) -> str:
    line = printable(" ".join(text.split()))
    if width is None or len(line) <= width:
        return line
    whole_words = line[: width - 1].rsplit(" ", 1)[0]
    return whole_words.rstrip(",;:") + "…"


def title_of(text: str, width: int) -> str:
    """The first line of a prompt or a goal, less any heading mark."""
    first_line = text.strip().partition("\n")[0]
    return one_line(first_line.lstrip("# "), width)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number:,} {noun}s"


def some(names: Iterable[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    listed = list(names)
    more = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more


def as_data(value: Any) -> Any:
    """Named tuples as objects, at any depth, ready for JSON."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: as_data(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [as_data(inner) for inner in value]
    return value


def explain(error: BaseException) -> tuple[str, int]:
    """The message and the exit code for whatever ended a command."""
    if isinstance(error, ForgeError):
        return harmless(str(error)), error.exit_code
    if isinstance(error, KeyboardInterrupt):
        return "interrupted\nWhat was committed is kept; run the command again to finish.", 130
    if isinstance(error, OSError):
        hint = IN_A_SANDBOX if error.errno == errno.EROFS else CHECK_THE_DISK
        return harmless(f"{error}\n{hint}"), 2
    return harmless(f"internal error: {error!r}\nPlease report it; GIT_FORGE_DEBUG=1 shows where."), 2
