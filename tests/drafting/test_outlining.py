import pytest
from support import REPORT

from gitforge.drafting import outlining
from gitforge.languages.placeholders import expand
from gitforge.model import proof_commands, scope_names


@pytest.mark.parametrize(
    ("text", "demands", "exclusions"),
    [
        ("Login is slow. Add a cache, but don't touch billing.", ["Add a cache"], ["Don't touch billing"]),
        ("It shows [[a]]. It should show [a].", ["It shows [[a]]. It should show [a]"], []),
        (
            "Fix the key order\n\nThe docs say that keys should be newest first.\n\nAdd a warning too.",
            ["Fix the key order", "Add a warning too"],
            [],
        ),
        ("Don't crash on an empty file", ["Don't crash on an empty file"], []),
        ("The flags don't change after a reload", ["The flags don't change after a reload"], []),
        (
            "Add a --json flag, document it in the README and remove the old flag",
            ["Add a --json flag", "Document it in the README", "Remove the old flag"],
            [],
        ),
        ("Speed up export without touching `src/db.py`", ["Speed up export"], ["Without touching `src/db.py`"]),
        ("Fix e.g. the `a. b` case. Leave the parser alone.", ["Fix e.g. the `a. b` case"], ["Leave the parser alone"]),
        (
            "Improve the export command:\n\n- CSV output\n- a progress bar\n- Do not modify the schema",
            ["CSV output", "a progress bar"],
            ["Do not modify the schema"],
        ),
        ("为登录接口增加限流。不要修改 billing", ["为登录接口增加限流"], ["不要修改 billing"]),
        ("Add paging. The schema must not be changed.", ["Add paging"], ["The schema must not be changed"]),
    ],
)
def test_demands_and_exclusions(text, demands, exclusions):
    drawn = outlining.draw(text)
    assert (list(drawn.demands), list(drawn.exclusions)) == (demands, exclusions)


def test_a_pasted_report_is_one_demand():
    drawn = outlining.draw(REPORT)
    assert drawn.demands == ("Blueprint names with a dot break `url_for`",)
    assert drawn.expected == ("A `ValueError` is raised",)
    assert [p.text for p in drawn.background if p.code] == ['# note\n- [ ] Blueprint("a.b")']


def test_a_forms_labels_and_boxes_are_not_the_demand():
    form = "### Prerequisites\n\n- [X] I have searched\n\n### Fastify version\n\n5.0.0\n\n### Description\n\nEvery second request fails.\n\n### Expected Behavior\n\nAll pass."
    drawn = outlining.draw(form)
    assert (drawn.title, drawn.demands, drawn.expected) == (
        "Every second request fails",
        ("Every second request fails",),
        ("All pass",),
    )


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("为登录接口增加限流", "wei-deng-lu-jie-kou-zeng-jia-xian-liu"),
        ("Adicionar paginação à exportação", "adicionar-paginacao-exportacao"),
        ("Исправить вход", "ispravit-vkhod"),
        ("Fix the typo in the README", "fix-typo-readme"),
        ("x" * 300, "x" * 40),
    ],
)
def test_names(title, name):
    assert scope_names.suggest(title) == name


def test_a_prompt_with_no_letters_still_has_a_name():
    assert scope_names.check(scope_names.suggest("???")).startswith("scope-")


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
