"""A virtual environment that starts empty, reads the user's packages, and takes whatever is installed.

Installers change only what lies under `sys.prefix`, so the packages that it borrows are out of their reach.
"""

import configparser
import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

from gitforge.languages.python import launchers
from gitforge.languages.python.interpreter import Interpreter

# Python reads .pth files in the order of their names, and the overlay's own editable installs must come first.
_BORROWING_FILE = "zz-git-forge.pth"
PIP_DESTINATIONS = ("target", "prefix", "root", "python", "src")


def create(prefix: Path, python: Interpreter, neighbours: Sequence[Path], path: Sequence[str]) -> None:
    """Packages installed under the `neighbours`, which are prefixes too, are found before the user's."""
    _link_interpreter(prefix, python)
    _borrow_packages(prefix, python, neighbours)
    _configure_pip(prefix, python)
    launchers.write_all(prefix / "bin", python, path)


def _link_interpreter(prefix: Path, python: Interpreter) -> None:
    (prefix / "bin").mkdir(parents=True)
    for name in ("python", "python3", f"python{python.short_version}"):
        (prefix / "bin" / name).symlink_to(os.path.realpath(python.executable))
    # Without the system's packages pip refuses `--user`, so it refuses here just where it does for the user.
    sees_system = "true" if python.user_base else "false"
    settings = f"home = {python.home}\ninclude-system-site-packages = {sees_system}\nversion = {python.version}\n"
    (prefix / "pyvenv.cfg").write_bytes(os.fsencode(settings))


def _borrow_packages(prefix: Path, python: Interpreter, neighbours: Sequence[Path]) -> None:
    own_packages = prefix / python.site_layout
    own_packages.mkdir(parents=True)
    (prefix / "lib64").symlink_to("lib")
    borrowed = [str(neighbour / python.site_layout) for neighbour in neighbours] + python.package_folders
    # A bare path would not load the folder's own .pth files, which hold its editable installs.
    lines = [f"import site; site.addsitedir({folder!a})\n" for folder in borrowed]
    if python.spare_pip:
        lines.append(f"import sys; sys.path.append({python.spare_pip!a})\n")
    (own_packages / _BORROWING_FILE).write_text("".join(lines), encoding="ascii")


def _configure_pip(prefix: Path, python: Interpreter) -> None:
    """Keeps the environment's own settings, such as its index, and blanks any destination that a pip.conf names."""
    settings = configparser.RawConfigParser()
    with contextlib.suppress(configparser.Error, UnicodeError):
        settings.read(Path(python.prefix, "pip.conf"), encoding="utf-8")
    for section in ("global", "install"):
        settings.read_dict({section: dict.fromkeys(PIP_DESTINATIONS, "")})
    with (prefix / "pip.conf").open("w", encoding="utf-8") as file:
        settings.write(file)
