import os
import shutil
import subprocess
import sys

import pytest

from gitforge.verdict.code.edit import Edit
from gitforge.verdict.code.functions import new_functions
from gitforge.verdict.code.marks import in_functions

BODY = "    total = 0\n    for item in items:\n        if item.ok:\n            total += item.price * item.count\n    return total\n"


def added(path, new, old=""):
    return new_functions([Edit(path, old.encode(), new.encode())])


@pytest.mark.parametrize(
    ("path", "code", "names"),
    [
        (
            "a.py",
            "class A:\n  def f(s):\n    def g(): 1\n  @abstractmethod\n  def h(s): 1\n@t.overload\ndef i(): ...\n",
            ["A.f"],
        ),
        ("a.py", "class A(Protocol):\n  def f(s): ...\n", []),
        (
            "a.ts",
            "function f(): void; function f() { const g = () => 1 }\nabstract class A { abstract h(): void; i = () => 1 }",
            ["f", "A.i"],
        ),
        (
            "a.js",
            "exports.f = function () {}; A.prototype.g = () => 1; const o = { h() {} }; xs.map(x => x)",
            ["f", "A.g", "o.h"],
        ),
        ("a.js", "(function () { function f() {} })()", ["f"]),
        ("a.go", "package a\nfunc (a *A[T]) F() { _ = func() {} }\nfunc asm()", ["A.F"]),
        ("a.rs", "trait T { fn a(); } impl<X> T for A<X> { fn a() { fn b() {} } } #[cfg(test)] fn c() {}", ["A.a"]),
        ("A.java", "abstract class A { A() {} abstract void f(); class B { void g() {} } }", ["A.A", "A.B.g"]),
        ("a.rb", "module M\n class A\n  def self.f = 1\n end\nend", ["M.A.f"]),
        ("a.txt", "def f(): 1", []),
    ],
)
def test_named_functions_with_a_body_are_new(path, code, names):
    assert [function.name for function in added(path, code)] == names


def test_a_function_that_moved_or_was_renamed_is_not_new():
    old = f"def total(items):\n{BODY}".encode()
    new = f"def cost(items):\n{BODY.replace('.ok', '.fine')}def other(a):\n    return a * 2\n".encode()
    functions = new_functions([Edit("a.py", old, b""), Edit("b.py", b"", new)])
    assert [function[:4] for function in functions] == [("b.py", "other", 7, 8)]


def test_a_copy_is_new():
    old = f"def total(items):\n{BODY}"
    assert [function.name for function in added("a.py", f"{old}def cost(items):\n{BODY}", old)] == ["cost"]


def test_of_namesakes_the_one_with_new_parameters_is_new():
    (function,) = added(
        "A.java", "class A {\nvoid f(int a) { g(); }\nvoid f() { h(); } }", "class A { void f() { i(); } }"
    )
    assert function.line == 2


@pytest.mark.parametrize(
    ("path", "code", "expected"),
    [
        ("a.py", "def __repr__(s): return f'{s.a}' + 'b'", True),
        ("a.py", "def a(s): return s._a", True),
        ("a.py", "def a(s, *b, **c): return s.inner.a(*b, d=s.d, **c)", True),
        ("a.py", "def a(s): return s.a + 1", False),
        ("a.py", "def a(s): return g(h(s))", False),
        ("a.py", "def a(s): return g(s)", False),
        ("A.java", "class A { int a() { return a(this.b); } }", True),
        ("a.py", "def a(s): raise NotImplementedError", True),
        ("a.rs", "fn a(&self) -> &A { &self.a }", True),
        ("A.java", "class A { int a() { return this.a; } }", True),
    ],
)
def test_boilerplate(path, code, expected):
    assert added(path, code)[0].is_boilerplate == expected


def test_a_const_function_cannot_be_traced():
    assert [function.takes_mark for function in added("a.rs", "pub const fn a() {} fn b() {}")] == [False, True]


JAVASCRIPT = "class B {}\nclass A extends B { constructor() { 'use strict'\nsuper() // first\n} }\nconst f = () => ({ a: 7 })\nfunction unused() {}\nnew A(); f(); console.log(f().a)\n"
PROGRAMS = {
    "a.py": (
        f"{sys.executable} a.py",
        "def f():\n\t'>>> 7'\n\treturn g()\ndef g():\n\tif f: return f.__doc__[4:]\ndef unused(): pass\nf(); print(f())\n",
    ),
    "a.cjs": ("node a.cjs", JAVASCRIPT),
    "a.mjs": ("node a.mjs", JAVASCRIPT),
    "a.go": (
        "go run a.go",
        'package main\nimport "fmt"\nfunc f() int { return 7 }\nfunc main() { f(); fmt.Println(f()) }\nfunc unused() {}\n',
    ),
    "a.rs": (
        "rustc a.rs && ./a",
        '#![deny(warnings)]\nfn f() -> u8 { #![allow(unused)] 7 }\nfn main() { f(); println!("{}", f()) }\npub fn unused() {}\n',
    ),
    "A.java": (
        "javac A.java && java A",
        "class A { A() { super(); } public static void main(String[] a) { new A(); new A(); System.out.println(7); } void unused() {} }",
    ),
    "a.rb": ("ruby a.rb", "def f = 7\ndef g\n  f\nrescue\n  0\nend\ndef unused\n  1\nend\ng\nputs g\n"),
}


@pytest.mark.parametrize("path", PROGRAMS)
def test_a_traced_program_marks_the_functions_that_run(path, tmp_path):
    command, code = PROGRAMS[path]
    if not shutil.which(command.split()[0]):
        pytest.skip(f"needs {command.split()[0]}")
    marks = tmp_path / 'the "marks"'
    marks.mkdir()
    edit = Edit(path, b"", code.encode())
    (tmp_path / path).write_bytes(in_functions(edit, new_functions([edit]), str(marks)))
    assert subprocess.check_output(command, shell=True, cwd=tmp_path) == b"7\n"
    assert sorted(os.listdir(marks)) == ["0", "1"]
