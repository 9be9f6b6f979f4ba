"""Results from the real pytest, unittest and Django."""

import pytest

PYTEST = {
    "pytest.ini": "[pytest]\naddopts = -x -qq\n",
    "tests/test_a.py": """
import subprocess, sys, pytest

def test_fails(): assert 1 == 2
@pytest.mark.parametrize("n", ["a::b", "c"])
def test_cases(n): pass
@pytest.mark.skip
def test_skipped(): pass
@pytest.mark.xfail
def test_expected(): pass
@pytest.fixture
def leaky():
    yield
    raise OSError
class TestGroup:
    def test_teardown(self, leaky): pass
def test_starts_a_runner():
    subprocess.run([sys.executable, "-m", "pytest", "inner.py"])
""",
    "tests/test_b.py": "import nowhere\n",
    "inner.py": "def test_inner(): pass\n",
}
UNITTEST = {
    "tests/__init__.py": "",
    "tests/test_a.py": """
import unittest

class A(unittest.TestCase):
    def test_passes(self): pass
    def test_subtest(self):
        for n in (1, 2):
            with self.subTest(n): self.assertEqual(n, 2)
    @unittest.expectedFailure
    def test_expected(self): self.fail()
""",
    "tests/test_b.py": "import nowhere\n",
}
UNITTEST_STATES = {
    "tests/test_a.py::A::test_passes": "passed",
    "tests/test_a.py::A::test_subtest": "failed",
    "tests/test_a.py::A::test_subtest [1]": "failed",
    "tests/test_a.py::A::test_subtest [2]": "passed",
    "tests/test_a.py::A::test_expected": "skipped",
    "tests/test_b.py": "not loaded",
}
MANAGE = """
import sys
from django.conf import settings
from django.core.management import execute_from_command_line

settings.configure()
execute_from_command_line(sys.argv)
"""


@pytest.mark.parametrize("command", ["pytest", "cd tests/.. && PYTHONPATH=x python -m pytest -W error"])
def test_pytest(heard, command):
    assert heard(PYTEST, command) == {
        "tests/test_a.py::test_fails": "failed",
        "tests/test_a.py::test_cases[a::b]": "passed",
        "tests/test_a.py::test_cases[c]": "passed",
        "tests/test_a.py::test_skipped": "skipped",
        "tests/test_a.py::test_expected": "skipped",
        "tests/test_a.py::TestGroup::test_teardown": "failed",
        "tests/test_a.py::test_starts_a_runner": "passed",
        "tests/test_b.py": "not loaded",
    }


def test_pytest_in_several_processes(heard):
    files = {"test_a.py": "def test_a(): pass\ndef test_crash():\n    import os; os._exit(1)\n"}
    assert heard(files, "pytest -p xdist -n 1") == {"test_a.py::test_a": "passed", "test_a.py::test_crash": "failed"}


def test_a_test_that_hangs_has_failed(heard):
    files = {"test_a.py": "import os\ndef test_a(): pass\ndef test_hang(): os._exit(0)\n"}
    assert heard(files, "pytest") == {"test_a.py::test_a": "passed", "test_a.py::test_hang": "failed"}


@pytest.mark.parametrize(
    "command",
    ["python3 -m unittest -f", "python3 -m unittest tests/test_a.py tests/test_b.py", "python manage.py test"],
)
def test_unittest_and_django(heard, command):
    assert heard(UNITTEST | {"manage.py": MANAGE}, command) == UNITTEST_STATES
