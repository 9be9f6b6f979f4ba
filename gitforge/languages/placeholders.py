"""Fills a proof's placeholders with the tests that the work changes."""

import re
import shlex
from collections.abc import Iterable

from gitforge.languages.known import LANGUAGES, any_of, language_of
from gitforge.model.paths import folder_of, stem_of
from gitforge.model.proof_commands import PLACEHOLDERS, needs_tests, shell_words

# The values are quoted already; quotes that the plan put around a placeholder would undo that.
_PLACEHOLDER = re.compile(r"""(?P<quote>["']?)(?P<placeholder>\{changed_[a-z]+\})(?P=quote)""")
_TAKES_LABELS = re.compile(r"\bmanage\.py test\b")


def expand(command: str, tests: Iterable[str]) -> str | None:
    """Fills the placeholders; None when the command has one and no test fits it.

    A known runner gets only files of its language, and after `cd DIR &&` only those below DIR, from there.
    """
    if not needs_tests(command):
        return command
    fitting = _fitting(command, sorted(tests))
    if not fitting:
        return None
    files = shlex.join(map(_as_label if _TAKES_LABELS.search(command) else _as_argument, fitting))
    packages = shlex.join(dict.fromkeys(f"./{folder_of(test)}" for test in fitting))
    classes = shlex.quote(",".join(map(stem_of, fitting)))
    values = dict(zip(PLACEHOLDERS, (files, packages, classes), strict=True))
    return _PLACEHOLDER.sub(lambda match: values.get(match["placeholder"], match[0]), command)


def from_arguments(command: str) -> str:
    """Fills the placeholders with the arguments of the shell that runs it."""
    return _PLACEHOLDER.sub('"$@"', command)


def _fitting(command: str, tests: list[str]) -> list[str]:
    words = shell_words(command)
    folder = ""
    if words[0] == "cd" and words[2:3] == ["&&"] and words[1] != ".":
        folder = words[1].removeprefix("./").rstrip("/") + "/"
        words = words[3:]
    if languages := _languages_run_by(" ".join(words)):
        tests = [test for test in tests if language_of(test).name in languages]
    return [test.removeprefix(folder) for test in tests if test.startswith(folder)]


def _languages_run_by(command: str) -> set[str]:
    names = set()
    for language in LANGUAGES:
        runner = any_of([language.commands.file_runners])
        if re.search(rf"\b{runner}\b", command):
            names.add(language.name)
    return names


def _as_label(path: str) -> str:
    """Django takes modules, not files."""
    return _as_argument(path.removesuffix(".py").replace("/", "."))


def _as_argument(path: str) -> str:
    """A runner must not take a file for an option."""
    return f"./{path}" if path[0] in "-@+" else path
