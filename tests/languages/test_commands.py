"""What the languages say of their tools, as each reader joins it."""

import pytest

from gitforge.languages import mentions
from gitforge.languages.placeholders import expand
from gitforge.languages.quoted_commands import may_draft


@pytest.mark.parametrize(
    ("command", "runs_tests", "is_harmless"),
    [
        ("uv run pytest -q", True, True),
        ("poetry run make test", True, True),
        ("NODE_ENV=test npm run test:unit", True, True),
        ("go test -race ./...", True, True),
        ("bundle exec rspec", True, True),
        ("./mvnw verify -Dtest=A", True, True),
        ("npx --no -- tsc", False, True),
        ("cargo clippy --workspace", False, True),
        ("scripts/lint.sh", False, True),
        ("gradle test publish", True, False),
        ("go test -exec x", True, False),
        ("OTHER=1 pytest", True, False),
        ("uv run --no -- pytest", False, False),
        ("npx other", False, False),
    ],
)
def test_commands_are_known_by_their_spelling(command, runs_tests, is_harmless):
    assert bool(mentions.test_commands(f"Run `{command}`")) == runs_tests
    assert may_draft(command, maybe_pasted=True) == is_harmless


@pytest.mark.parametrize(
    ("runner", "given"),
    [
        ("pytest", "a.py"),
        ("jest", "a.ts"),
        ("go test", "a.go"),
        ("./gradlew", "a.kt"),
        ("rspec", "a.rb"),
        ("other", "a.go a.kt a.py a.rb a.ts"),
    ],
)
def test_a_runner_gets_the_files_of_its_language(runner, given):
    assert expand(f"{runner} {{changed_tests}}", ["a.py", "a.ts", "a.go", "a.kt", "a.rb"]) == f"{runner} {given}"
