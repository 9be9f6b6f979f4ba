"""The manual page and shell completion, in the user's own data folder."""

import os
from pathlib import Path

from gitforge.files import data_text, write_file

_PLACES = {
    "git-forge.1": "man/man1/git-forge.1",
    "completion/git-forge.bash": "bash-completion/completions/git-forge",
    "completion/_git-forge": "zsh/site-functions/_git-forge",
}


def data_home() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")


def install() -> None:
    for source, place in _our_places().items():
        write_file(place, data_text(source))


def uninstall() -> None:
    for place in _our_places().values():
        place.unlink(missing_ok=True)


def _our_places() -> dict[str, Path]:
    """Where each data file goes. A link is not ours: pipx links the page itself."""
    places = {source: data_home() / place for source, place in _PLACES.items()}
    return {source: place for source, place in places.items() if not place.is_symlink()}
