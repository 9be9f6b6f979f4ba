import pytest

from gitforge.verdict.code.edit import Edit
from gitforge.verdict.code.inline import graft, without_tests
from gitforge.verdict.code.tokens import is_same_code

EXAMPLE = "/// ```\n/// f();\n/// ```\n"
DOCTEST = '"""\n    >>> f()\n    """'

# The code, the version whose tests it is given, and the result.
GRAFTS = [
    (
        "a.rs",
        "fn f() {1}",
        "fn f() {2} #[cfg(test)] mod t { fn a() {} }",
        "fn f() {1} #[cfg(test)] mod t { fn a() {} }",
    ),
    (
        "a.rs",
        "#[cfg(test)] mod t { fn a() {} } fn f() {1}",
        "#[cfg(test)] mod t; fn f() {2}",
        "#[cfg(test)] mod t; fn f() {1}",
    ),
    ("a.rs", "fn f() {} #[test] fn a() {}", "fn g() {}", "fn f() {}"),
    (
        "a.rs",
        "mod m { fn f() {} }",
        "mod m { #[test] fn a() {} } mod n { #[test] fn b() {} }",
        "mod m { fn f() {} #[test] fn a() {} }",
    ),
    ("a.rs", "mod m;", "#[cfg(test)] #[macro_use] mod t; mod m;", "#[cfg(test)] #[macro_use] mod t; mod m;"),
    (
        "a.rs",
        "fn f() {}",
        "#[cfg(all(unix, test))] use a::b; #[cfg(not(test))] fn g() {}",
        "fn f() {} #[cfg(all(unix, test))] use a::b;",
    ),
    (
        "a.rs",
        "impl A { fn f() {} } impl B { fn f() {} }",
        f"impl B {{ {EXAMPLE} fn f() {{2}} {EXAMPLE} fn g() {{}} }}",
        f"impl A {{ fn f() {{}} }} impl B {{ {EXAMPLE} fn f() {{}} }}",
    ),
    ("a.rs", "fn f() {}", "//! ```\n//! f();\n//! ```\nfn f() {2}", "//! ```\n//! f();\n//! ```\nfn f() {}"),
    ("a.rs", f"{EXAMPLE}#[inline] fn f() {{}}", "/// Old.\nfn f() {2}", "/// Old.\n#[inline] fn f() {}"),
    (
        "a.py",
        "def f():\n    if a: b\n",
        f"def f():\n    {DOCTEST}\ndef g():\n    {DOCTEST}\n",
        f"def f():\n    {DOCTEST}\n    if a: b\n",
    ),
    ("a.py", f"def f():\n    {DOCTEST}\n", "def f(): return 2\n", 'def f():\n    ""\n'),
    ("a.py", "x = 1\n", f"{DOCTEST}\nx = 2\n", f"{DOCTEST}\nx = 1\n"),
]


@pytest.mark.parametrize(("path", "code", "tests", "expected"), GRAFTS)
def test_graft_takes_only_the_tests(path, code, tests, expected):
    grafted = graft(path, code.encode(), tests.encode())
    assert grafted.split() == expected.encode().split()
    assert is_same_code(Edit(path, grafted, expected.encode()))


@pytest.mark.parametrize(
    ("path", "code", "tests"),
    [
        (
            "a.rs",
            f"/// A.\r\nfn g() {{}}\n{EXAMPLE}fn f() {{1}}\n#[test]\nfn a() {{}}",
            f"#[test]\nfn a() {{}}\n{EXAMPLE}fn f() {{2}}\n/// B.\nfn g() {{}}",
        ),
        (
            "a.py",
            f"def f():\n    {DOCTEST}\n    return 1\ndef g(): 'A'\n",
            f"def g(): 'B'\ndef f():\n    {DOCTEST}\n    return 2\n",
        ),
        ("a.go", "package a", "package b"),
        ("a.txt", "a", "b"),
    ],
)
def test_equal_tests_leave_the_code_as_it_is(path, code, tests):
    assert graft(path, code.encode(), tests.encode()) == code.encode()


def test_blanking_moves_nothing():
    data = b"fn f() {} // \xff\r\n#[cfg(test)]\r\nmod t {}\r\nfn g() {}"
    assert without_tests("a.rs", data) == b"fn f() {} // \xff\r\n            \r\n        \r\nfn g() {}"
