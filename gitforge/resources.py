"""The prose that the product emits, kept in `data/`."""

from pathlib import Path
from string import Template


def data_file(name: str) -> Path:
    return Path(__file__).parent / "data" / name


def data_text(name: str) -> str:
    return data_file(name).read_text(encoding="utf-8")


def fill(template: str, /, **values: object) -> str:
    return Template(data_text(template)).substitute(values)
