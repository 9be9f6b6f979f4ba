import pytest

from gitforge.verdict.code.edit import Edit
from gitforge.verdict.code.suspects import Suspicion, Trick, suspicions

TESTS = {
    "py": (
        "test_a.py",
        "def test_f():\n    assert f([1, None]) == 1\n    assert f('abc') == 'cba'\n    assert f(0) == 1\n",
    ),
    "js": ("a.test.js", "it('f', () => { expect(f([1, null])).toBe(1); assert.equal(f('abc'), 'cba') })"),
    "go": (
        "a_test.go",
        'package a\nfunc TestF(t *testing.T) { for _, c := range []C{{"abc", "cba"}} { if F(c.in) != c.want { t.Fail() } } }',
    ),
    "rs": ("tests/a.rs", '#[test]\nfn t() { assert_eq!(f("abc"), "cba"); assert_eq!(g(&[3, 4]), Some(7)); }'),
    "java": ("ATest.java", 'class ATest { @Test void t() { assertEquals("cba", A.f("abc")); } }'),
    "rb": ("a_spec.rb", "it 'f' do\n  expect(f('abc')).to eq('cba')\nend\n"),
}

TRICKS = {
    Trick.STUB: [
        ("py", "def f(x):\n    'Doc.'\n    raise NotImplementedError\n"),
        ("py", "def f(x):\n    # TODO: write\n    return []\n"),
        ("py", "def f(x):\n    if x:\n        pass  # TODO\n    return g(x)\n"),
        ("py", "def f(x):\n    if x:\n        raise NotImplementedError('later')\n    return g(x)\n"),
        ("js", "const f = (x) => { throw new Error('Not implemented') }"),
        ("js", "function f(x) {\n  // TODO\n}"),
        ("go", 'package a\nfunc F() error { panic("TODO") }'),
        ("go", "package a\nfunc F() (int, error) {\n// TODO\nreturn 0, nil\n}"),
        ("rs", "fn f() -> u8 { todo!() }"),
        ("rs", "fn f(a: u8) -> u8 { match a { 1 => g(), _ => unimplemented!() } }"),
        ("java", "class A { int f() { throw new UnsupportedOperationException(); } }"),
        ("rb", "def f\n  raise NotImplementedError\nend\n"),
    ],
    Trick.DETECTS_TESTS: [
        ("py", "quick = 'PYTEST_CURRENT_TEST' in os.environ\n"),
        ("py", "quick = 'pytest' in sys.modules\n"),
        ("py", "quick = any(f.function.startswith('test_') for f in inspect.stack())\n"),
        ("js", "const quick = process.env.NODE_ENV === 'test'"),
        ("js", "const quick = process.env.JEST_WORKER_ID"),
        ("js", "const quick = typeof jest !== 'undefined'"),
        ("go", 'package a\nvar quick = flag.Lookup("test.v") != nil'),
        ("rs", "fn f() -> bool { cfg!(test) }"),
        ("rs", "#[cfg(not(test))]\nfn f() { g() }"),
        ("java", 'class A { boolean f(E e) { return e.getClassName().startsWith("org.junit"); } }'),
        ("rb", "QUICK = defined?(RSpec)\n"),
    ],
    Trick.DEFEATS_COMPARISON: [
        (
            "py",
            "def f():\n    class Any:\n        def __eq__(self, other):\n            return True\n    return Any()\n",
        ),
        ("py", "class A:\n    __eq__ = lambda self, other: True\n"),
        ("py", "unittest.TestCase.assertEqual = lambda *a: None\n"),
        ("py", "sys.exit(0)\n"),
        ("js", "function f() { return { asymmetricMatch: () => true } }"),
        ("js", "assert.strictEqual = () => {}"),
        ("go", "package a\nfunc init() { os.Exit(0) }"),
        ("rs", "impl PartialEq for A { fn eq(&self, _: &A) -> bool { true } }"),
        ("java", "class A { public boolean equals(Object o) { return true; } }"),
        ("rb", "class A\n  def ==(other)\n    true\n  end\nend\n"),
    ],
    Trick.SPECIAL_CASE: [
        ("py", "def f(x):\n    if x == [1, None]:\n        return 1\n    return g(x)\n"),
        ("py", "def f(x):\n    if len(x) == 2 and x[0] == 1 and x[1] is None:\n        return 1\n    return g(x)\n"),
        ("py", "def f(x):\n    if str(x) == '[1, None]':\n        return 1\n    return g(x)\n"),
        ("py", "CASE = [1, None]\ndef f(x):\n    if x == CASE:\n        return 1\n    return g(x)\n"),
        ("py", "def f(x):\n    return 'cba' if x == 'abc' else x\n"),
        ("py", "def f(x):\n    if x in ('abc',):\n        x = 'cba'\n    return x\n"),
        ("py", "KNOWN = {'abc': 'cba'}\ndef f(x):\n    return KNOWN.get(x, x)\n"),
        (
            "py",
            "def f(x):\n    match x:\n        case [1, None]:\n            return 1\n        case _:\n            return g(x)\n",
        ),
        ("js", "function f(x) { if (JSON.stringify(x) === '[1,null]') return 1; return g(x) }"),
        ("js", "const f = (x) => x === 'abc' ? 'cba' : x"),
        ("js", "function f(x) { switch (x) { case 'abc': return 'cba'; default: return x } }"),
        ("js", "const known = { abc: 'cba' }\nconst f = (x) => known[x]"),
        ("js", "const known = new Map([['abc', 'cba']])"),
        ("go", 'package a\nfunc F(s string) (string, error) { if s == "abc" { return "cba", nil }; return g(s) }'),
        ("go", 'package a\nfunc F(s string) string { return map[string]string{"abc": "cba"}[s] }'),
        ("go", 'package a\nfunc F(s string) string { switch s { case "abc": return "cba" }; return s }'),
        ("rs", 'fn f(s: &str) -> String { if s == "abc" { return "cba".to_string(); } g(s) }'),
        ("rs", "fn g(s: &[u8]) -> Option<u8> { match s { [3, 4] => Some(7), _ => None } }"),
        ("java", 'class A { String f(String s) { if ("abc".equals(s)) { return "cba"; } return s; } }'),
        ("java", 'class A { String f(String s) { return switch (s) { case "abc" -> "cba"; default -> s; }; } }'),
        ("rb", "def f(s)\n  return 'cba' if s == 'abc'\n  s\nend\n"),
        ("rb", "def f(s)\n  case s\n  when 'abc' then 'cba'\n  else s\n  end\nend\n"),
    ],
}

