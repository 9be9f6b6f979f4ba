"""A clone outside the repository, with no hooks and no way back."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from gitforge.git import Git, lines_in
from gitforge.verdict import dependencies

SUBMODULE = "160000"
_SETTINGS = {"core.autocrlf": "false", "core.fsmonitor": "false", "gc.auto": "0"}


def _hooks_off(git: Git) -> dict[str, str]:
    """Since git 2.54 config can name hooks too, and core.hooksPath does not turn those off."""
    hooks = [key.removesuffix(".event") for key in git.config if key.startswith("hook.") and key.endswith(".event")]
    return {"core.hooksPath": os.devnull} | {f"{hook}.enabled": "false" for hook in hooks}


def _as_environment(settings: Mapping[str, str]) -> dict[str, str]:
    """Settings for one use of git. Unlike `-c`, this form takes any key."""
    variables = {"GIT_CONFIG_COUNT": str(len(settings))}
    for number, (key, value) in enumerate(settings.items()):
        variables[f"GIT_CONFIG_KEY_{number}"] = key
        variables[f"GIT_CONFIG_VALUE_{number}"] = value
    return variables


def without_hooks(git: Git) -> dict[str, str]:
    """The variables under which none of this repository's hooks run."""
    return _as_environment(_hooks_off(git))


def clone(source: Git, commit: str, folder: Path) -> Git:
    """Borrows the objects as `clone --shared` does, but copies no refs and has no remote to push to."""
    folder.mkdir(parents=True, exist_ok=True)
    copy = source.at(str(folder))
    common = Path(source.layout.common_dir)
    unhooked = Git(str(folder), source.neutral_env | without_hooks(source))
    unhooked.text("init", "-q", "--template=", f"--object-format={source.layout.object_format}")
    objects = source.env.get("GIT_OBJECT_DIRECTORY", str(common / "objects"))
    (folder / ".git/objects/info/alternates").write_bytes(lines_in([objects]))
    if (common / "shallow").exists():
        shutil.copy(common / "shallow", folder / ".git")
    for key, value in (_SETTINGS | _hooks_off(copy)).items():
        copy.configure(key, value)
    if commit:
        entries = source.files(commit)
        source.fetch_missing(commit, (entry.oid for entry in entries.values()))
        copy.text("checkout", "-q", "--detach", commit)
        for path, entry in entries.items():
            if entry.mode == SUBMODULE:
                clone_submodule(source, path, entry.oid, folder)
    return copy


def clone_submodule(source: Git, path: str, commit: str, folder: Path) -> None:
    """From the first of the user's checkouts that has it, if any does."""
    for home in dependencies.homes(source):
        if (home / path / ".git").exists():
            clone(source.at(str(home / path)), commit, folder / path)
            return
