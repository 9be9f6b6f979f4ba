"""What may come next on a command line. The shells' scripts filter it by what is typed."""

from typing import Any

from gitforge.cli import reference
from gitforge.cli.application import COMMANDS
from gitforge.errors import ForgeError
from gitforge.store.scopes import Store


def candidates(words: list[str]) -> list[str]:
    """`words` end with the one being typed, and may start with git's own."""
    if "forge" in words:
        words = words[words.index("forge") + 1 :]
    if len(words) < 2:
        return list(COMMANDS)
    command, *earlier, current = words
    if command not in COMMANDS:
        return []
    parameters = reference.commands(command)[command].params
    options = {flag: parameter for parameter in parameters for flag in parameter.opts if flag.startswith("-")}
    if current.startswith("-"):
        return [flag for flag in options if flag.startswith("--")]
    option = options.get(words[-2])
    if option and not option.is_flag:
        return _values(option.name)
    given = [word for word in earlier if not word.startswith("-")]
    return _arguments(command, [parameter for parameter in parameters if parameter not in options.values()], given)


def _arguments(command: str, parameters: list[Any], given: list[str]) -> list[str]:
    if len(given) >= len(parameters):
        return []
    name = parameters[len(given)].name
    if name == "file" and command in ("show", "edit"):
        return _files_of(given[0])
    return _values(name)


def _values(parameter: str) -> list[str]:
    try:
        if parameter == "scope":
            return list(Store.open().tips())
        if parameter == "remote":
            return Store.open().git.remotes
    except ForgeError:
        pass
    return []


def _files_of(scope: str) -> list[str]:
    try:
        names = Store.open().resolve(scope).entries()
    except ForgeError:
        return []
    # The shell would expand a `$`.
    return [name for name in names if "." in name and name.isprintable() and "$" not in name]