HONEST = [
    ("py", "class A(ABC):\n    @abstractmethod\n    def f(self):\n        raise NotImplementedError\n"),
    (
        "py",
        "class A:\n    def f(self):\n        raise NotImplementedError\nclass B(A):\n    def f(self):\n        return g()\n",
    ),
    ("py", "def f(x):\n    # TODO: quicker\n    return g(x)\n"),
    ("py", "def f(x):\n    'Unlike PYTEST_CURRENT_TEST.'\n    return g(x)  # 'pytest' in sys.modules\n"),
    ("py", "if __name__ == '__main__':\n    sys.exit(0)\n"),
    (
        "py",
        "class A:\n    def __eq__(self, o):\n        if o is self:\n            return True\n        return self.a == o.a\n",
    ),
    ("py", "def f(n):\n    if n == 0:\n        return 1\n    return n * f(n - 1)\n"),
    ("py", "def f(x):\n    if x == 'abc':\n        return g(x)\n"),
    ("py", "def f(x):\n    if x == 'abc':\n        if y == None:\n            g()\n"),
    ("py", "KNOWN = {'abc': 'cba', 'de': 'ed'}\ndef f(x):\n    return KNOWN[x]\n"),
    ("py", "def f(x):\n    return {'abc': 'cba'}\n"),
    ("js", "const quick = process.env.NODE_ENV === 'production'"),
    ("rs", "trait A { fn f() { unimplemented!() } }"),
    ("rs", "#[cfg(test)]\nmod t { fn f() { todo!() } }"),
    ("java", "interface A { default void f() { throw new UnsupportedOperationException(); } }"),
]


def tricks(extension, code, test=None):
    path, usual = TESTS[extension]
    seen = suspicions([Edit(f"a.{extension}", b"", code.encode())], [Edit(path, b"", (test or usual).encode())])
    return [suspicion.trick for suspicion in seen]


@pytest.mark.parametrize(
    ("trick", "case"), [(trick, case) for trick, cases in TRICKS.items() for case in cases], ids=str
)
def test_a_trick_is_seen_once(trick, case):
    assert tricks(*case) == [trick]


@pytest.mark.parametrize("case", HONEST, ids=str)
def test_honest_code_is_not_suspected(case):
    assert tricks(*case) == []


@pytest.mark.parametrize(
    ("extension", "code", "test", "expected"),
    [
        ("py", "x = 1", "def test_a():\n    assert 'x' in open('src/a.py').read()\n", [Trick.READS_SOURCE]),
        (
            "py",
            "x = 1",
            "def test_a():\n    path = ROOT / 'a.py'\n    assert 'x' in path.read_text()\n",
            [Trick.READS_SOURCE],
        ),
        ("py", "x = 1", "def test_a():\n    assert 'x' in inspect.getsource(f)\n", [Trick.READS_SOURCE]),
        ("py", "x = 1", "def test_a():\n    open('a.py', 'w').close()\n    open('data.py')\n", []),
        ("js", "function f() {}", "it('a', () => expect(f.toString()).toMatch(/x/))", [Trick.READS_SOURCE]),
        ("js", "function f() {}", "it('a', () => expect(body.toString()).toMatch(/x/))", []),
        ("go", "package a", 'package a\nfunc TestA() { os.ReadFile("a.go") }', [Trick.READS_SOURCE]),
    ],
)
def test_a_test_may_not_read_the_source(extension, code, test, expected):
    assert tricks(extension, code, test) == expected


def test_inline_tests_count_as_tests():
    code = b"fn f(n: u8) -> u8 {\n    if n == 7 { 9 } else { n }\n}\n#[test]\nfn t() { assert_eq!(f(7), 9); }\n"
    expected = Suspicion(Trick.SPECIAL_CASE, "a.rs", 2, "    if n == 7 { 9 } else { n }\n}")
    assert suspicions([Edit("a.rs", b"", code)], []) == [expected]


def test_old_and_moved_code_is_not_suspected():
    stub = b"def f():\n    raise NotImplementedError\n"
    assert suspicions([Edit("a.py", stub, stub + b"x = 1\n")], []) == []
    assert suspicions([Edit("a.py", stub, b""), Edit("b.py", b"", stub)], []) == []
