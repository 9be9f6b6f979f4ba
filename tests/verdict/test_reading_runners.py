import pytest

from gitforge.verdict import output
from gitforge.verdict.shell import Ran


@pytest.mark.parametrize(
    ("text", "failed", "loads", "idle"),
    [
        ("--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/b (0s)\nFAIL\tx\t0.1s", ["TestA", "TestA/b"], True, False),
        ("FAIL\tx [build failed]", [], False, False),
        ("ok  \tx\t0.1s [no tests to run]\n?   \ty\t[no test files]", [], True, True),
        ("test a::b ... FAILED\ntest result: FAILED. 0 passed; 1 failed;", ["a::b"], True, False),
        ("test result: ok. 0 passed; 0 failed; 3 filtered out", [], True, True),
        ("  \x1b[1m● parser › reads\x1b[22m\nTests: 1 failed", ["parser › reads"], True, False),
        (" FAIL  a.test.ts > parser > reads\n Tests  1 failed", ["parser > reads"], True, False),
        ("Cannot find module './x'\nnot ok 1 - /t/a.test.js\n# pass 0\n# fail 1", [], False, False),
        ("Ran 2 tests in 0.001s\n\nOK (skipped=2)", [], True, True),
        ("Ran 2 tests in 0.001s\n\nOK (skipped=1)", [], True, False),
        ("[ERROR] a.BTest.c -- Time elapsed: 0.1 s <<< FAILURE!\nTests run: 2,", ["a.BTest.c"], True, False),
    ],
)
def test_reading_runners(text, failed, loads, idle):
    ran = Ran(0 if idle else 1, text, None)
    assert output.failed_tests(ran) == failed
    assert output.could_not_load(ran) != loads
    assert bool(output.why_not_run(ran)) == idle
