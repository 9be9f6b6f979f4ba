import pytest

from gitforge.verdict.code.edit import Edit, Hunk, added_lines, hunks
from gitforge.verdict.code.test_bodies import bodies
from gitforge.verdict.code.tokens import is_same_code

SAME = [
    ("a.py", b"x = 1\n", b"# why\r\nx  =  1  # so\r\n"),
    ("a.py", b"def f():\n  return 1\n", b'def f():\n    """Doc."""\n    return (\n        1\n    )\n'),
    ("a.py", b"f('a', 'it\\'s')\n", b'f(\n    "a",\n    "it\'s",\n)\n'),
    ("a.py", b"x = 1 + \\\n  2\n", b"x = 1 + 2\n"),
    ("a.py", b"", b"# nothing\n"),
    ("a.py", b"x = 1\n", b"\xef\xbb\xbfx = 1 # \xff\n"),
    ("a.js", b"f('a')\ng([1])\n", b'f("a"); /* c */\ng([1,]);\n'),
    ("a.ts", b"", b"// nothing\n"),
    ("a.go", b"package a\nfunc f() { g(1) }\n", b"package a\n\n// f is.\nfunc f() {\n\tg(\n1,\n)\n}\n"),
    ("a.rs", b"fn f() { g(1) }", b"/// Doc.\nfn f() {\n    g(1,)\n}\n"),
    ("A.java", b"class A { int x; }", b"/** Doc. */\nclass A {\n  int x;\n}\n"),
    ("a.rb", b"def f\n  g 'a'\nend\n", b'# c\ndef f\n  # d\n  g "a"\nend\n'),
    ("a.c", b"int f(){return 1;}\n", b"/* c */\nint f() {\n  return 1;\n}\n"),
    ("a.sh", b"echo a\n", b"# c\n\necho   a\n"),
    ("a.txt", b"a\nb\n", b"a\r\n\r\nb"),
]
OTHER = [
    ("a.py", b"if a:\n  b()\n  c()\n", b"if a:\n  b()\nc()\n"),
    ("a.py", b"x = (1,)\n", b"x = (1)\n"),
    ("a.py", b"x[1,]\n", b"x[1]\n"),
    ("a.py", b"x = (a + b) * c\n", b"x = a + b * c\n"),
    ("a.py", b"x = 'a b\\n'\n", b"x = 'a  b\\n'\n"),
    ("a.py", b"x = '{a}'\n", b"x = f'{a}'\n"),
    ("a.py", b"x = '\xff'\n", b"x = '\xfe'\n"),
    ("a.py", b"def f(:\n", b"def g(:\n"),
    ("a.js", b"function f() { return x }", b"function f() { return\nx }"),
    ("a.js", b"x = [a,,]", b"x = [a,]"),
    ("a.js", b"x = `a ${b}`", b"x = `a  ${b}`"),
    ("a.go", b"package a\n", b"//go:build linux\n\npackage a\n"),
    (
        "a.go",
        b"package a\nfunc Example() {\nf()\n// Output: 1\n}\n",
        b"package a\nfunc Example() {\nf()\n// Output: 2\n}\n",
    ),
    ("a.go", b'package a\n// int a;\nimport "C"\n', b'package a\n// int b;\nimport "C"\n'),
    ("a.rs", b'const A: &str = r"a";', b'const A: &str = r"b";'),
    ("a.rb", b"x = '#{a}'\n", b'x = "#{a}"\n'),
    ("a.c", b"#define A 1\n", b"#define A 2\n"),
    ("a.sh", b"a b\n", b"a\nb\n"),
    ("a.sh", b"#!/bin/sh\na\n", b"#!/bin/bash\na\n"),
    ("a.yml", b"a:\n  b: 1\n", b"a:\nb: 1\n"),
]


@pytest.mark.parametrize("edit", SAME)
def test_comments_and_layout_are_the_same_code(edit):
    assert is_same_code(Edit(*edit))


@pytest.mark.parametrize("edit", OTHER)
def test_anything_else_is_other_code(edit):
    assert not is_same_code(Edit(*edit))


def test_hunks_count_lines_from_one():
    edit = Edit("a", b"a\nb\nc\n\0\n", b"a\nc\n\0\nd\n")
    assert hunks(edit) == [Hunk(range(2, 3), range(2, 2)), Hunk(range(5, 5), range(4, 5))]
    assert added_lines(edit) == {4}


@pytest.mark.parametrize(
    ("path", "template", "name"),
    [
        ("test_a.py", "@mark(MARK)\ndef NAME():\n    assert f(BODY)\ndef helper(): pass\n", "test_a"),
        ("a.test.js", "describe('d', () => { it.each([MARK])('NAME', () => { f(BODY) }) })", "adds it"),
        ("a_test.go", "package a\nfunc NAME(t *T[MARK]) { f(BODY) }\nfunc helper() {}", "TestA"),
        ("a.rs", "#[test]\n#[cfg(MARK)]\nfn NAME() { f(BODY) }\nfn test_helper() {}", "adds"),
        ("a.rs", "proptest! { #[test] fn NAME(a in MARK) { f(BODY) } }", "adds"),
        ("ATest.java", "class ATest { @Test @Tag(MARK) void NAME() { f(BODY); } void helper() {} }", "adds"),
        ("a_spec.rb", "it 'NAME', MARK do\n  f(BODY)\nend\n", "adds it"),
    ],
)
def test_a_body_is_all_of_a_test_but_its_name(path, template, name):
    def read(name, mark="a", body="b"):
        return bodies(path, template.replace("NAME", name).replace("MARK", mark).replace("BODY", body).encode())

    assert list(read(name)) == [name]
    assert read(name)[name] == read(f"{name}2")[f"{name}2"]
    assert read(name) != read(name, mark="c")
    assert read(name) != read(name, body="c")


def test_namesakes_are_joined():
    one = b"it('a', () => f())\n"
    assert bodies("a.test.js", one * 2)["a"] == bodies("a.test.js", one)["a"] * 2
