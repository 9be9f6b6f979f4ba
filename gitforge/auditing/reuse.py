"""What decides whether an earlier audit's results still hold."""

import contextlib
import os
import re
from pathlib import Path

from gitforge.git import Git, to_text
from gitforge.languages import file_kinds
from gitforge.model.paths import name_of
from gitforge.model.policy import Policy

_PROSE = (".md", ".rst", ".adoc")
# A shell or a terminal sets these anew, and they are no test's business.
_PASSING_VARIABLES = {"_", "PWD", "OLDPWD", "SHLVL", "COLUMNS", "LINES", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY"}
_INSTALLED = ("node_modules", "node_modules/.*lock*", ".venv/lib/*/site-packages", "venv/lib/*/site-packages")


def surroundings(git: Git, policy: Policy) -> object:
    """Differs once a variable is set, or a program or a package is installed."""
    variables = sorted((name, value) for name, value in git.env.items() if name not in _PASSING_VARIABLES)
    homes = [Path(home, package) for home in git.worktrees() for package in ("", git.layout.prefix)]
    places = [path for home in homes for pattern in (*_INSTALLED, *policy.lend) for path in home.glob(pattern)]
    for folder in map(Path, os.get_exec_path(git.env)):
        places += [folder, *folder.parent.glob("lib/python*/site-packages")]
    times = {}
    for place in places:
        with contextlib.suppress(OSError):
            times[str(place)] = place.stat().st_mtime_ns
    return variables, sorted(times.items()), policy, git.setting("forge.timeout")


def unread_docs(git: Git, commit: str) -> set[str]:
    """The prose that nothing could read: no test or code names it, its folder or its type."""
    docs = [path for path in git.files(commit) if path.endswith(_PROSE) and file_kinds.kind(path) == "doc"]
    folders = "|".join(sorted({re.escape(_top_folder(path)) for path in docs if "/" in path})) or "docs"
    suffixes = "|".join(suffix.removeprefix(".") for suffix in _PROSE)
    mention = rf"""[[:alnum:]_*.-]*\.({suffixes})|["'/]({folders})["'/]"""
    options = ("-IEoz", "--no-color", "--no-line-number", "--no-column")
    found = git.call("grep", *options, mention, commit, "--", *(f":!*{suffix}" for suffix in _PROSE))
    if found.returncode > 1:
        return set()
    named = set()
    for line in to_text(found.stdout).split("\n"):
        path, _, word = line.removeprefix(f"{commit}:").partition("\0")
        is_a_runners_glob = word.startswith("*") and re.search(r"\.(toml|ini|cfg)$", path)
        if word and (file_kinds.kind(path) in ("test", "source") or is_a_runners_glob):
            named.add(word.strip("\"'/*"))
    return {path for path in docs if named.isdisjoint((name_of(path), os.path.splitext(path)[1], _top_folder(path)))}


def _top_folder(path: str) -> str:
    return path.partition("/")[0]
