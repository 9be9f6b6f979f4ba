"""Fills a proof's placeholders with the tests that the work changes."""

import re
import shlex
from collections.abc import Iterable

from gitforge.languages.file_kinds import language
from gitforge.model.paths import folder_of, stem_of
from gitforge.model.proof_commands import PLACEHOLDERS, needs_tests, shell_words

_RUNNER_LANGUAGES = (
    (r"\b(pytest|py\.test|unittest)\b", "python"),
    (r"\b(node|jest|vitest|mocha|ava|tap|borp|bun|deno|tsx)\b", "javascript"),
    (r"\bgo test\b", "go"),
    (r"\b(mvnw?|gradlew?)\b", "java"),
    (r"\brspec\b", "ruby"),
)


def expand(command: str, tests: Iterable[str]) -> str | None:
    """Fills the placeholders; None when the command has one and no test fits it.

    A known runner gets only files of its language, and after `cd DIR &&` only those below DIR, from there.
    """
    if not needs_tests(command):
        return command
    words = shell_words(command)
    moved = words[0] == "cd" and words[2:3] == ["&&"] and words[1] != "."
    folder = words[1].removeprefix("./").rstrip("/") + "/" if moved else ""
    runner = " ".join(words[3:] if moved else words)
    wanted = {name for pattern, name in _RUNNER_LANGUAGES if re.search(pattern, runner)}
    fitting = [
        test.removeprefix(folder)
        for test in sorted(tests)
        if test.startswith(folder) and (not wanted or language(test) in wanted)
    ]
    if not fitting:
        return None
    files = shlex.join(f"./{test}" if test[0] in "-@+" else test for test in fitting)
    packages = shlex.join(dict.fromkeys(f"./{folder_of(test)}" for test in fitting))
    classes = shlex.quote(",".join(map(stem_of, fitting)))
    values = dict(zip(PLACEHOLDERS, (files, packages, classes), strict=True))
    # The values are quoted already; quotes that the plan put around a placeholder would undo that.
    return re.sub(r"""(["']?)(\{changed_[a-z]+\})\1""", lambda match: values.get(match[2], match[0]), command)
