"""Finds the git commands in a line that an agent's shell is about to run. It sees only what is spelled out."""

import contextlib
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from gitforge.model.paths import name_of

_MOST_NESTING = 5
_OPERATORS = "();<>|&\n`"
_REDIRECTIONS = {">", ">>", "<", ">&", "&>"}
_HERE_DOCUMENT = re.compile(r"""(?ms)<<-?[ \t]*['"\\]?(\w+)['"]?([^\n]*)\n.*?^\t*\1$""")
_QUOTED_OR_COMMENT = re.compile(r"""('[^']*'|"(?:[^"\\]|\\.)*"|\\.)|(?<!\S)#[^\n]*""", re.DOTALL)
_ASSIGNMENT = re.compile(r"\w+=")
_SHELLS = {"sh", "bash", "zsh", "dash", "eval"}
# What follows one of these, after its own options, is a command.
_LAUNCHERS = set("! { if then else elif do while until time env command exec nohup sudo nice timeout xargs".split())
_LAUNCHERS |= {"uv", "uvx", "pipx", "poetry", "python", "python3"}
_FORGE = {"git-forge", "gitforge"}
_GIT_OPTIONS_WITH_A_VALUE = {"-C", "-c", "--git-dir", "--work-tree", "--namespace"}


class GitCommand(NamedTuple):
    name: str  # such as `push` or `forge`
    arguments: list[str]
    settings: list[str]  # what `-c` was given


def git_commands(line: str, depth: int = 0) -> Iterator[GitCommand]:
    for words in _simple_commands(line):
        program, *arguments = _without_launchers(words) or [""]
        program = name_of(program)
        if program in _FORGE:
            yield GitCommand("forge", arguments, [])
        elif program == "git":
            yield _of_git(arguments)
        elif program in _SHELLS and depth < _MOST_NESTING:
            yield from git_commands(" ".join(word for word in arguments if not word.startswith("-")), depth + 1)


def _simple_commands(line: str) -> list[list[str]]:
    line = _QUOTED_OR_COMMENT.sub(r"\1", _HERE_DOCUMENT.sub(r"\2", line)).replace("\\\n", " ")
    lexer = shlex.shlex(line, posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace = " \t\r"
    lexer.whitespace_split = True
    lexer.commenters = ""
    commands: list[list[str]] = [[]]
    with contextlib.suppress(ValueError):  # what comes before a quote that is left open still counts
        for word in lexer:
            if word in _REDIRECTIONS:
                next(lexer, "")
                if commands[-1] and commands[-1][-1].isdecimal():  # as in `2>`
                    commands[-1].pop()
            elif word and not word.strip(_OPERATORS):
                commands.append([])
            else:
                commands[-1].append(word)
    return commands


def _without_launchers(words: list[str]) -> list[str]:
    while words and _ASSIGNMENT.match(words[0]):
        words = words[1:]
    if not words or name_of(words[0]) not in _LAUNCHERS:
        return words
    programs = {"git", *_FORGE, *_SHELLS}
    return next((words[index:] for index, word in enumerate(words) if name_of(word) in programs), [])


def _of_git(words: list[str]) -> GitCommand:
    settings: list[str] = []
    remaining = iter(words)
    for word in remaining:
        if not word.startswith("-"):
            return GitCommand(word, list(remaining), settings)
        value = next(remaining, "") if word in _GIT_OPTIONS_WITH_A_VALUE else ""
        if word == "-c":
            settings.append(value)
    return GitCommand("", [], settings)
