"""Each language's query, on its common forms."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitforge.languages import parsing
from gitforge.languages.known import LANGUAGES
from gitforge.languages.symbols import Role, grammar_of, symbols

PYTHON = '''
LIMIT = 5
lower = 6
type Pair[T] = tuple[T, T]

class Shop(Base):
    """
    def in_a_docstring(): ...
    """
    @property
    async def total(self):
        def helper(): ...

if WINDOWS:
    def café(): ...
else:
    class Till:
        @property
        def cash(self): ...
'''
JAVASCRIPT = """
const fs = require('fs')
const limit = 5
export const Page = () => <p>function inText() {}</p>
export default async function load(a) {
  const local = 1
  function inner() {}
}
function* rows() {}
class Shop extends Base {
  static async total({ a, b } = f()) {}
  onClick = () => {}
}
Shop.prototype.close = function () {}
describe('a shop', () => {
  it('opens', () => {})
  test.skip("closes", () => {})
  it.each([1])(`takes %s`, () => {})
  pattern.test('no test')
})
"""
TYPESCRIPT = """
export interface Options { a: string }
export type Id<T> = T | string
enum Colour { Red }
export abstract class Shop<T> {
  private total<U>(a: U): Promise<void> { return <Promise<void>>a }
}
declare function ambient(): void
"""
GO = """
package shop
const (
	Low, High = 1, 2
)
var limit int
var (
	grouped = 1
)
type Shop struct{}
type Id = string
func (s *Shop) Total() { var local int }
func Map[T any](a T) {}
"""
RUST = """
pub(crate) const fn limit() {}
static mut COUNT: u8 = 0;
pub struct Shop<T>(T);
enum Colour { Red }
trait Open { fn open(&self); }
impl<T> Open for Shop<T> { fn open(&self) { fn helper() {} } }
macro_rules! twice { () => {} }
cfg_if! { if #[cfg(unix)] { fn on_unix() {} } }
mod tests {
    #[test]
    // Why.
    #[should_panic]
    fn panics() {}
    fn fixture() {}
    #[tokio::test(flavor = "x")]
    async fn waits() {}
    proptest! {
        #[test]
        #[ignore]
        fn holds(a in 0..1) {}
        fn unmarked() {}
    }
}
"""
JAVA = """
record Pair(int a) {}
interface Open { void open(); }
enum Colour { RED }
class ShopTest {
    ShopTest() {}
    static <T> Map<String, T> build() { return null; }
    @Test
    void opensAtNine() {}
    @DisplayName("x") @ParameterizedTest(name = "y") @ValueSource(ints = {1})
    void takes(int a) {}
    @BeforeEach void reset() {}
    @Nested class WhenClosed { @org.junit.jupiter.api.Test void refuses() {} }
}
"""
RUBY = """
module Store
  class Store::Shop < Base
    LIMIT = 5
    def open?; end
    def self.build(a) = new
  end
end
RSpec.describe Shop do
  context "when closed" do
    it "refuses", :slow do
    end
    specify('waits') { wait }
    it { is_expected.to be_valid }
  end
end
"""
C = """
#define LIMIT 5
#define TWICE(a) (2 * (a))
int declared(void);
struct shop { int a; };
typedef struct { int a; } pair;
typedef void (*callback)(int);
static int foo() { struct shop local; return 0; }
static const char *
name(int new) { return 0; }
char **names(void) { return 0; }
"""
CPP = """
namespace store {
using Id = int;
template <class T> class Shop {
  Shop() {}
  const T &first() const { return a; }
  void declared();
};
int Till::total() { return 0; }
template <class T> T *Shop<T>::last() { return 0; }
void store::Till::open() {}
}
TEST_F(ShopTest, Opens) {}
TEST_CASE("it closes", "[shop]") {}
"""
SHELL = """
LIMIT=5
lower=6
build() { :; }
function clean { :; }
"""


def described(path, source):
    """Each symbol's full name, with its role if it is no plain definition."""
    names = []
    for symbol in symbols(grammar_of(path), source.encode()):
        name = f"{symbol.owner}.{symbol.name}" if symbol.owner else symbol.name
        is_plain = symbol.role in (Role.DEFINITION, Role.FUNCTION)
        names.append(name if is_plain else f"{name} ({symbol.role})")
    return ", ".join(names)


FORMS = {
    "a.py": (PYTHON, "LIMIT, Pair, Shop, Shop.total, total.helper (helper), café, Till, Till.cash"),
    "a.js": (
        JAVASCRIPT,
        "limit, Page, load, load.inner, rows, Shop, Shop.total, Shop.onClick, close, "
        "opens (case), closes (case), takes %s (case)",
    ),
    "a.ts": (TYPESCRIPT, "Options, Id, Colour, Shop, Shop.total, ambient"),
    "a.go": (GO, "Low, High, limit, grouped, Shop, Id, Total, Map"),
    "a.rs": (
        RUST,
        "limit, COUNT, Shop, Colour, Open, Open.open, Shop.open, open.helper (helper), twice, on_unix, "
        "panics (test), fixture, waits (test), holds (test), unmarked",
    ),
    "a.java": (
        JAVA,
        "Pair, Open, Open.open, Colour, ShopTest, ShopTest.ShopTest, ShopTest.build, ShopTest.opensAtNine (test), "
        "ShopTest.takes (test), ShopTest.reset, ShopTest.WhenClosed, WhenClosed.refuses (test)",
    ),
    "a.rb": (
        RUBY,
        "Store, Store.Shop, Shop.LIMIT, Shop.open?, Shop.build, "
        "refuses (case), waits (case), is_expected.to be_valid (case)",
    ),
    "a.c": (C, "LIMIT, TWICE, shop, pair, callback, foo, name, names"),
    "a.cpp": (
        CPP,
        "Id, Shop, Shop.Shop, Shop.first, Till.total, Shop.last, Till.open, ShopTest.Opens (test), it closes (case)",
    ),
    "a.sh": (SHELL, "LIMIT, build, clean"),
}


@pytest.mark.parametrize("path", FORMS)
def test_common_forms(path):
    source, expected = FORMS[path]
    assert described(path, source) == expected


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("a.kt", "data class Shop(val a: Int) {\n    override fun total(): Int = 0\n}\n", "Shop, Shop.total"),
        ("a.scala", "trait Shop {\n  def total(): Int\n}\n", "Shop, Shop.total"),
        ("a.cs", "public class Shop\n{\n    public static int Total(int a)\n}\n", "Shop, Shop.Total"),
        ("a.swift", "struct Shop {\n    func total() {}\n}\n", "Shop, Shop.total"),
        ("a.php", "<?php\nclass Shop {\n    public function total() {}\n}\n", "Shop, Shop.total"),
        ("a.vue", "<script setup>\nconst count = ref(0)\nfunction add() {}\n</script>\n", "count, add"),
        ("a.svelte", "<script>\n  export function add() {}\n</script>\n", "add"),
        ("a.dart", "void main() {\n  test('adds', () {});\n}\n", "adds (case)"),
        ("a.m", "static int foo() {}\n", ""),
    ],
)
def test_a_file_with_no_grammar_is_read_by_the_shape_of_its_lines(path, source, expected):
    assert grammar_of(path) is None
    assert described(path, source) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_a_long_text_may_be_in_any_encoding(encoding):
    source = f"const menu = '{'café ' * 3000}'\nfunction after() {{}}\n".encode(encoding)
    assert [symbol.name for symbol in symbols(grammar_of("a.js"), source)] == ["menu", "after"]


