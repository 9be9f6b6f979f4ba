"""Chooses how this repository's hooks are installed, and knows whether they would run."""

import os
import shutil
import sys
from pathlib import Path

from gitforge.errors import ForgeError
from gitforge.git import Git
from gitforge.install import files, lefthook, overlay

CONFIG_HOOKS_SINCE = (2, 54)


def _events(git: Git) -> list[str]:
    """The first is the gate's. A bare repository with no work trees is a server."""
    return list(files.SERVER_EVENTS if git.layout.top is None else files.CLIENT_EVENTS)


def _section(event: str) -> str:
    """Where git's config holds our hook for an event."""
    return f"hook.git-forge-{event}"


def _folder(git: Git) -> Path:
    return Path(git.text("rev-parse", "--path-format=absolute", "--git-path", "hooks"))


def _by_config(git: Git) -> bool:
    # Several gits may serve one bare repository, and an older one would ignore the config in silence.
    return git.version >= CONFIG_HOOKS_SINCE and git.layout.top is not None


def _is_ours_to_write(git: Git, folder: Path) -> bool:
    inside_repository = folder.resolve().is_relative_to(Path(git.layout.common_dir).resolve())
    return inside_repository and not git.setting("core.hookspath")


def _is_disabled(git: Git, section: str) -> bool:
    key = f"{section}.enabled"
    return key in git.config and not git.flag(key)


def is_active(git: Git) -> bool:
    """Whether this git would run the gate in this work tree."""
    event = _events(git)[0]
    if git.setting(f"{_section(event)}.event") and _by_config(git):
        if _is_disabled(git, _section(event)) or _is_disabled(git, f"hook.{event}"):
            return False
        return os.path.exists(git.local_path("hooks", event))
    folder = _folder(git)
    if lefthook.manages(folder / event):
        return lefthook.runs_ours(Path(git.layout.top or ""), event)
    path = files.slot(folder, event)
    return files.holds(path, files.MARK) and os.access(path, os.X_OK) and os.access(folder / event, os.X_OK)


def install(git: Git) -> str:
    """Says where the hooks went. It is safe to repeat."""
    uninstall(git)
    git.configure("forge.python", sys.executable)
    events = _events(git)
    folder = _folder(git)
    if _by_config(git):
        where = _install_in_config(git, events)
    elif _is_ours_to_write(git, folder) and not files.has_aliases(folder, events):
        where = _install_in_folder(git, folder, events)
    else:
        overlay.install(git, folder, events)
        where = f"{overlay.folder_of(git)}, which also runs those in {folder}"
    if not is_active(git):
        raise ForgeError(
            "the hooks are not installed: a setting of higher rank keeps git from running them",
            "Find it: git config --show-origin --get-regexp '^(hook\\.|core\\.hookspath)'",
        )
    return where


def _install_in_config(git: Git, events: list[str]) -> str:
    for event in events:
        files.write(Path(git.local_path("hooks", event)))
        git.configure(f"{_section(event)}.command", f'"$(git rev-parse --git-common-dir)/forge/hooks/{event}"')
        git.configure(f"{_section(event)}.event", event)
    return "this repository's git config"


def _install_in_folder(git: Git, folder: Path, events: list[str]) -> str:
    through_lefthook = [event for event in events if lefthook.manages(folder / event)]
    for event in events:
        if event not in through_lefthook:
            files.place(folder, event)
    if not through_lefthook:
        return str(folder)
    lefthook.install(git, through_lefthook)
    return f"{folder} and lefthook's local config"


def uninstall(git: Git) -> None:
    for event in files.EVENTS:
        if f"{_section(event)}.command" in git.config:
            git.configure("--remove-section", _section(event))
    files.remove(Path(git.layout.common_dir, "hooks"))
    shutil.rmtree(git.local_path("hooks"), ignore_errors=True)
    overlay.remove(git)
    lefthook.remove(git)
    git.configure("--unset-all", "forge.python")


def trouble(git: Git) -> str | None:
    """Why this installation's gate would not run here."""
    if not is_active(git):
        return "not active here"
    python = git.setting("forge.python")
    if os.path.dirname(python) != os.path.dirname(sys.executable):
        return f"run by another installation, {python}"
    return None


def ensure(git: Git) -> str | None:
    """Installs the hooks unless they are active already."""
    return None if trouble(git) is None else install(git)
