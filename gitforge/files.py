"""Files on disk: the user's, and the prose that the product emits, which is kept in `data/`."""

import os
from pathlib import Path
from string import Template

from gitforge.errors import ForgeError
from gitforge.text import MAX_FILE_BYTES, decode


def read_file(path: str | os.PathLike[str], limit: int = MAX_FILE_BYTES) -> str:
    """Reads a user's file; `-` is standard input."""
    try:
        if path == "-":
            with open(0, "rb", closefd=False) as file:
                return decode(file.read(limit), "standard input", limit)
        with open(path, "rb") as file:
            return decode(file.read(limit), str(path), limit)
    except OSError as error:
        raise ForgeError(f"cannot read {path}: {error.strerror}", "Check the path.") from None


def write_file(path: str | os.PathLike[str], text: str) -> None:
    """Writes UTF-8, making the folders on the way."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)


def data_file(name: str) -> Path:
    return Path(__file__).parent / "data" / name


def data_text(name: str) -> str:
    return data_file(name).read_text(encoding="utf-8")


def fill(template: str, /, **values: object) -> str:
    return Template(data_text(template)).substitute(values)
