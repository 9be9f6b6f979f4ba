import pytest

from gitforge.verdict.code.breaks import breaks, changed_parts
from gitforge.verdict.code.edit import Edit


def broken(path, old, new):
    """Each break's line, and what it has there."""
    seen = []
    for change in breaks(Edit(path, old.encode(), new.encode())):
        lines = change.content.decode().removeprefix("// @ts-nocheck\n").split("\n")
        seen.append((change.line, "put back" if change.way == "put back" else " ".join(lines[change.line - 1].split())))
    return seen


@pytest.mark.parametrize(
    ("path", "around", "statement", "expected"),
    [
        ("a.py", "def f():\n    %s\n", "if a: pass", "if not (a): pass"),
        ("a.py", "def f():\n    %s\n", "return a < b", "return a >= b"),
        ("a.py", "def f():\n    %s\n", "raise E()", "pass"),
        ("a.py", "def f():\n    %s\n", "yield a", "None and (yield a)"),
        ("a.py", "class A:\n    %s\n", "size: Literal[1] = 1", "size: Literal[1] = 2"),
        ("a.py", "\n%s\n", "NAMES = {'a': 'b'}", "NAMES = {'a': 'bX'}"),
        (
            "a.go",
            "package a\nfunc f() error {\n%s\n}",
            "return nil",
            "if true { return struct{ error }{} }; return nil",
        ),
        (
            "a.go",
            "package a\nfunc f() (n int) {\nswitch n {\ncase 1:\n%s\n}\nreturn\n}",
            "return",
            "if false { return }",
        ),
        ("a.js", "function f() {\n%s\n}", "throw e", "{ if (0) throw e }"),
        ("a.js", "function f() {\n%s\n}", "g() // why", "{ if (0) g() } // why"),
        ("a.ts", "\n%s\n", "const f = (a: A) => a === b", "const f = (a: A) => a !== b"),
        (
            "a.go",
            "package a\nfunc f() (int, error) {\n%s\n}",
            "return g()",
            "if true { return *new(int), *new(error) }; return g()",
        ),
        ("a.go", "package a\nfunc f() {\n%s\n}", "a.b = c", "if false { a.b = c }"),
        ("a.rs", "fn f() -> Vec<u8> {\n%s\n}", "g()", "if true { Default::default() } else { g() }"),
        ("a.rs", "fn f() {\n%s\n}", "if let A(b) = c {}", "if let (A(b), true) = (c, false) {}"),
        ("a.rs", "\n%s\n", "const A: u8 = 255;", "const A: u8 = 254;"),
        ("A.java", "class A { long f() {\n%s\n} }", "return g();", "return (true ? (long) 0 : (g()));"),
        ("A.java", "class A { final B b; A() {\n%s\n} }", "this.b = g();", "this.b = (true ? null : (g()));"),
        ("a.rb", "def f\n%s\nend\n", "g a", "(nil && (g a))"),
    ],
)
def test_a_statement_is_broken_in_one_way(path, around, statement, expected):
    line = around.partition("%s")[0].count("\n") + 1
    assert broken(path, around % "", around % statement) == [(line, expected)]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "x = 1\n", "import os\nx = 1\n"),
        ("a.py", "__all__ = ['a']\n", "__all__ = ['a', 'b']\n"),
        ("a.py", "", "def f():\n    'Doc.'\n    raise NotImplementedError\n"),
        ("a.py", "def f():\n    return 1\n", "def f():\n    raise NotImplementedError\n"),
        ("a.py", "def f(a):\n    return a\n", "def f(a: int) -> int:\n    return a  # as it is\n"),
        ("a.py", "def f(): pass\n", "def f(): pass\nalias = f\n"),
        ("a.py", "", "if A:\n    def f(): pass\nT = TypeVar('T')\n"),
        ("a.py", "def f():\n    'Doc.'\n", "def f():\n    '>>> f()'\n"),
        ("a.js", "module.exports = {\n  a,\n}\n", "module.exports = {\n  a,\n  b,\n}\n"),
        ("a.js", "", "const a = require('a')\nexport function f() { throw new Error('not implemented') }\n"),
        ("a.go", "package a\n", 'package a\nfunc F() { panic("TODO") }\n'),
        ("a.rs", "fn f() {}\n", "fn f() {}\n#[test]\nfn t() { g(1); }\n"),
        ("a.rs", "", "fn f() -> u8 { todo!() }\n"),
        ("a.rb", "class A\nend\n", "class A\n  attr_reader :a\nend\n"),
    ],
)
def test_what_only_makes_a_name_exist_is_not_broken(path, old, new):
    assert broken(path, old, new) == []


@pytest.mark.parametrize(
    ("path", "old", "new", "line"),
    [
        ("a.py", "def f():\n    a()\n    b()\n", "def f():\n    b()\n", 2),
        ("a.py", "def f(a=1):\n    return a\n", "def f(a=2):\n    return a\n", 1),
        ("a.py", "def f():\n    if a:\n        b()\n        c()\n", "def f():\n    if a:\n        b()\n    c()\n", 4),
        ("a.py", "def f(): pass\n", "", 1),
        ("a.c", "int f() {\nreturn 1;\n}\n", "int f() {\nreturn 2;\n}\n", 2),
        ("a.json", "[\r\n1\r\n]", "[\r\n2\r\n]", 2),
        ("a.html", "", "<p>\n", 1),
    ],
)
def test_a_hunk_with_no_statement_is_put_back(path, old, new, line):
    (only,) = breaks(Edit(path, old.encode(), new.encode()))
    assert (only.line, only.content, only.way) == (line, old.encode(), "put back")


@pytest.mark.parametrize(
    ("removed", "is_put_back"),
    [("def _old():\n    pass\n", False), ("def old():\n    pass\n", True), ("@route\ndef _old():\n    pass\n", True)],
)
def test_a_private_helper_that_goes_is_not_put_back(removed, is_put_back):
    assert bool(broken("a.py", f"A = 1\n{removed}", "A = 1\n")) == is_put_back


def test_naming_a_function_is_no_statement_of_the_map():
    edit = Edit("a.js", b"let a;\n", b"let a;\nexports.f = function () {\n  return 1;\n};\n")
    assert [part.line for part in changed_parts(edit)] == [3]


def test_a_long_value_is_broken_where_it_changed():
    old = "def f():\n    return g(\n        1,\n        2,\n    )\n"
    assert broken("a.py", old, old.replace("2", "5")) == [(4, "6,")]


def test_results_come_first_and_hunks_last():
    old = "def f(a=1):\n    pass\n"
    new = "def f(a=2):\n    pass\n    log.info(a)\n    g(a)\n    return a\n"
    assert [line for line, _ in broken("a.py", old, new)] == [5, 4, 3, 1]
