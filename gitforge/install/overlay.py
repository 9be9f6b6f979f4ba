"""Hooks for an older git whose hooks folder is not ours to write: husky's, a tracked one, a global one.

An included config file, read after the user's own `core.hooksPath`, names a folder that holds our hooks and
forwards every hook to theirs. So `npm install` can rewrite husky's setting and files, and nothing is lost.
"""

import shutil
from collections.abc import Iterable
from pathlib import Path

from gitforge.git import Git
from gitforge.install import files
from gitforge.model import bounds

_FORWARDED = (
    "applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg"
    " commit-msg post-commit pre-rebase post-checkout post-merge pre-push pre-auto-gc post-rewrite"
    " sendemail-validate"
).split()
_CONFIG = "overlay.config"
_INCLUDED = f"forge/{_CONFIG}"


def folder_of(git: Git) -> Path:
    return Path(git.local_path("overlay"))


def install(git: Git, theirs: Path, events: Iterable[str]) -> None:
    folder = folder_of(git)
    # A forwarder for a hook that runs on every ref update, or that changes what git does by existing, is not harmless.
    present = [file.name for file in theirs.glob("*") if file.is_file() and "." not in file.name]
    for name in {*_FORWARDED, *present}:
        files.write(folder / name, "forward")
    for event in events:
        files.place(folder, event)
    git.text("config", "--file", git.local_path(_CONFIG), "core.hooksPath", str(folder))
    # Tied to the repository's place: if it moves, the user's own setting counts again.
    for ending in ("", "/"):
        git.configure(f"includeIf.gitdir:{bounds.escape(git.layout.common_dir)}{ending}.path", _INCLUDED)


def remove(git: Git) -> None:
    includes = [key for key, values in git.config.items() if key.startswith("includeif.") and _INCLUDED in values]
    for key in includes:
        git.configure("--remove-section", key.removesuffix(".path"))
    files.remove(folder_of(git))
    shutil.rmtree(folder_of(git), ignore_errors=True)
    Path(git.local_path(_CONFIG)).unlink(missing_ok=True)