def test_a_symbols_line_is_that_of_its_name():
    source = b"class A {\r\n  @Test\r\n  void\r\n  adds() {}\r\n}\r\n"
    assert [symbol.line for symbol in symbols(grammar_of("a.java"), source)] == [1, 4]


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "def before(): ...\nx = ([{\ndef broken(a,:\nclass After:\n    pass\n"),
        ("a.ts", "function before() {}\n<<<<<<< ours\nfoo(`${ (\nclass After {\n"),
    ],
)
def test_a_file_that_does_not_parse_keeps_its_definitions(path, source):
    assert {"before", "After"} <= {symbol.name for symbol in symbols(grammar_of(path), source.encode())}


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_SECONDS"])
def test_a_file_past_a_limit_is_still_read(monkeypatch, limit):
    monkeypatch.setattr(parsing, "MOST_BYTES_AT_ONCE", 0)
    monkeypatch.setattr(parsing, limit, 0)
    assert described("a.py", '"""\ndef quoted(): ...\n"""\ndef real(): ...\n') == "quoted, real"


@pytest.mark.parametrize("path", FORMS)
@pytest.mark.parametrize("piece", ["(\n", "a {\n", "f(a,\n", "a <\n", "# a\n"])
def test_a_file_that_ends_in_deep_nesting_still_has_definitions(path, piece):
    source = FORMS[path][0].encode()
    whole = {symbol.name for symbol in symbols(grammar_of(path), source)}
    damaged = {symbol.name for symbol in symbols(grammar_of(path), source + piece.encode() * 3000)}
    assert whole & damaged


@settings(max_examples=100)
@given(st.sampled_from(list(FORMS)), st.integers(0, 600), st.integers(0, 30), st.binary(max_size=5))
def test_any_damage_leaves_symbols_in_order_and_in_the_file(path, start, length, noise):
    source = FORMS[path][0].encode()
    source = source[:start] + noise + source[start + length :]
    lines = [symbol.line for symbol in symbols(grammar_of(path), source)]
    assert lines == sorted(lines)
    assert set(lines) <= set(range(1, source.count(b"\n") + 2))


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_every_grammar_loads_and_serves_its_own_languages_files(language):
    for grammar in language.grammars:
        assert parsing.parse(grammar, b"\n").matches == []
        for extension in grammar.extensions.split():
            assert grammar_of(f"a.{extension}") == grammar
