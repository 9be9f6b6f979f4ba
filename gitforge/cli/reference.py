"""The command reference and the manual page, generated from the commands themselves."""

from collections.abc import Iterator
from typing import Any

import typer

from gitforge.cli import application
from gitforge.files import fill


def commands(only: str | None = None) -> dict[str, Any]:
    return dict(typer.main.get_command(application(only)).commands)  # type: ignore[attr-defined]


def _described() -> Iterator[tuple[str, str, list[tuple[str, str]]]]:
    """Each command's usage, its purpose, and its parameters with theirs."""
    for name, command in commands().items():
        usage, rows = f"git forge {name}", []
        for parameter in command.params:
            value = (parameter.metavar or parameter.name.upper()).strip("[]")
            if parameter.param_type_name == "argument":
                usage += f" {value}" if parameter.required else f" [{value}]"
            else:
                value = "|".join(getattr(parameter.type, "choices", ())) or value
                value = ", ".join(parameter.opts) + f" {value}" * (not parameter.is_flag)
            rows.append((value, parameter.help))
        yield usage, command.help, rows


def markdown() -> str:
    parts = []
    for usage, purpose, rows in _described():
        table = "".join(f"| `{name.replace('|', ' or ')}` | {text} |\n" for name, text in rows)
        parts.append(
            f"## `{usage}`\n\n{purpose.replace('<', '`<').replace('>', '>`')}\n"
            + f"\n| | |\n|---|---|\n{table}" * bool(rows)
        )
    return fill("reference.md", commands="\n".join(parts)).rstrip() + "\n"


def manual() -> str:
    def roff(text: str) -> str:
        return "\\&" + text.replace("\\", "\\e").replace("-", "\\-")

    lines = []
    for usage, purpose, rows in _described():
        lines += [f".SS {roff(usage)}", roff(purpose), *(f".TP\n.B {roff(name)}\n{roff(text)}" for name, text in rows)]
    return fill("manual.roff", commands="\n".join(lines))
