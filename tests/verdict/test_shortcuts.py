"""Listing the base's tests, and running beside the suite, save time and change no verdict."""

import os

import pytest
from hand_backs import FIX, IMPORT, OLD_REFUND, OLD_TEST, PRICE, RED, REFUND, SLOPPY, TEST, TESTS, judged, kinds
from support import needs

from gitforge.git import Git
from gitforge.languages.orders import Order
from gitforge.text import quiet
from gitforge.verdict.bench import Bench
from gitforge.verdict.checkout import Needs
from gitforge.verdict.code.edit import Edit
from gitforge.verdict.code.test_bodies import stays_in_its_file
from gitforge.verdict.engine import Request

pytestmark = pytest.mark.runners

AUDIT = Request(maps=True, is_audit=True)


def test_a_test_that_is_red_only_in_the_whole_suite_was_not_broken(empty):
    before = {
        "tests/test_a.py": "import os\ndef test_a():\n    os.environ['USED'] = '1'\n",
        "tests/test_z.py": "import os\ndef test_z():\n    assert 'USED' not in os.environ\n",
    }
    assert kinds(judged(empty, FIX | TEST, before)) == ["already-failing"]


def test_a_test_that_is_red_only_alone_cannot_hide_its_breaking(empty):
    before = {
        "tests/test_a.py": "import os\ndef test_a():\n    os.environ['READY'] = '1'\n",
        REFUND: "import os\n" + OLD_REFUND.replace("    assert", "    assert 'READY' in os.environ\n    assert"),
    }
    assert kinds(judged(empty, SLOPPY, before)) == ["broke"]


def test_a_test_that_starts_to_skip_itself_is_noticed(empty):
    skipping = "import pytest\n" + IMPORT + "def test_refund():\n    if total([-1]) == 0:\n        pytest.skip()\n"
    assert kinds(judged(empty, SLOPPY, {REFUND: skipping})) == ["changed-test"]


def test_a_red_test_is_still_only_said_in_an_audit(empty):
    judgement = judged(empty, FIX | TEST, RED, AUDIT)
    assert kinds(judgement) == ["already-failing"]
    assert judgement.shown == ["tests/test_price.py::test_none"]


def test_a_suite_that_holds_a_lock_never_meets_itself(empty, tmp_path):
    locking = f"""\
import atexit, os, time
try:
    os.mkdir('{tmp_path}/lock')
except FileExistsError:
    open('{tmp_path}/met', 'w')
atexit.register(os.rmdir, '{tmp_path}/lock')
time.sleep(0.3)
"""
    judgement = judged(empty, FIX | TEST, {"conftest.py": locking}, AUDIT)
    assert judgement.findings == []
    assert not (tmp_path / "met").exists()


def test_state_outside_the_checkout_cannot_pass_for_the_change(empty, tmp_path):
    tiring = f"def test_tires():\n    with open('{tmp_path}/runs', 'a') as runs:\n        runs.write('.')\n        assert runs.tell() < 3\n"
    assert judged(empty, {PRICE: FIX[PRICE], TESTS: OLD_TEST + tiring}, request=AUDIT).shown == []


def guarded(repo, body):
    repo.commit("Test", {"test_it.py": f"import os, socket, sqlite3, subprocess, tempfile\ndef test_it(tmp_path):\n    {body}\n"})  # fmt: skip
    head = repo.git("rev-parse", "HEAD")
    with Bench(Git.open(repo.path), head, head, Needs(), "test", quiet) as bench:
        return bench.run(bench.head, "pytest", "test", order=Order(is_guarded=True))


@pytest.mark.parametrize(
    "body",
    [
        "open('OUTSIDE/new', 'w')",
        "os.remove('OUTSIDE/old')",
        "os.rename('OUTSIDE/old', 'here')",
        "sqlite3.connect('OUTSIDE/new').execute('create table t (a)')",
        "subprocess.run(['touch', 'OUTSIDE/new'])",
        "socket.socket(socket.AF_UNIX).bind('OUTSIDE/new')",
        "os.symlink('OUTSIDE', 'link'); open('link/new', 'w')",
    ],
)
def test_a_guarded_run_ends_before_it_reaches_out(empty, tmp_path_factory, body):
    outside = tmp_path_factory.mktemp("out")
    (outside / "old").touch()
    assert not guarded(empty, body.replace("OUTSIDE", str(outside))).told.kept_to_itself
    assert os.listdir(outside) == ["old"]


