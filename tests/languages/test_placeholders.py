import pytest

from gitforge.languages.placeholders import expand


@pytest.mark.parametrize(
    ("command", "expanded"),
    [
        ("pytest {changed_tests}", "pytest ./-x_test.py api/tests/test_a.py 'tests/test_$(id) b.py'"),
        ('cd api && pytest "{changed_tests}"', "cd api && pytest tests/test_a.py"),
        ("go test {changed_packages}", "go test ./pkg"),
        ("mvn test -Dtest={changed_classes}", None),
    ],
)
def test_placeholders(command, expanded):
    assert expand(command, ["api/tests/test_a.py", "tests/test_$(id) b.py", "pkg/a_test.go", "-x_test.py"]) == expanded
