"""A plan's commands: their placeholders, and the ones that cannot fail."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

PLACEHOLDERS = ("{changed_tests}", "{changed_packages}", "{changed_classes}")

_HARMLESS = {"true", ":", "echo", "printf", "sleep", "pwd", "date", "cd", "yes", "exit"}
_FILTERS = {"cat", "tee", "head", "tail", "sort", "wc"}
_INTERPRETER = r"(ba|z)?sh|python[\d.]*|node|ruby|perl|pytest"
_RECIPES = {"make": ("Makefile", "makefile", "GNUmakefile"), "just": ("justfile", "Justfile")}
_ASSIGNMENT_OR_BRACKET = r"\w+=|[()]$"
_LIKE_A_PLACEHOLDER = r"(?<!\$)\{changed[^{}]*\}"
_SINGLE_QUOTED = r"'[^']*'"
_DOUBLE_QUOTED = r'"(?:[^"\\]|\\.)*"'


class Runner(NamedTuple):
    changed: str  # runs the tests that the work changes
    everything: str
    source: str  # the file that it was learnt from
    listing: str = ""  # collects the tests and runs none, where a runner can take `Order.lists`


def needs_tests(command: str) -> bool:
    return any(placeholder in command for placeholder in PLACEHOLDERS)


def in_folder(folder: str, command: str) -> str:
    return f"cd {shlex.quote(folder)} && {command}" if folder else command


def shell_words(command: str) -> list[str]:
    on_one_line = command.strip().replace("\\\n", " ").replace("\n", " ; ")
    lexer = shlex.shlex(on_one_line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:
        return command.split()


def scripts(command: str) -> set[str]:
    """The files that a command runs, as opposed to those that it only looks at."""
    paths = set()
    for folder, program, arguments in _steps(command):
        for word in (program, *_RECIPES.get(program, ()), *_interpreted(program, arguments)):
            paths.add(posixpath.normpath(posixpath.join(folder, word)))
    return paths


def operands(command: str) -> set[str]:
    """Its arguments that are no options, as paths from the root, and less any test's name."""
    paths = set()
    for folder, _program, arguments in _steps(command):
        words = (word.partition("::")[0] for word in arguments if not re.search(r"^-|[$=\s]", word))
        paths |= {posixpath.normpath(posixpath.join(folder, word)) for word in words}
    return paths


def _steps(command: str) -> Iterator[tuple[str, str, list[str]]]:
    """Each program, with the folder that it runs in and its arguments."""
    folder = ""
    for program, *arguments in _split(shell_words(command), {"&&", "||", ";", "|"}):
        yield folder, program, arguments
        if program == "cd" and arguments:
            folder = posixpath.join(folder, arguments[0])


def is_one_runner(command: str) -> bool:
    """Whether it starts just one program, perhaps in another folder."""
    steps = _split(shell_words(command), {"&&", "||", ";", "|"})
    return sum(step[0] != "cd" for step in steps) == 1


def _interpreted(program: str, arguments: list[str]) -> list[str]:
    """The script that an interpreter is given, if any."""
    if not re.fullmatch(_INTERPRETER, posixpath.basename(program)) or "-m" in arguments:
        return []
    operands = [word for word in arguments if not word.startswith("-")]
    return operands[:1]


def placeholder_problem(command: str) -> str | None:
    for name in re.findall(_LIKE_A_PLACEHOLDER, command):
        if name not in PLACEHOLDERS:
            return f"{name} is no placeholder; use one of {', '.join(PLACEHOLDERS)}"
    for quoted in re.findall(f"{_SINGLE_QUOTED}|{_DOUBLE_QUOTED}", command):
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
    """A pipeline exits as its last stage does."""
    stages = _split(pipeline, {"|"})
    if not stages:
        return True
    words = [word for word in stages[-1] if not re.match(_ASSIGNMENT_OR_BRACKET, word)]
    if not words:
        return True
    program, *arguments = words
    program = posixpath.basename(program)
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
    if not statements:
        return True
    *earlier, last = statements
    if any("exit" in statement for statement in earlier):
        return False
    for choice in _split(last, {"||"}):
        pipelines = _split(choice, {"&&"})
        if all(map(_always_succeeds, pipelines)):
            return True
    return False
