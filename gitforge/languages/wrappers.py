"""Stands between a command and a runner that no variable can make report.

A wrapper is a module whose `main` takes the runner's whole command line. It starts once for each run of the runner,
so it imports only what needs no installed package.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from gitforge.files import data_text
from gitforge.languages.language import Loan
from gitforge.languages.results import FOLDER_VARIABLE

_COLOUR = re.compile(r"\x1b(\[[0-9;]*[A-Za-z]|\(B)")
_LARGEST_REPORT = 256 * 2**20  # a test may print without end
_LONGEST_LINE = 2**20


def first_on_path(loan: Loan, program: str) -> Path:
    folder = loan.tools / "listeners"
    if str(folder) not in loan.own_path:
        folder.mkdir()
        loan.own_path.insert(0, str(folder))
    return folder / program


def write_script(path: Path, template: str, **words: str) -> None:
    """Each keyword stands in the template as `THE_KEYWORD`."""
    text = re.sub(r"\bTHE_([A-Z]+)\b", lambda match: shlex.quote(words[match[1].lower()]), data_text(template))
    path.write_bytes(os.fsencode(text))
    path.chmod(0o755)


def write_wrapper(path: Path, real: str, module: str) -> None:
    packages = str(Path(__file__).parents[2])
    start = f"import sys; sys.path.append({packages!a}); from {module} import main; sys.exit(main(sys.argv[1:]))"
    write_script(path, "wrapper.sh", real=real, python=sys.executable, start=start)


def wrap(loan: Loan, program: str, module: str) -> None:
    """Does nothing for a program that the user lacks."""
    if real := loan.which(program):
        write_wrapper(first_on_path(loan, program), real, module)


def hand_over(command: list[str]) -> NoReturn:
    """For a command that runs no tests."""
    os.execv(command[0], command)


def claim(runner: str) -> Path:
    """A new, empty report. What is started from now on does not report."""
    folder = os.environ.pop(FOLDER_VARIABLE)
    earlier = len(os.listdir(folder))  # so that names sort as the runs came
    descriptor, path = tempfile.mkstemp(prefix=f"{runner}-{earlier:04}-", suffix=".log", dir=folder)
    os.close(descriptor)
    return Path(path)


def record(command: list[str], report: Path, shown: Callable[[str], str] = str) -> int:
    """Adds all that the command prints to the report, and prints what `shown` makes of each line."""
    with (
        report.open("ab", buffering=0) as file,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process,
    ):
        assert process.stdout
        while line := process.stdout.readline(_LONGEST_LINE):
            if file.tell() < _LARGEST_REPORT:
                file.write(line)
            sys.stdout.buffer.write(shown(line.decode(errors="replace")).encode(errors="replace"))
            sys.stdout.buffer.flush()
    return process.returncode if process.returncode >= 0 else 128 - process.returncode


def recorded(report: Path) -> str:
    return _COLOUR.sub("", report.read_text(encoding="utf-8", errors="replace"))


def reports_of(runner: str, folder: Path) -> list[Path]:
    return sorted(folder.glob(f"{runner}-*.log"))
