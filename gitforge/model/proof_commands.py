"""A plan's commands: their placeholders, and the ones that cannot fail."""

import posixpath
import re
import shlex

PLACEHOLDERS = ("{changed_tests}", "{changed_packages}", "{changed_classes}")

_HARMLESS = {"true", ":", "echo", "printf", "sleep", "pwd", "date", "cd", "yes", "exit"}
_FILTERS = {"cat", "tee", "head", "tail", "sort", "wc"}


def needs_tests(command: str) -> bool:
    return any(placeholder in command for placeholder in PLACEHOLDERS)


def in_folder(folder: str, command: str) -> str:
    return f"cd {shlex.quote(folder)} && {command}" if folder else command


def shell_words(command: str) -> list[str]:
    lexer = shlex.shlex(command.strip().replace("\\\n", " ").replace("\n", " ; "), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:
        return command.split()


def scripts(command: str) -> set[str]:
    """The files that a command runs, as opposed to those that it only looks at."""
    found, folder = set(), ""
    for program, *arguments in _split(shell_words(command), {"&&", "||", ";", "|"}):
        if program == "cd" and arguments:
            folder = posixpath.join(folder, arguments[0])
        interprets = re.fullmatch(r"(ba|z)?sh|python[\d.]*|node|ruby|perl|pytest", posixpath.basename(program))
        run = [word for word in arguments if word[:1] != "-"][:1] if interprets and "-m" not in arguments else []
        found |= {posixpath.normpath(posixpath.join(folder, word)) for word in (program, *run)}
    return found


def placeholder_problem(command: str) -> str | None:
    for name in re.findall(r"(?<!\$)\{changed[^{}]*\}", command):
        if name not in PLACEHOLDERS:
            return f"{name} is no placeholder; use one of {', '.join(PLACEHOLDERS)}"
    for quoted in re.findall(r"""'[^']*'|"(?:[^"\\]|\\.)*\"""", command):
        if needs_tests(quoted) and quoted[1:-1] not in PLACEHOLDERS:
            return "a placeholder is inside quotes, where file names would not stay text; move it outside them"
    return None


def _split(words: list[str], separators: set[str]) -> list[list[str]]:
    groups: list[list[str]] = [[]]
    for word in words:
        if word in separators:
            groups.append([])
        else:
            groups[-1].append(word)
    return [group for group in groups if group]


def _always_succeeds(pipeline: list[str]) -> bool:
    stages = _split(pipeline, {"|"}) or [["true"]]
    program, *arguments = [word for word in stages[-1] if not re.match(r"\w+=|[()]$", word)] or ["true"]
    program = program.rpartition("/")[2]
    if program in ("sh", "bash") and arguments[:1] == ["-c"] and len(arguments) > 1:
        return cannot_fail(arguments[1])
    if program == "exit":
        return arguments == ["0"]
    return program in _HARMLESS or (len(stages) > 1 and program in _FILTERS)


def cannot_fail(command: str) -> bool:
    """Whether the shell would exit 0 whatever the code does: `true`, `echo ok`, `pytest || true`."""
    words = shell_words(command)
    if not words or words[-1] == "&":
        return True
    if words[0] == "set" or "pipefail" in words:
        return False
    statements = _split(words, {";"})
    if any(word == "exit" for statement in statements[:-1] for word in statement):
        return False
    choices = _split(statements[-1], {"||"}) if statements else [["true"]]
    return any(all(map(_always_succeeds, _split(choice, {"&&"}))) for choice in choices)