def test_a_guarded_run_may_use_its_own_files(empty):
    uses = "(tmp_path / 'a').touch(); open('b', 'w'); sqlite3.connect(':memory:'); tempfile.NamedTemporaryFile(); tempfile.TemporaryDirectory().cleanup()"
    trial = guarded(empty, uses)
    assert trial.passed
    assert trial.told.kept_to_itself


@pytest.mark.parametrize(
    ("added", "if_imported", "if_not"),
    [
        ("def test_more():\n    pass\n", True, True),
        ("def helper():\n    pass\n", False, True),
        ("LIMIT = 3\n", False, True),
        ("@pytest.fixture(autouse=True, scope='session')\ndef fake():\n    pass\n", False, False),
        ("shop.price.total = sum\n", False, False),
        ("pytest_plugins = ['fakes']\n", False, False),
    ],
)
def test_what_stays_in_a_file_of_tests(added, if_imported, if_not):
    edit = Edit(TESTS, OLD_TEST.encode(), (OLD_TEST + added).encode())
    assert stays_in_its_file(edit, is_imported=True) == if_imported
    assert stays_in_its_file(edit, is_imported=False) == if_not


@pytest.mark.parametrize(
    ("inside", "stays"),
    [
        ("  var cases = [\n    1,\n  ];\n  cases.forEach(function (n) {\n    it('is ' + n, () => {});\n  });\n", True),
        ("  shop.total = sum;\n", False),
    ],
)
def test_what_stays_in_a_group_of_tests(inside, stays):
    edit = Edit("test/a.js", b"", f"describe('a', function () {{\n{inside}}})\n".encode())
    assert stays_in_its_file(edit, is_imported=False) == stays


GO_TEST = 'package shop\n\nimport "testing"\n\n'
GO = {"go.mod": "module shop\n\ngo 1.19\n", "fee.go": "package shop\n\nfunc Fee(n int) int {\n\treturn n\n}\n"}
GO_DOUBLE = {"fee.go": GO["fee.go"].replace("return n", "return n * 2")}


@needs("go")
def test_a_helper_in_go_serves_its_whole_package(empty):
    helper = (
        GO_TEST
        + "func same(t *testing.T, a, b int) {\n\tif a != b {\n\t\tt.Fatal()\n\t}\n}\n\nfunc TestZero(t *testing.T) {\n\tsame(t, Fee(0), 0)\n}\n"
    )
    before = {
        "zero_test.go": helper,
        "one_test.go": GO_TEST + "func TestOne(t *testing.T) {\n\tsame(t, Fee(1), 1)\n}\n",
    }
    work = GO_DOUBLE | {"zero_test.go": helper.replace("a != b", "a < b")}
    (finding,) = judged(empty, work, GO | before, Request("same")).findings
    assert (finding.kind, finding.tests) == ("changed-test", ["one_test.go::TestOne"])


@needs("go")
@pytest.mark.parametrize(
    ("test", "state"),
    [
        # It fails on any hasty build, in which no call is inlined.
        ("func one() *int { n := 1; return &n }\n\nfunc TestFee(t *testing.T) {\n\tFee(1)\n\tif testing.AllocsPerRun(1, func() { one() }) > 0 {\n\t\tt.Fatal()\n\t}\n}\n", "unnoticed"),
        ("func init() {\n\tif Fee(1) != 2 {\n\t\tpanic(1)\n\t}\n}\n\nfunc TestFee(t *testing.T) {}\n", "pinned"),
    ],
)  # fmt: skip
def test_what_go_says_of_a_break(empty, test, state):
    (line,) = judged(empty, GO_DOUBLE | {"fee_test.go": GO_TEST + test}, GO, AUDIT).lines
    assert line.state == state
