import pytest

from gitforge.model import proof_commands


@pytest.mark.parametrize(
    "command",
    [
        "true",
        ":",
        "echo ok",
        "exit 0",
        "pytest || true",
        "pytest; echo done",
        "pytest | tee log",
        "pytest &",
        "cd a && /bin/true",
        "sh -c 'echo ok'",
        "# pytest",
        "A=1 true",
    ],
)
def test_proofs_that_cannot_fail(command):
    assert proof_commands.cannot_fail(command)


@pytest.mark.parametrize(
    "command",
    [
        "pytest",
        "pytest && echo ok",
        "echo a | grep b",
        "make || exit 1",
        "cat file",
        "set -e; make; echo ok",
        "echo 'a; b' && make",
    ],
)
def test_proofs_that_can(command):
    assert not proof_commands.cannot_fail(command)


@pytest.mark.parametrize(
    ("command", "scripts"),
    [
        ("./check.sh data.txt", {"check.sh"}),
        ("bash -e ci/run.sh data.txt", {"bash", "ci/run.sh"}),
        ("python3 -m pytest tests", {"python3"}),
        ("grep -q 429 src/auth.py", {"grep"}),
    ],
)
def test_the_files_that_a_command_runs(command, scripts):
    assert proof_commands.scripts(command) == scripts


def test_a_script_is_found_in_the_folder_that_the_command_enters():
    assert "api/check.sh" in proof_commands.scripts("cd api && ./check.sh")


@pytest.mark.parametrize(
    ("command", "problem"),
    [
        ("pytest {changed_files}", "is no placeholder"),
        ("sh -c 'pytest {changed_tests}'", "inside quotes"),
        ('sh -c "echo \\" {changed_tests}"', "inside quotes"),
    ],
)
def test_a_misused_placeholder(command, problem):
    assert problem in proof_commands.placeholder_problem(command)


@pytest.mark.parametrize("command", ["pytest {changed_tests}", 'pytest "{changed_tests}"', "echo ${changed_files}"])
def test_a_sound_placeholder(command):
    assert proof_commands.placeholder_problem(command) is None
