"""Users' text stays text: in a drafted command, on a terminal, and in a CI system's log."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FIX, UNIT

from gitforge.languages.quoted_commands import may_draft
from gitforge.text import harmless

CI_COMMAND = re.compile(r"(?m)^\s*::(?!error file=)|##(vso)?\[")


@pytest.mark.parametrize(
    ("command", "typed", "pasted"),
    [
        ("pytest -q tests/test_a.py::test_b", True, True),
        ("cd api && npm run lint && npm test", True, True),
        ("go test ./... -run TestA", True, True),
        ("PYTHONPATH=src pytest -q && mypy src && scripts/test", True, True),
        ("./check.sh", True, False),
        ("rm -rf build", True, False),
        ("pytest --basetemp=/home", True, False),
        ("go test -exec touch", True, False),
        ("make test deploy", True, False),
        ("LD_PRELOAD=x.so pytest", True, False),
        ("pytest ../other", True, False),
        ("pytest -q && touch x", False, False),
        ("cd / && pytest && make test", False, False),
        ("pytest; touch x", False, False),
        ("pytest | sh", False, False),
        ("pytest $(touch x)", False, False),
        ("pytest >README.md", False, False),
        ("pytest & touch x", False, False),
    ],
)
def test_which_quoted_commands_are_drafted(command, typed, pasted):
    assert may_draft(command, maybe_pasted=False) == typed
    assert may_draft(command, maybe_pasted=True) == pasted


def test_a_reports_command_is_shown_and_not_drafted(repo):
    report = "login() crashes\n\n## Steps to reproduce\nRun it.\n\n## Expected behaviour\n`pytest -q && touch x` should pass."
    drafted = repo.json(report)
    assert [unit["proof"] for unit in drafted["units"]] == [["pytest {changed_tests}"]]
    assert drafted["passed_over"] == ["pytest -q && touch x"]


@given(
    st.lists(st.sampled_from(["::", ":", "#", "##[", "vso[", "[", "\n", "\r", " ", "\u2003", "\x1b", "\x85", "a"])).map(
        "".join
    )
)
def test_no_text_becomes_a_command(text):
    shown = harmless(text)
    assert not CI_COMMAND.search(shown)
    assert not set(shown) & set("\r\x1b\x85")


@pytest.mark.parametrize("name", ["a\n::error::forged", "::error::forged", "a\r::error::forged", "##[error]forged"])
def test_a_files_name_starts_no_workflow_command(working, name):
    said = working.commit("Stray", FIX | {name: ""})
    for command in ("check --github", "check --json", "status", "validate", "publish --yes", "drop"):
        said += working.forge(*command.split(), code=None)
    assert said.count("forged") > 5
    assert not CI_COMMAND.search(said)


def test_colour_codes_in_a_goal_reach_no_output(repo, origin):
    odd = "\x1b[31mred\x1b]0;title\x07"
    repo.seal(goal=f"# {odd}\n\n{odd}\n", units=[UNIT | {"title": odd}])
    repo.start()
    repo.commit("Fix", FIX)
    for command in ("show", "show plan", "list", "status", "run --yes", "report -o -", "publish --yes"):
        said = repo.forge(*command.split())
        assert "red" in said
        assert not set(said) & set("\x1b\x07"), command


def test_a_prompt_is_stored_without_them(repo):
    repo.forge(
        "Fix \x1b[38:5:9mlogin\x1b(B\x1b[m, see \x1b]8;;https://example.com\x1b\\this\x1b]8;;\x1b\\", "--name", "a"
    )
    assert repo.scope("a").header.prompt == "Fix login, see this"
