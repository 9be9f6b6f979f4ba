import pytest

from gitforge.steps import acceptance
from gitforge.steps.acceptance import Acceptance


@pytest.mark.parametrize(
    ("stored", "parsed"),
    [
        ("a test that fails before the change and passes after it", Acceptance.NEW_TEST),
        ("the tests that pass today still pass", Acceptance.SAME_TESTS),
        ("the new or changed tests pass", Acceptance.ADDED_TESTS),
        ("a person reads the change", Acceptance.BY_EYE),
        ("Ann reads the change", None),
    ],
)
def test_the_stored_phrases_keep_their_meaning(stored, parsed):
    assert acceptance.parse(stored) is parsed


@pytest.mark.parametrize(
    ("demand", "path", "usual"),
    [
        ("Limit logins", "src/a.py", Acceptance.NEW_TEST),
        ("Limit logins", "README.md", Acceptance.BY_EYE),
        ("Fix a docstring", "src/a.py", Acceptance.BY_EYE),
        ("Clean up the parser", "src/a.py", Acceptance.SAME_TESTS),
        ("Add unit tests for login", "src/a.py", Acceptance.ADDED_TESTS),
        ("Deflake the login test", "src/a.py", Acceptance.ADDED_TESTS),
        ("Add a test mode", "src/a.py", Acceptance.NEW_TEST),
    ],
)
def test_the_usual_check(demand, path, usual):
    assert acceptance.usual(demand, path) is usual


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("Verify it with `./smoke --fast`", ["./smoke --fast"]),
        ("`tox` must pass", ["tox"]),
        ("Done when `pytest` is green for `login`", ["pytest"]),
        ("`pytest` prints a warning", []),
    ],
)
def test_the_commands_that_a_text_offers(text, commands):
    assert acceptance.offered_commands(text) == commands
