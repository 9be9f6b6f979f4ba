"""What a Python project's settings say of its tools."""

import configparser
import posixpath

from gitforge.languages.language import Manifest, Surroundings
from gitforge.languages.manifests import Table, from_toml, table
from gitforge.model.paths import folder_of, name_of
from gitforge.model.proof_commands import in_folder


def _from_ini(text: str) -> Table:
    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(text)
    except configparser.Error:
        return {}
    return {section: dict(parser[section]) for section in parser.sections()}


def split_manifest(name: str, text: str) -> tuple[object, object]:
    if name == "setup.cfg":
        rest = _from_ini(text)
        return rest.pop("tool:pytest", None), rest
    rest = from_toml(text)
    tools = table(rest, "tool")
    return tools.pop("pytest", None), rest | {"tool": tools}


def _section(manifest: Manifest, tool: str) -> Table | None:
    name = name_of(manifest.path)
    if name.endswith("ruff.toml"):
        return from_toml(manifest.text)
    sections = table(from_toml(manifest.text), "tool") if name.endswith(".toml") else _from_ini(manifest.text)
    return table(sections, tool) if tool in sections else None


def _nearest(around: Surroundings, tool: str, *names: str) -> tuple[str, Table] | None:
    """The folder whose settings configure the tool, and what they say."""
    for manifest in around.manifests(*names):
        if (section := _section(manifest, tool)) is not None:
            return folder_of(manifest.path), section
    return None


def checks(around: Surroundings) -> list[str]:
    commands = []
    if ruff := _nearest(around, "ruff", ".ruff.toml", "ruff.toml", "pyproject.toml"):
        commands.append(in_folder(ruff[0], "ruff check --no-fix ."))
    if mypy := _nearest(around, "mypy", "mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"):
        folder, section = mypy
        if section.keys() & {"files", "packages", "modules"}:
            commands.append(in_folder(folder, "mypy"))
        else:
            has_src = around.starting_with(posixpath.join(folder, "src/"))
            commands.append(in_folder(folder, "mypy src" if has_src else "mypy ."))
    return commands
