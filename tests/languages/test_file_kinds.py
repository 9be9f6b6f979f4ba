import subprocess
import sys

import pytest

from gitforge.languages import file_kinds
from gitforge.languages.known import BY_EXTENSION, LANGUAGES

KINDS = {
    "source": "a.py src/doc/man.rs A.kt a.lua a.H latest.py Contest.java",
    "test": "test_a.py conftest.py a.spec.tsx a.snap a_test.go tests.rs aIT.kt a_spec.rb test-a.c a.bats tests/a.png",
    "doc": "README docs/conf.py docs/a.toml changelog.d/1.fix a.1",
    "config": "go.mod Gemfile requirements-dev.txt CMakeLists.txt build.gradle .gitignore Makefile",
    "skip": "a_pb2.py a.pb.go go.sum a.min.js a.min.css a/node_modules/b.js site-packages/a.py vendor/a.go .env.local",
    "other": "a.html a",
}


@pytest.mark.parametrize("kind", KINDS)
def test_kinds(kind):
    paths = KINDS[kind].split()
    assert {path: file_kinds.kind(path) for path in paths} == dict.fromkeys(paths, kind)


@pytest.mark.parametrize(
    ("path", "runnable"),
    [
        ("tests/test_a.py", True),
        ("tests/a.py", False),
        ("conftest.py", False),
        ("test/a.js", True),
        ("test/helpers/a.js", False),
        ("tests/a.rs", True),
        ("src/a.rs", False),
    ],
)
def test_what_a_runner_takes_as_a_test(path, runnable):
    assert file_kinds.is_runnable_test(path) == runnable


def test_no_two_languages_share_an_extension():
    assert len(BY_EXTENSION) == sum(len(language.extensions.split()) for language in LANGUAGES)


def modules_after(code):
    printed = subprocess.check_output([sys.executable, "-c", f"import sys; {code}; print(*sys.modules)"], text=True)
    return set(printed.split())


def test_the_languages_load_only_when_asked_and_load_nothing_slow():
    gate = "import importlib, gitforge.gates.push; from gitforge.languages.file_kinds import kind"
    before = modules_after(gate)
    added = modules_after(f"{gate}; kind('a.py')") - before
    assert "gitforge.languages.known" in added
    assert {name for name in added if not name.startswith("gitforge.")} == set()
