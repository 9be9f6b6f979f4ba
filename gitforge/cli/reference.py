"""The command reference and the manual page, generated from the commands themselves."""

from typing import Any, NamedTuple

import typer

from gitforge.cli.application import application
from gitforge.files import fill


class _Described(NamedTuple):
    usage: str
    purpose: str
    parameters: dict[str, str]  # each as it is written, with its help


def commands(only: str | None = None) -> dict[str, Any]:
    return dict(typer.main.get_command(application(only)).commands)  # type: ignore[attr-defined]


def _value_name(parameter: Any) -> str:
    choices = "|".join(getattr(parameter.type, "choices", ()))
    return choices or str(parameter.metavar or parameter.name.upper()).strip("[]")


def _describe(name: str, command: Any) -> _Described:
    usage = f"git forge {name}"
    parameters = {}
    for parameter in command.params:
        value = _value_name(parameter)
        flags = ", ".join(parameter.opts)
        if parameter.param_type_name == "argument":
            usage += f" {value}" if parameter.required else f" [{value}]"
            parameters[value] = parameter.help
        elif parameter.is_flag:
            parameters[flags] = parameter.help
        else:
            parameters[f"{flags} {value}"] = parameter.help
    return _Described(usage, command.help, parameters)


def _all_described() -> list[_Described]:
    return [_describe(name, command) for name, command in commands().items()]


def markdown() -> str:
    lines = []
    for command in _all_described():
        purpose = command.purpose.replace("<", "`<").replace(">", ">`")
        lines += [f"## `{command.usage}`", "", purpose, ""]
        if command.parameters:
            rows = (f"| `{name.replace('|', ' or ')}` | {text} |" for name, text in command.parameters.items())
            lines += ["| | |", "|---|---|", *rows, ""]
    return fill("reference.md", commands="\n".join(lines)).rstrip() + "\n"


def _roff(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-")


def manual() -> str:
    lines = []
    for command in _all_described():
        lines += [f".SS {_roff(command.usage)}", _roff(command.purpose)]
        for name, text in command.parameters.items():
            lines += [".TP", f".B {_roff(name)}", _roff(text)]
    return fill("manual.roff", commands="\n".join(lines))
