"""The manual page and shell completion, in the user's own data folder."""

import os
from pathlib import Path

from gitforge.resources import data_text

_PLACES = {
    "git-forge.1": "man/man1/git-forge.1",
    "completion/git-forge.bash": "bash-completion/completions/git-forge",
    "completion/_git-forge": "zsh/site-functions/_git-forge",
}


def data_home() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")


def install() -> None:
    for source, place in _PLACES.items():
        (data_home() / place).parent.mkdir(parents=True, exist_ok=True)
        if not (data_home() / place).is_symlink():  # pipx links the page itself
            (data_home() / place).write_text(data_text(source), encoding="utf-8")


def uninstall() -> None:
    for place in _PLACES.values():
        if not (data_home() / place).is_symlink():
            (data_home() / place).unlink(missing_ok=True)
