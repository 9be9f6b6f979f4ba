"""What the installed hooks run. Nothing here loads typer, pydantic or pygit2."""

import os
import subprocess
import sys

from gitforge.errors import ForgeError
from gitforge.git import Git

DISPLACED = ".before-forge"


def run(kind: str, script: str = "", *arguments: str) -> int:
    """`script` is the path that git ran. The hook that it displaced runs after ours, with the same input."""
    if kind == "pre-edit":
        from gitforge.hooks import guard

        return guard.pre_edit(sys.stdin.buffer.read())
    git, given = Git(), sys.stdin.buffer.read() if kind in ("pre-push", "pre-receive") else b""
    # pre-commit, if it is installed after us, gives our script this suffix.
    hook = script.removesuffix(".legacy")
    if kind in ("pre-push", "pre-receive"):
        from gitforge.hooks import pushing

        if code := pushing.gate(git, given, arguments if kind == "pre-push" else None):
            return code
    elif kind in ("commit-msg", "post-commit"):
        from gitforge.hooks import committing

        committing.on_commit(git, os.path.basename(hook), arguments)
    else:
        raise ForgeError(f"no hook is named {kind!r}", "Install the hooks again: git forge install")
    return _displaced(hook, arguments, given) or (_lfs(git, script, arguments, given) if kind == "pre-push" else 0)


def _text_of(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(1 << 16)


def _displaced(hook: str, arguments: tuple[str, ...], given: bytes) -> int:
    if not os.access(path := hook + DISPLACED, os.X_OK):
        return 0
    text = _text_of(path)
    interpreter = os.fsdecode(text[2:].partition(b"\n")[0]).split() if text.startswith(b"#!") else []
    if not interpreter and b"\0" not in text:
        interpreter = ["sh"]  # as git itself falls back to
    # A shell script is sourced, so that its $0 is what it always was: many dispatch on it.
    sourced = any(os.path.basename(word) in ("sh", "bash", "dash") for word in interpreter)
    command = [*interpreter, "-c", f'. "$0{DISPLACED}"', os.path.abspath(hook)] if sourced else [os.path.abspath(path)]
    return subprocess.run([*command, *arguments], input=given).returncode


def _lfs(git: Git, script: str, arguments: tuple[str, ...], given: bytes) -> int:
    """git-lfs cannot add its hook where ours stands, and without it a push would lack its objects."""
    in_its_place = os.path.basename(script) == "pre-push" and not script.endswith("forge/hooks/pre-push")
    if not (in_its_place and git.setting("filter.lfs.clean")):
        return 0
    chained = os.access(script + DISPLACED, os.X_OK) and b"lfs pre-push" in _text_of(script + DISPLACED)
    if chained or not os.path.isdir(os.path.join(git.layout.common_dir, "lfs", "objects")):
        return 0
    return subprocess.run(["git", "lfs", "pre-push", *arguments], input=given).returncode
