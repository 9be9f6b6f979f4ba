import pytest

from gitforge import markdown
from gitforge.steps import issues, written_units

DONE = "What shows that it is done?"
UNIT = "## Units\n- U1 Limit logins\n  - covers: R1\n  - proof: `pytest`\n"


def only_unit(drafter, answer):
    (unit,) = written_units.units(markdown.read(drafter.new("Round `invoice_total`", {DONE: answer})["issues.md"]))
    return unit


@pytest.mark.parametrize(
    ("answer", "proof", "manual", "behaviour"),
    [
        ("a test that fails before the change and passes after it", ["pytest {changed_tests}"], "", ""),
        ("the tests that pass today still pass", ["pytest"], "", "same"),
        ("the new or changed tests pass", ["pytest {changed_tests}"], "", "same"),
        ("a person reads the change", [], "Round `invoice_total`", ""),
        ("`make a` and `make b`", ["make a", "make b"], "", ""),
        ("tox -e py", ["tox -e py"], "", ""),
        ("Ann checks an invoice", [], "Ann checks an invoice", ""),
    ],
)
def test_the_answer_decides_the_proof(drafter, answer, proof, manual, behaviour):
    unit = only_unit(drafter, answer)
    assert unit.proof == proof
    assert unit.manual == manual
    assert unit.behaviour == behaviour


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("  - proof: `pytest`\n", "", "U1 needs either 'proof: `command`' or 'manual: what a person checks'"),
        ("R1\n", "R1\n  - manual: look\n", "U1 needs either 'proof: `command`' or 'manual: what a person checks'"),
        ("R1\n", "R1\n  - behaviour: odd\n", "U1's behaviour must be one of new, same, docs"),
    ],
)
def test_a_malformed_unit_is_refused(drafter, old, new, problem):
    document = markdown.read(UNIT.replace(old, new))
    assert issues.STEP.problems(document, drafter.context({})) == [f"issues.md:2: {problem}"]


@pytest.mark.parametrize(
    ("old", "new", "faults"),
    [
        ("Limit", "Cap", []),
        ("R1", "R7", ["no unit covers R1", "R7 is no requirement"]),
        ("R1\n", "R1\n  - needs: U9\n", ["U1 needs U9, which is no unit"]),
        ("pytest", "true", ["U1's proof cannot fail"]),
    ],
)
def test_what_an_author_may_not_do(old, new, faults):
    assert list(issues.STEP.keeps(markdown.read(UNIT), markdown.read(UNIT.replace(old, new)))) == faults


@pytest.mark.parametrize("answer", ["Ann opens the latest invoice", "The fastest page wins", "Ann attests to it"])
def test_a_word_that_only_holds_test_leaves_a_check_manual(drafter, answer):
    unit = only_unit(drafter, answer)
    assert unit.manual == answer
    assert unit.proof == []


@pytest.mark.parametrize(
    "answer",
    ["A new test", "It is tested", "the pytest suite", "all of test_billing", "BillingTest is green", "testTotal is"],
)
def test_an_answer_that_speaks_of_tests_gets_the_test_command(drafter, answer):
    assert only_unit(drafter, answer).proof == ["pytest {changed_tests}"]
