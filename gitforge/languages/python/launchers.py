"""Gives an overlay the user's console scripts, such as pytest and pip, run by the overlay's interpreter."""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from gitforge.languages.python.interpreter import Interpreter

# Installers name the interpreter on the first line or, if its path is long or has spaces, on a second line for sh.
_SHEBANG = re.compile(
    rb"""\#!\s*(?P<direct>/\S*/(?:python|pypy)[\w.]*)(?:\s|$)
       | \#!/bin/sh\n'''exec'\ ["']?(?P<through_sh>.*(?:python|pypy)[\w.]*)["']?\ "\$0" """,
    re.VERBOSE,
)
_HEAD_BYTES = 4096

_RUN_PIP = 'import runpy\nrunpy.run_module("pip", run_name="__main__", alter_sys=True)\n'
_RUN_SCRIPT = """import os, runpy, sys
script = {script!a}
if not getattr(sys.flags, "safe_path", False) and not sys.flags.isolated:
    sys.path[0] = os.path.dirname(os.path.realpath(script))
runpy.run_path(script, run_name="__main__")
"""


def write_all(folder: Path, python: Interpreter, path: Sequence[str]) -> None:
    """None of them is a link, which an upgrade could write through."""
    # Always there, or a command would find some other environment's pip further along PATH.
    for name in ("pip", "pip3", f"pip{python.short_version}"):
        _write_python(folder / name, _RUN_PIP)
    taken = set(os.listdir(folder))
    for source in _script_folders(python, path):
        for name in set(os.listdir(source)) - taken:
            taken.add(name)
            _lend(source / name, folder / name, python)


def _script_folders(python: Interpreter, path: Sequence[str]) -> list[Path]:
    """In the order of PATH. A folder that is not on it is reached by a shim, as with pyenv, and comes first."""
    folders = [python.script_folder, os.path.dirname(python.executable)]
    if python.user_base and f"{python.user_base}/bin" in path:
        folders.append(f"{python.user_base}/bin")
    folders.sort(key=lambda folder: path.index(folder) if folder in path else -1)
    return [Path(folder) for folder in dict.fromkeys(folders) if os.access(folder, os.R_OK)]


def _lend(program: Path, launcher: Path, python: Interpreter) -> None:
    if not os.access(program, os.X_OK) or not program.is_file():
        return
    named = _interpreter_of(program)
    if python.is_virtual and program.is_relative_to(python.prefix):
        if named:
            _write_python(launcher, _RUN_SCRIPT.format(script=str(program)))
        else:  # a package such as ruff looks for its binary beside the interpreter
            _write(launcher, f'#!/bin/sh\nexec {shlex.quote(str(program))} "$@"\n')
    elif named and _is_same(named, Path(python.executable)):
        _write_python(launcher, _RUN_SCRIPT.format(script=str(program)))


def _interpreter_of(program: Path) -> Path | None:
    try:
        with program.open("rb") as file:
            shebang = _SHEBANG.match(file.read(_HEAD_BYTES))
    except OSError:
        return None
    if shebang is None:
        return None
    return Path(os.fsdecode(shebang["direct"] or shebang["through_sh"]))


def _is_same(one: Path, other: Path) -> bool:
    """The folder counts too: a virtual environment's interpreter is a link to the same file, with other packages."""
    return one.parent.resolve() == other.parent.resolve() and one.resolve() == other.resolve()


def _write_python(launcher: Path, code: str) -> None:
    """The second line is a command to sh and a string to Python. Unlike a shebang, it takes any path."""
    interpreter = shlex.quote(str(launcher.parent / "python"))
    _write(launcher, f"#!/bin/sh\n'''exec' {interpreter} \"$0\" \"$@\"\n' '''\n{code}")


def _write(launcher: Path, text: str) -> None:
    launcher.write_bytes(os.fsencode(text))
    launcher.chmod(0o755)
