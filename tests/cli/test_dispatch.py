import os
import pty
import subprocess

import pytest
from support import PROMPT, ROOT

from gitforge.cli.application import COMMANDS
from gitforge.cli.dispatch import with_command
from gitforge.errors import ForgeError


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ([], ["--help"]),
        (["help", "run"], ["run", "--help"]),
        (["-h", "nope"], ["--help"]),
        (["status", "--json"], ["status", "--json"]),
        (["Fix the login", "--name", "a"], ["new", "Fix the login", "--name", "a"]),
        (["-F", "report.md"], ["new", "-F", "report.md"]),
        (["--verbose is ignored", "--json"], ["new", "--json", "--", "--verbose is ignored"]),
        (["research", "-v is ignored"], ["research", "--", "-v is ignored"]),
    ],
)
def test_what_is_typed(typed, meant):
    assert with_command(typed) == meant


def test_one_plain_word_is_a_mistyped_command():
    with pytest.raises(ForgeError, match="git forge publish"):
        with_command(["pubilsh"])


def test_each_command_has_its_file_and_each_file_its_command():
    files = {path.stem.rstrip("_") for path in (ROOT / "gitforge/cli/commands").glob("[a-z]*.py")}
    assert files == set(COMMANDS)


@pytest.mark.parametrize("typed", [b"y\n", b"no\n\n"])
def test_a_yes_or_a_no_is_not_taken_for_a_manual_check(repo, typed):
    ours, theirs = pty.openpty()
    os.write(ours, typed + b"n\n")
    subprocess.run(
        ["git", "forge", PROMPT, "--name", "login"],
        cwd=repo.path,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        check=True,
        timeout=60,
    )
    assert repo.scope().data("plan.toml")["units"][0]["proof"] == ["pytest {changed_tests}"]
