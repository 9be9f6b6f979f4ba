"""The commands that only a person may run."""

import re
from collections.abc import Iterator

from gitforge.hooks.shell_commands import GitCommand

_DECISIONS = {"run", "amend", "publish", "uninstall"}
_CONSENTS = {"--yes", "-y", "--sign-off", "--overrule", "--close"}
_WITH_HOOKS = {"commit", "push", "merge", "pull", "rebase", "am"}
_HELP = {"-h", "--help"}
_OUR_SETTINGS = re.compile(r"(?i)core\.hookspath|hook\.|forge\.|branch\..+\.forge")
_REMOVING = {"unset", "--unset", "--unset-all", "remove-section", "--remove-section"}
_READING = {"get", "--get", "--get-all", "--get-regexp"}


def decisions(command: GitCommand) -> list[str]:
    """What in it seals, widens, approves or signs."""
    if command.name != "forge":
        return []
    is_for_help = not _HELP.isdisjoint(command.arguments[1:][-1:])
    words = [word for word in command.arguments[:1] if word in _DECISIONS and not is_for_help]
    options = (argument.partition("=")[0] for argument in command.arguments)
    return [f"git forge {word}" for word in words] + [option for option in options if option in _CONSENTS]


def evasions(command: GitCommand) -> Iterator[str]:
    """What in it gets round the hooks, or changes what they go by."""
    arguments = command.arguments
    # Git takes any unambiguous start of an option.
    if command.name in _WITH_HOOKS and any(
        len(word) >= len("--no-veri") and "--no-verify".startswith(word) for word in arguments
    ):
        yield "--no-verify"
    if command.name == "commit" and any(re.fullmatch(r"-[aqsv]*n[a-z]*", word) for word in arguments):
        yield "git commit -n"
    for setting in filter(_OUR_SETTINGS.match, command.settings):
        yield f"git -c {setting.partition('=')[0]}"
    if command.name == "config" and _READING.isdisjoint(arguments):
        for key in filter(_OUR_SETTINGS.match, arguments):
            has_value = arguments[-1] != key and not arguments[-1].startswith("-")
            if has_value or not _REMOVING.isdisjoint(arguments):
                yield f"git config {key}"
