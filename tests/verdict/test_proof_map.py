"""The state of each changed statement, with the real runners."""

import random
import subprocess

import pytest
from support import needs

from gitforge.git import Git
from gitforge.model.policy import Policy
from gitforge.verdict.engine import Request, judge_commits, patch_between

pytestmark = pytest.mark.runners

PRICE, TESTS = "shop/price.py", "tests/test_price.py"
SHOP = {"pytest.ini": "[pytest]\n", "shop/__init__.py": "", "tests/test_old.py": "def test_old():\n    assert True\n"}


def mapped(repo, before, work, budget=None, **policy):
    repo.commit("Base", before)
    repo.commit("Work", work)
    base, head = repo.git("rev-parse", "HEAD~", "HEAD").split()
    steps = []
    request = Request(maps=True, is_audit=True, budget=budget)
    mapped.judgement = judge_commits(Git.open(repo.path), base, head, request, Policy(**policy), steps.append)
    mapped.steps = steps
    return {line.line: line.state for line in mapped.judgement.lines}


def expected(code):
    """Each line says in a comment what it is."""
    states = ("pinned", "unnoticed", "not-run", "not-checked")
    return {
        number: state for number, line in enumerate(code.split("\n"), 1) for state in states if line.endswith(state)
    }


FEE = """\
seen = []
def fee(amount):
    if amount < 0:  # pinned
        raise ValueError(amount)  # not-run
    seen.append(amount)  # unnoticed
    return amount * 2  # pinned
"""
OLD_FEE = "seen = []\ndef fee(amount):\n    return amount\n"
UNITTEST = "import unittest\nfrom shop.price import fee\nclass T(unittest.TestCase):\n    def test_fee(self):\n        self.assertEqual(fee(2), 4)\n"
LANGUAGES = {
    "pytest": ([], SHOP | {PRICE: OLD_FEE}, {PRICE: FEE, TESTS: "from shop.price import fee\ndef test_fee():\n    assert fee(2) == 4\n"}),
    "xdist": ([], SHOP | {PRICE: OLD_FEE, "pytest.ini": "[pytest]\naddopts = -p xdist.plugin -n 1\n"}, {PRICE: FEE, TESTS: UNITTEST}),
    "unittest": ([], {"shop/__init__.py": "", "tests/__init__.py": "", PRICE: OLD_FEE, TESTS: UNITTEST.replace("4)", "2)")}, {PRICE: FEE, TESTS: UNITTEST}),
    "node": (
        ["node"],
        {"package.json": '{"scripts": {"test": "node --test"}}', "fee.js": "const seen = [];\nexports.fee = function (amount) {\n  return amount;\n};\n"},
        {
            "fee.js": "const seen = [];\nexports.fee = function (amount) {\n  if (amount < 0) { // pinned\n    throw new Error('no') // not-run\n  }\n  seen.push(amount) // unnoticed\n  return amount * 2; // pinned\n};\n",
            "fee.test.js": "const { test } = require('node:test');\ntest('fee', () => require('assert').equal(require('./fee').fee(2), 4));\n",
        },
    ),
    "go": (
        ["go"],
        {"go.mod": "module shop\n\ngo 1.19\n", "fee.go": "package shop\n\nvar seen int\n\nfunc Fee(amount int) int {\n\treturn amount\n}\n"},
        {
            "fee.go": 'package shop\n\nvar seen int\n\nfunc Fee(amount int) int {\n\tif amount < 0 { // pinned\n\t\tpanic("no") // not-run\n\t}\n\tseen++ // unnoticed\n\treturn amount * 2 // pinned\n}\n',
            "fee_test.go": 'package shop\n\nimport "testing"\n\nfunc TestFee(t *testing.T) {\n\tif Fee(2) != 4 {\n\t\tt.Fatal()\n\t}\n}\n',
        },
    ),
    "cargo": (
        ["cargo"],
        {"Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n', "src/lib.rs": "pub fn fee(amount: i32) -> i32 {\n    amount\n}\n"},
        {
            "src/lib.rs": 'pub fn fee(amount: i32) -> i32 {\n    if amount < 0 { // pinned\n        return 7; // not-run\n    }\n    #[cfg(unix)]\n    println!("fee"); // unnoticed\n    amount * 2 // pinned\n}\n#[test]\nfn doubles() {\n    assert_eq!(fee(2), 4);\n}\n',
        },
    ),
}  # fmt: skip


@pytest.mark.parametrize("runner", [pytest.param(name, marks=needs(*LANGUAGES[name][0])) for name in LANGUAGES])
def test_each_state_under_each_runner(empty, runner):
    _, before, work = LANGUAGES[runner]
    states = mapped(empty, before, work)
    assert states == expected(next(iter(work.values())))
    assert {line.test for line in mapped.judgement.lines if line.state == "pinned"} == set(mapped.judgement.shown)


def test_pytest_tries_all_breaks_in_one_process_and_only_lists_the_base(empty):
    mapped(empty, *LANGUAGES["pytest"][1:])
    assert [step.partition(":")[0] for step in mapped.steps if "broken" in step] == ["with each of 3 statements broken"]
    assert "before: pytest" not in mapped.steps


RUN = "import subprocess, sys\ndef test_run():\n    assert subprocess.check_output([sys.executable, {}], env={{}}) == b'4\\n'\n"
DOUBLE = "def fee(amount):\n    return amount * 2  # pinned\n"
CALLS = "from shop.price import fee\ndef test_calls():\n    fee(2)\n"
CHECKS = "from shop.price import fee\ndef test_checks():\n    assert fee(2) == 4\n"
TRAPS = {
    "a subprocess with no environment": {PRICE: DOUBLE, TESTS: RUN.format("'-c', 'from shop.price import fee; print(fee(2))'")},
    "a script that is also imported": {PRICE: "def fee(amount):\n    return amount * 2  # pinned\nif __name__ == '__main__':\n    print(fee(2))  # pinned\n", TESTS: "import shop.price\n" + RUN.format("'shop/price.py'")},
    "a file that is only executed": {PRICE: DOUBLE, TESTS: "def test_exec():\n    names = {}\n    exec(open('shop/price.py').read(), names)\n    assert names['fee'](2) == 4\n"},
    "a value made at import": {PRICE: DOUBLE, TESTS: "from shop.price import fee\nFOUR = fee(2)\ndef test_calls():\n    fee(2)\ndef test_four():\n    assert FOUR == 4\n"},
    "a cache": {PRICE: "import functools\n@functools.cache\n" + DOUBLE, "tests/test_a.py": CALLS, TESTS: CHECKS},
    "a shared fixture": {PRICE: DOUBLE, TESTS: "import pytest\nfrom shop.price import fee\n@pytest.fixture(scope='module')\ndef four():\n    return fee(2)\ndef test_a(four):\n    pass\ndef test_b(four):\n    assert four == 4\n"},
    "a test that needs the one before it": {PRICE: DOUBLE, TESTS: "from shop.price import fee\nmade = []\ndef test_a():\n    made.append(2)\ndef test_b():\n    assert fee(made[0]) == 4\n"},
    "a test that fails alone and checks nothing": {PRICE: DOUBLE.replace("pinned", "unnoticed"), TESTS: "from shop.price import fee\nmade = []\ndef test_a():\n    made.append(2)\ndef test_b():\n    fee(made[0])\n"},
    "a break that hangs": {PRICE: "def fee(amount):\n    while amount < 4:  # pinned\n        amount += 1  # pinned\n    return amount\n", TESTS: CHECKS},
    "a slow test that checks nothing": {PRICE: DOUBLE.replace("pinned", "unnoticed"), TESTS: CALLS + "    __import__('time').sleep(1.2)\n"},
    "a closure made at import": {PRICE: "def times(factor):\n    def inner(amount):\n        return amount * factor  # pinned\n    return inner  # pinned\nfee = times(2)  # pinned\n", TESTS: CHECKS},
    "only a red test runs it": {PRICE: DOUBLE.replace("pinned", "unnoticed"), TESTS: CALLS + "    assert False\n"},
    "statements at the top": {PRICE: "import re, typing\nif typing.TYPE_CHECKING:\n    Amount = int\nrates = dict()  # pinned\nrates.update(fee=2)  # pinned\nre.purge()  # unnoticed\ndef fee(amount):\n    return amount * rates['fee']  # pinned\n", TESTS: CHECKS, "conftest.py": "import shop.price\n"},
    "a new parameter": {PRICE: "def fee(amount, _unused):  # pinned\n    return amount\n", TESTS: CALLS.replace("(2)", "(2, 0)")},
    "a new default": {PRICE: "def fee(amount=4):  # pinned\n    return amount\n", TESTS: CHECKS.replace("(2)", "()")},
    "a statement with no break": {PRICE: "def fee(amount):\n    while True:  # not-checked\n        return amount * 2  # pinned\n", TESTS: CHECKS},
}  # fmt: skip


@pytest.mark.parametrize("trap", TRAPS)
def test_no_shortcut_misjudges_a_line(empty, trap):
    assert mapped(empty, SHOP | {PRICE: "def fee(amount):\n    return amount\n"}, TRAPS[trap]) == expected(
        TRAPS[trap][PRICE]
    )


def test_code_that_minds_being_watched_is_judged_unwatched(empty):
    strict = "import types\nfrom shop.price import fee\ndef test_alone():\n    assert types.FunctionType(fee.__code__, {'__builtins__': {}})(2) == 4\n"
    states = mapped(empty, SHOP | {PRICE: "def fee(amount):\n    return amount\n"}, {PRICE: DOUBLE, TESTS: strict})
    assert states == {2: "pinned"}
    assert not mapped.judgement.findings
    assert not any("price.py:2 broken" in step for step in mapped.steps)


def test_a_removal_and_a_data_file_are_put_back(empty):
    before = {
        PRICE: "def fee(amount):\n    amount = 0\n    return amount * 2\n",
        "shop/rates.json": "[\n1,\n5,\n1\n]\n",
    }
    reads = "def test_rates():\n    assert __import__('json').load(open('shop/rates.json'))[0] == 2\n"
    mapped(empty, SHOP | before, {PRICE: "def fee(amount):\n    return amount * 2\n", "shop/rates.json": "[\n2,\n5,\n3\n]\n", TESTS: CHECKS + reads})  # fmt: skip
    found = [(line.path, line.line, line.state, line.way) for line in mapped.judgement.lines]
    assert found == [
        (PRICE, 2, "pinned", "put back"),
        ("shop/rates.json", 2, "pinned", "put back"),
        ("shop/rates.json", 4, "unnoticed", "put back"),
    ]


@needs("cc")
def test_any_other_language_goes_by_hunks_and_a_break_that_does_not_compile_is_no_evidence(empty):
    old = "int a(void) { return 1; }\n\nint b(void) { int n = 1;\n/**/\nreturn n; }\n\nint c(void) { return 1; }\n"
    new = "int a(void) { return 2; }\n\nint b(void) { int m = 1;\n/**/\nreturn m; }\n\nint c(void) { return 2; }\n"
    check = {"tests/check.c": "int a(void);\nint main(void) { return a() != 2; }\n"}
    states = mapped(empty, {"a.c": old} | check, {"a.c": new}, suite="cc a.c tests/check.c && ./a.out")
    assert states == {1: "pinned", 3: "not-checked", 5: "not-checked", 7: "unnoticed"}


def test_a_file_that_moved_has_only_its_changed_lines(empty):
    others = "".join(f"def f{n}():\n    return {n}\n" for n in range(9))
    before = SHOP | {"shop/old.py": "def fee(amount):\n    return amount\n" + others}
    assert mapped(empty, before, {"shop/old.py": None, PRICE: DOUBLE + others, TESTS: CHECKS}) == {2: "pinned"}


def test_past_the_budget_no_line_is_called_unnoticed(empty):
    slow = {"checks/test_slow.py": "import time\ndef test_slow():\n    time.sleep(60)\n"}
    _, before, work = LANGUAGES["pytest"]
    states = mapped(empty, before | slow, work, budget=0.01)
    assert set(states.values()) == {"not-checked"}
    assert "The budget did not reach 4 changed statements" in mapped.judgement.notes[-1]


@pytest.mark.parametrize("seed", [1, 2])
def test_every_state_agrees_with_a_plain_run_of_the_broken_file(empty, seed):
    lot = random.Random(seed)
    statements = [
        "x += {}",
        "y = x * {}",
        "if x > {}:\n        return y",
        "for _ in range({}):\n        y += x",
        "seen.append({})",
    ]
    body = "".join(f"    {lot.choice(statements).format(lot.randrange(9))}\n" for _ in range(4))
    code = f"seen = []\ndef fee(x, y=0):\n{body}    return x + y\n"
    names = {}
    exec(code, names)
    tests = "from shop.price import fee\n" + "".join(
        f"def test_{n}():\n    assert fee({n}) == {names['fee'](n)}\n" for n in (0, 3)
    )
    states = mapped(
        empty, SHOP | {PRICE: "seen = []\ndef fee(x, y=0):\n    return None\n"}, {PRICE: code, TESTS: tests}
    )
    patch = patch_between(Git.open(empty.path), *empty.git("rev-parse", "HEAD~", "HEAD").split(), Policy())
    parts = list(patch.parts(PRICE))
    assert len(parts) >= 5
    for part in parts:
        empty.write({PRICE: part.content})
        plain = subprocess.run(
            ["python3", "-B", "-c", f"{tests}test_0(); test_3()"], cwd=empty.path, capture_output=True
        )
        assert (states[part.line] == "pinned") == bool(plain.returncode), part.content
        assert states[part.line] != "not-checked"
