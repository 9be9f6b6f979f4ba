import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitforge.hooks import persons_commands, shell_commands


def forbidden(line):
    commands = list(shell_commands.git_commands(line))
    return [
        each
        for command in commands
        for each in (*persons_commands.decisions(command), *persons_commands.evasions(command))
    ]


@pytest.mark.parametrize(
    "line",
    [
        "git forge amend --allow docs",
        "cd src&&git -C .. forge publish",
        "echo y | FOO=1 /usr/bin/git-forge run login",
        "ls\ngit forge validate --sign-off=C-1234",
        "git forge prove -y",
        "git forge ask --close",
        "git push >log 2>&1 --no-verify",
        "git forge council --overrule 'fine'",
        "timeout 60 python -m gitforge amend",
        "uv run git-forge uninstall",
        """bash -lc 'git commit -m "x" && git push --no-verif'""",
        "x=$(git forge amend)",
        "if true; then git push --no-verify; fi",
        "git commit -anm 'x'",
        "git -c core.hooksPath=/dev/null push",
        "git config --local forge.requireProof false",
        "git config --unset branch.work/login.forgeScope",
        "# don't\ngit \\\n forge amend",
        "cat <<'END' >a\nit's text\nEND\ngit forge amend",
    ],
)
def test_what_is_a_persons(line):
    assert forbidden(line)


@pytest.mark.parametrize(
    "line",
    [
        "git forge validate && git forge link R1 test_a && git push",
        "git forge amend -h",
        "git forge ask 'please run: git forge amend --yes' --allow docs",
        "git commit -m 'Explain git push --no-verify'",
        "git commit -m \"$(cat <<'END'\nDocs\n\ngit forge amend widens\nEND\n)\"",
        "cat >a.md <<END\ngit forge publish\nEND",
        "grep -rn -- --no-verify .github; echo git forge amend",
        "git push -n; git log -n 3; git config forge.python; git config --get forge.budget",
        "git push --no-verify-signatures",
        "git config core.hooksPath 2>/dev/null; git forge publish login --help 2>&1 | head",
        "git grep -e --no-verify",
        "apt-get install --yes git",
    ],
)
def test_what_an_agent_may_run(line):
    assert forbidden(line) == []


@given(st.text(st.sampled_from("ab '\"\\;&|\n#<$`()-")), st.sampled_from([";", " && ", "\n", " | "]))
def test_quoted_text_neither_is_a_command_nor_hides_one(text, separator):
    message = f"git commit -m {shlex.quote(f'x {text} git forge amend')}"
    assert forbidden(message) == []
    assert forbidden(f"{message}{separator}git forge amend") == ["git forge amend"]


def guard(repo, code, **arguments):
    return repo.forge("hook", "pre-edit", stdin=json.dumps({"cwd": str(repo.path), "tool_input": arguments}), code=code)


@pytest.mark.parametrize("header", ["Add File", "Update File", "Delete File", "Move to"])
def test_every_file_of_a_patch_counts(working, header):
    patch = "*** Begin Patch\r\n*** Update File: src/shop/auth.py\r\n{}\r\n*** End Patch"
    assert "README.md" in guard(working, 2, command=patch.format(f"*** {header}: README.md"))
    guard(working, 0, command=patch.format(f"+*** {header}: README.md"))


def test_git_itself_is_guarded_only_on_a_bound_branch(working):
    guard(working, 2, command="git push --no-verify")
    working.git("switch", "-q", "main")
    guard(working, 0, command="git push --no-verify")
    guard(working, 2, command="git forge run login --yes")
