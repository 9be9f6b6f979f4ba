import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitforge import text
from gitforge.errors import ForgeError, Refusal
from gitforge.lifecycle import Check, Stage


def test_decoding_drops_the_bom_and_evens_line_ends():
    assert text.decode(b"\xef\xbb\xbfa\r\nb\rc", "f") == "a\nb\nc"


@pytest.mark.parametrize(
    ("data", "message"), [(b"a\n\xff", "f:2: this is not UTF-8"), (b"a\0", "NUL bytes"), (b"a" * 8, "too large")]
)
def test_what_is_not_text(data, message):
    with pytest.raises(ForgeError, match=message):
        text.decode(data, "f", limit=8)


@pytest.mark.parametrize("sequence", ["\x1b[1;31m", "\x1b]0;title\x07", "\x1b]8;;link\x1b\\", "\x1b(B"])
def test_a_terminals_sequences_are_not_seen(sequence):
    assert text.as_seen(f"a{sequence}\xa0b") == "a b"


@pytest.mark.parametrize(
    ("given_text", "shown"),
    [
        ("a\n ::error x", "a\n \\::error x"),
        ("a::b", "a::b"),
        ("##[error]", "##\\[error]"),
        ("\x1b\u202e", "\\x1b\\u202e"),
    ],
)
def test_no_command_reaches_a_terminal_or_a_ci_system(given_text, shown):
    assert text.harmless(given_text) == shown


@given(st.text(), st.integers(2, 30))
def test_one_line_fits_its_width(given_text, width):
    line = text.one_line(given_text, width)
    assert len(line) <= width
    assert len(line.splitlines()) <= 1


def test_a_long_line_is_cut_between_words():
    assert text.one_line("one,\n two three", 9) == "one…"


def test_counting_and_listing():
    assert text.count(1, "file") == "1 file"
    assert text.count(0, "file") == "0 files"
    assert text.some("abc", most=2) == "a, b and 1 more"


def test_named_tuples_become_objects_at_any_depth():
    data = text.as_data({"stage": Stage("s", (Check("m", "eq", 1),))})
    assert data == {"stage": {"name": "s", "checks": [{"metric": "m", "op": "eq", "value": 1}]}}


@pytest.mark.parametrize(
    ("error", "code"), [(Refusal("no"), 1), (ForgeError("bad"), 2), (OSError(), 2), (KeyboardInterrupt(), 130)]
)
def test_exit_codes(error, code):
    _, exit_code = text.explain(error)
    assert exit_code == code
