import ast
import random
from pathlib import Path

import pytest

import gitforge
from gitforge.verdict.code.breaks import breaks
from gitforge.verdict.code.edit import Edit, added_lines, lines_of
from gitforge.verdict.code.functions import new_functions
from gitforge.verdict.code.inline import graft, without_tests
from gitforge.verdict.code.marks import in_functions
from gitforge.verdict.code.suspects import suspicions
from gitforge.verdict.code.test_bodies import bodies
from gitforge.verdict.code.tokens import is_same_code

OUR_FILES = [path for path in sorted(Path(gitforge.__file__).parent.rglob("*.py")) if 1000 < path.stat().st_size < 5000]
PIECES = [
    *b"def fn func function class impl mod if else for return raise throw let const case when match end it test_a a 1 0x".split(),
    *b'( ) () { } {} [ ] , ; : = := == => -> . + \' " ` # // /* "a" #[test] #[cfg(test)] f(1) \xff \xef\xbb\xbf \0'.split(),
    *[
        b"\n",
        b"\r\n",
        b"\n    ",
        b'""">>> a"""',
        b"/// ```\n",
        b"def f():\n    ",
        b"fn f() {",
        b"func f() {",
        b"void f() {",
    ],
]


@pytest.mark.parametrize("seed", range(15))
def test_every_python_break_and_traced_file_compiles(seed):
    chance = random.Random(seed)
    new = chance.choice(OUR_FILES).read_bytes()
    if seed % 2:
        new = b"\xef\xbb\xbf" + new.replace(b"\n", b"\r\n")
    edit = Edit("a.py", b"".join(line for line in lines_of(new) if chance.random() < 0.6), new)
    for broken in breaks(edit):
        ast.parse(broken.content)
        assert broken.content != new
        assert broken.way == "put back" or broken.line in added_lines(edit)
    whole = edit._replace(old=b"")
    functions = new_functions([whole])
    marked = in_functions(whole, functions, "/marks")
    ast.parse(marked)
    assert marked.count(b'"/marks/') == len(functions)


@pytest.mark.parametrize("path", ["a.py", "a.ts", "a.js", "a.go", "a.rs", "A.java", "a.rb", "a.c", "a.sh", "a.txt"])
def test_any_bytes_are_taken(path):
    chance = random.Random(path)
    for _ in range(100):
        old, new = (b" ".join(chance.choices(PIECES, k=chance.randrange(30))) for _ in range(2))
        edit = Edit(path, old, new)
        assert graft(path, new, new) == new
        assert [len(line) for line in lines_of(without_tests(path, new))] == [len(line) for line in lines_of(new)]
        assert is_same_code(edit) == is_same_code(Edit(path, new, old))
        assert all(1 <= broken.line <= new.count(b"\n") + 1 for broken in breaks(edit))
        assert len(in_functions(edit, new_functions([edit]), "/marks")) >= len(new)
        bodies(path, new)
        suspicions([edit], [Edit(f"test_{path}", b"", old)])


def test_deep_nesting_is_taken():
    edit = Edit("a.py", b"", b"def f():\n    return " + b" + ".join([b"a"] * 5000))
    assert not is_same_code(edit)
    assert len(list(breaks(edit))) == 1
    assert suspicions([edit], []) == []
