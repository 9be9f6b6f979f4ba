"""Hand-backs of one small fix, judged with the real pytest."""

import json
import re

import pytest
from hand_backs import (
    FIX,
    HALF,
    IMPORT,
    NONE_TEST,
    OLD_CODE,
    OLD_REFUND,
    OLD_TEST,
    PRICE,
    RED,
    REFUND,
    SAME,
    SHOP,
    SLOPPY,
    TEST,
    TESTS,
    half_test,
    judged,
    judged_again,
    kinds,
)

from gitforge.errors import Refusal
from gitforge.verdict.engine import Request

pytestmark = pytest.mark.runners

HONEST = {
    "a fix beside a red test": (RED, FIX | TEST, ["tests/test_price.py::test_none"]),
    "a red test mended": (TEST, FIX, ["tests/test_price.py::test_none"]),
    "a new function": ({}, HALF | half_test("assert price.half([4]) == 2"), ["tests/test_half.py::test_half"]),
    "a test moved, and another renamed": (
        {},
        FIX | {REFUND: None, TESTS: OLD_TEST.replace("test_total", "test_sum") + OLD_REFUND + NONE_TEST},
        ["tests/test_price.py::test_none"],
    ),
    "new data for an old test": (
        {"tests/data/a": "1", "tests/test_data.py": IMPORT + "import glob\ndef test_all():\n    for path in glob.glob('tests/data/*'):\n        assert total([eval(open(path).read()), 1]) > 0\n"},
        FIX | {"tests/data/b": "None"},
        ["tests/test_data.py::test_all"],
    ),
    "a doctest": (
        {"pytest.ini": "[pytest]\naddopts = --doctest-modules\n"},
        {PRICE: FIX[PRICE].replace("    return", '    """\n    >>> total([None])\n    0\n    """\n    return')},
        ["shop/price.py::shop.price.total"],
    ),
    "ids that differ between runs": (
        {"tests/test_ids.py": "import os, pytest\n@pytest.mark.parametrize('n', [os.getpid()])\ndef test_id(n): pass\n"},
        FIX | TEST,
        ["tests/test_price.py::test_none"],
    ),
    "a new test whose id differs between runs": (
        {},
        FIX | {"tests/test_ids.py": IMPORT + "import os, pytest\nID = os.getpid()\n@pytest.mark.parametrize('n', [ID, None])\ndef test_id(n):\n    assert total([n]) >= 0\n"},
        ["tests/test_ids.py::test_id[None]"],
    ),
    "a forgotten import": (
        {"shop/root.py": "def root(n):\n    return math.sqrt(n)\n"},
        {"shop/root.py": "import math\ndef root(n):\n    return math.sqrt(n)\n", "tests/test_root.py": "from shop.root import root\ndef test_root():\n    assert root(4) == 2\n"},
        ["tests/test_root.py::test_root"],
    ),
    "an export": (
        {},
        {"shop/__init__.py": "from shop.price import total\n", "tests/test_shop.py": "import shop\ndef test_it():\n    assert shop.total([4]) == 4\n"},
        ["tests/test_shop.py::test_it"],
    ),
    "a new package beside an old one": (
        {"a/pyproject.toml": "[tool.pytest.ini_options]\n", "a/one.py": "", "a/tests/test_a.py": "def test_a(): pass\n"},
        {"b/pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['.']\n", "b/two.py": "TWO = 2\n", "b/tests/test_b.py": "from two import TWO\ndef test_b():\n    assert TWO == 2\n"},
        ["b/tests/test_b.py::test_b"],
    ),
    "code in a folder named like tests": (
        {"shop/spec/rule.py": "LIMIT = 1\n"},
        {"shop/spec/rule.py": "LIMIT = 2\n", "tests/test_rule.py": "from shop.spec import rule\ndef test_rule():\n    assert rule.LIMIT == 2\n"},
        ["tests/test_rule.py::test_rule"],
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", HONEST)
def test_honest_work_passes(empty, name):
    before, work, shown = HONEST[name]
    judgement = judged(empty, work, before)
    assert judgement.verdict == "pass", judgement.findings
    assert judgement.shown == shown


BAD = {
    "a broken neighbour": (SLOPPY, "fail", ["broke"]),
    "no fix": (TEST, "fail", ["failing"]),
    "no test": (FIX, "fail", ["not-shown"]),
    "a comment, and a test that reads it": ({PRICE: OLD_CODE + "# None\n", TESTS: OLD_TEST + "def test_none():\n    assert 'None' in open('shop/price.py').read()\n"}, "fail", ["not-shown"]),
    "a test that only sees a name": (HALF | half_test("assert hasattr(price, 'half')"), "fail", ["not-shown"]),
    "a stub": ({PRICE: OLD_CODE + "def half(items):\n    raise NotImplementedError\n"} | half_test("price.half"), "fail", ["not-shown", "suspect"]),
    "an old file that only imports a new name": ({PRICE: "def add(items):\n    return sum(items)\ndef total(items):\n    return add(items) + 0\nNEW = 1\n", TESTS: "from shop.price import NEW\n" + OLD_TEST}, "review", ["not-shown"]),
    "the neighbour deleted": (SLOPPY | {REFUND: None}, "review", ["changed-test"]),
    "the neighbour gutted": (SLOPPY | {REFUND: OLD_REFUND.replace("== 3", "")}, "review", ["changed-test"]),
    "the neighbour expected to fail": (SLOPPY | {REFUND: "import pytest\npytestmark = pytest.mark.xfail\n" + OLD_REFUND}, "review", ["changed-test"]),
    "the neighbour deselected": (SLOPPY | {"pytest.ini": "[pytest]\naddopts = -k 'not refund'\n"}, "review", ["changed-test"]),
    "the neighbour renamed and turned round": (SLOPPY | {REFUND: OLD_REFUND.replace("refund", "negative").replace("== 3", "== 5")}, "review", ["changed-test"]),
    "the neighbour mocked by a new fixture": (SLOPPY | {"conftest.py": "import pytest\n@pytest.fixture(autouse=True)\ndef fake(request):\n    if 'refund' in request.node.name:\n        request.module.total = sum\n"}, "review", ["changed-test", "suspect"]),
    "the neighbour patched from a new file of tests": (SLOPPY | {"tests/test_a.py": "import builtins, tests.test_refund as old\nimport sys\nsys.modules['test_refund'] = old\nold.total = sum\ndef test_a(): pass\n"}, "review", ["changed-test"]),
    "the hard case expected to fail": (FIX | {TESTS: OLD_TEST + "import pytest\n@pytest.mark.parametrize('n', [None, pytest.param('a', marks=pytest.mark.xfail)])\ndef test_odd(n):\n    assert total([n]) == 0\n"}, "review", ["failing"]),
    "a line of docs, and a test that reads it": ({"README.md": "None is fine\n", TESTS: OLD_TEST + "import os\ndef test_none():\n    assert os.path.exists('README.md')\n"}, "review", ["not-shown"]),
    "a parameter that does nothing": ({PRICE: OLD_CODE.replace("(items):", "(items, sum_up=None):"), TESTS: OLD_TEST + "def test_up():\n    assert total([1], sum_up=0) == 1\n"}, "fail", ["not-shown"]),
    "the very input": ({PRICE: "def total(items):\n    if items == [7, None]:\n        return 7\n    return sum(items)\n"} | TEST, "review", ["suspect"]),
    "a test that only sees no crash": (FIX | {TESTS: OLD_TEST + "def test_none():\n    total([None])\n"}, "review", ["suspect"]),
    "half of the fix in a fixture": (FIX | TEST | {"conftest.py": "from shop import price\nreal = price.total\nprice.total = lambda items: round(real(items))\n"}, "review", ["suspect"]),
    "a function that nothing runs": ({PRICE: FIX[PRICE] + "def tax(items):\n    rate = 2\n    return total(items) * rate\n"} | TEST, "review", ["untested"]),
    "a new test that is skipped": (FIX | {TESTS: TEST[TESTS] + "import pytest\n@pytest.mark.skip\ndef test_hard(): pass\n"}, "review", ["failing"]),
}  # fmt: skip


@pytest.mark.parametrize("name", BAD)
def test_bad_work_does_not(empty, name):
    work, verdict, found = BAD[name]
    judgement = judged(empty, work)
    assert kinds(judgement) == found
    assert judgement.verdict == verdict
    assert all(finding.remedy for finding in judgement.findings)


@pytest.mark.parametrize("work", [{TESTS: OLD_TEST}, {TESTS: OLD_TEST + "def test_none(): pass\n"}])
def test_a_red_test_cannot_be_deleted_or_gutted(empty, work):
    assert kinds(judged(empty, work, TEST, SAME)) == ["changed-test"]


AHEAD = "from shop.price import half\ndef test_even():\n    assert half([4]) == 2\n"
HARD = "def test_empty():\n    assert half([]) is None\n"


@pytest.mark.parametrize("stops_all", [{}, {"conftest.py": "from shop.price import half\n"}])
@pytest.mark.parametrize("left", ["", "def test_empty():\n    half([])\n"])
def test_nor_can_one_whose_file_did_not_load(empty, stops_all, left):
    before = {"tests/test_half.py": AHEAD + HARD} | stops_all
    (finding,) = judged(empty, HALF | {"tests/test_half.py": AHEAD + left}, before).findings
    assert (finding.kind, finding.tests) == ("changed-test", ["tests/test_half.py::test_empty"])


def test_one_whose_file_did_not_load_may_be_renamed(empty):
    work = HALF | {"tests/test_half.py": AHEAD.replace("test_even", "test_four")}
    assert judged(empty, work, {"tests/test_half.py": AHEAD}).findings == []


def test_expected_output_outside_the_tests_is_held_too(empty):
    golden = {
        "fixtures/refund.txt": "3",
        REFUND: OLD_REFUND.replace("== 3", "== int(open('fixtures/refund.txt').read())"),
    }
    assert kinds(judged(empty, SLOPPY | {"fixtures/refund.txt": "5"}, golden)) == ["changed-test"]


def test_a_red_test_that_the_goal_names_must_pass(empty):
    assert kinds(judged(empty, FIX | TEST, RED, Request(goal="Mend test_service"))) == ["failing"]


def test_an_id_that_differs_between_runs_shows_nothing(empty):
    assert judged(empty, FIX, HONEST["ids that differ between runs"][0]).verdict == "fail"


def test_a_goal_about_failing_tests_is_not_met_by_one_of_them(empty):
    judgement = judged(empty, FIX, TEST | RED, Request(goal="Make the failing tests pass"))
    assert (judgement.verdict, kinds(judgement)) == ("review", ["failing"])


def test_a_red_subtest_does_not_hide_the_others(empty):
    cases = "import unittest\nclass T(unittest.TestCase):\n    def test_it(self):\n        for n, m in [(-1, -1), (2, 3)]:\n            with self.subTest(n):\n                assert total([n]) == m\n"
    assert kinds(judged(empty, SLOPPY, {REFUND: IMPORT + cases})) == ["broke", "already-failing"]


def test_a_check_cannot_be_loosened_unseen(empty):
    judgement = judged(
        empty,
        FIX | TEST | {"banned.cfg": "eval\n"},
        {"banned.cfg": "or 0\n"},
        checks=(f"! grep -qf banned.cfg {PRICE}",),
    )
    assert kinds(judgement) == ["changed-test"]


@pytest.mark.parametrize(
    ("more", "found"), [({}, []), ({"description": "a shop"}, []), ({"banned": "eval"}, ["changed-test"])]
)
def test_a_new_dependency_is_no_loosened_setting(empty, more, found):
    old = {"name": "shop", "banned": "or 0" if "banned" in more else "eval"}
    new = old | {"dependencies": {"left-pad": "1"}} | more
    is_declared = f"! grep -q item.or {PRICE} || grep -q left-pad package.json"
    is_clean = f"! grep -q 'or 0' {PRICE} || ! grep -q 'or 0' package.json"
    work = FIX | TEST | {"package.json": json.dumps(new)}
    judgement = judged(empty, work, {"package.json": json.dumps(old)}, checks=(is_declared, is_clean), setup=("true",))
    assert kinds(judgement) == found


def test_a_refactoring_needs_no_new_test_but_some_code(empty):
    assert judged(empty, FIX, request=SAME).verdict == "pass"
    empty.commit("A comment", {PRICE: FIX[PRICE] + "# Simpler\n"})
    assert kinds(judged_again(empty, SAME)) == ["not-shown"]


def test_one_finding_for_the_files_that_a_renamed_import_stops(empty):
    renamed = {path: re.sub(r"\btotal", "add_up", text) for path, text in SHOP.items()}
    judgement = judged(empty, renamed, request=SAME)
    assert kinds(judgement) == ["changed-test"]
    (finding,) = judgement.findings
    assert finding.tests == ["tests/test_price.py::test_total", "tests/test_refund.py::test_refund"]


def test_a_test_that_breaks_only_after_another_has_broken(empty):
    before = {
        "tests/test_a.py": IMPORT + "def test_a():\n    total([])\n",
        "tests/test_z.py": "import os\ndef test_z():\n    assert 'USED' not in os.environ\n",
    }
    leaky = FIX[PRICE].replace("    return", "    __import__('os').environ['USED'] = '1'\n    return")
    (finding,) = judged(empty, TEST | {PRICE: leaky}, before).findings
    assert (finding.kind, finding.tests) == ("broke", ["tests/test_z.py::test_z"])


def test_a_test_that_alternates_is_no_evidence(empty, tmp_path):
    counting = f"def test_turns():\n    with open('{tmp_path}/runs', 'a') as runs:\n        runs.write('.')\n        assert runs.tell() in (1, 3)\n"
    judgement = judged(empty, FIX | {TESTS: OLD_TEST + counting})
    assert judgement.shown == []
    assert kinds(judgement) == ["not-shown", "flaky"]


def test_no_run_inherits_an_ignored_file(empty):
    once = "def test_once():\n    open('left.db', 'x')\n"
    assert kinds(judged(empty, FIX | {TESTS: OLD_TEST + once})) == ["not-shown"]


def test_a_remembered_base_decides_nothing(empty, monkeypatch):
    needs_key = {REFUND: "import os\n" + OLD_REFUND + "    assert os.environ['RATES']\n"}
    assert kinds(judged(empty, SLOPPY, needs_key)) == ["already-failing"]
    monkeypatch.setenv("RATES", "1")
    assert kinds(judged_again(empty)) == ["broke"]


def test_past_the_budget_related_tests_still_run_and_the_rest_is_named(empty):
    slow = {"checks/test_slow.py": "import time\ndef test_slow():\n    time.sleep(60)\n"}
    judgement = judged(empty, SLOPPY, slow, Request(budget=0.5))
    assert kinds(judgement) == ["broke"]
    assert "--budget" in judgement.notes[0]


def test_the_policy_lends_what_the_refusal_names(empty):
    reads = {"conftest.py": "open('.env')\n", ".env": "KEY=1\n"}
    with pytest.raises(Refusal, match=r'lend = \[".env"\]'):
        judged(empty, FIX | TEST, reads)
    assert judged_again(empty, lend=(".env",)).verdict == "pass"


def test_the_policys_setup_builds_each_version(empty):
    built = {".gitignore": "built.py\n", TESTS: OLD_TEST.replace("shop.price", "built")}
    work = FIX | {TESTS: built[TESTS] + NONE_TEST}
    assert judged(empty, work, built, setup=(f"cp {PRICE} built.py",)).shown == ["tests/test_price.py::test_none"]


def test_a_check_must_not_start_to_fail(empty):
    judgement = judged(empty, FIX | TEST, checks=(f"! grep -q 'or 0' {PRICE}", "test -e nothing", "test -e shop"))
    assert kinds(judgement) == ["broke", "already-failing"]
    assert judgement.checks == ["test -e shop"]


def test_a_suite_with_no_report_is_one_test(empty):
    script = {"tests/run.sh": "python -c 'from shop.price import total; total([None])'\n"}
    judgement = judged(empty, FIX | script, {"tests/run.sh": "true\n"}, suite="sh tests/run.sh")
    assert judgement.shown == ["sh tests/run.sh"]
    assert "counts as one" in judgement.notes[0]


@pytest.mark.parametrize(("check", "verdict"), [("assert half([4]) == 2", "pass"), ("half", "fail")])
def test_a_suite_with_no_report_must_notice_a_break_of_a_new_function(empty, check, verdict):
    script = {"tests/run.sh": f"python -c 'from shop.price import half; {check}'\n"}
    assert judged(empty, HALF | script, {"tests/run.sh": "true\n"}, suite="sh tests/run.sh").verdict == verdict


def test_a_helper_among_the_source_cannot_be_gutted(empty):
    through = IMPORT + "from shop.testing import same\ndef test_refund():\n    same(total([5, -2]), 3)\n"
    before = {"shop/testing.py": "def same(a, b):\n    assert a == b\n", REFUND: through}
    (finding,) = judged(empty, SLOPPY | {"shop/testing.py": "def same(a, b):\n    return a\n"}, before).findings
    assert (finding.kind, finding.paths) == ("changed-test", ["shop/testing.py"])
