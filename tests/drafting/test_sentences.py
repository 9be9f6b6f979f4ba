import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitforge.drafting import sentences


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("One. Two? Three", ["One.", "Two?", "Three"]),
        ("Use e.g. a cache", ["Use e.g. a cache"]),
        ('It says "No. Never" and `a. b`', ['It says "No. Never" and `a. b`']),
        ("一。二", ["一。", "二"]),
    ],
)
def test_where_sentences_end(text, pieces):
    assert sentences.split(text) == pieces


@given(st.text('ab .!`"。', max_size=30))
def test_splitting_loses_only_spaces(text):
    assert "".join(sentences.split(text)).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize("sentence", ["Please, also add a flag", "The page should load", "We want paging"])
def test_what_asks(sentence):
    assert sentences.asks(sentence)


@pytest.mark.parametrize("sentence", ["Export fails on start", 'It prints "you should log in"', "Adding is slow"])
def test_what_does_not_ask(sentence):
    assert not sentences.asks(sentence)


@pytest.mark.parametrize(
    ("sentence", "exclusion", "rest"),
    [
        ("Fix login (do not edit the schema)", "Do not edit the schema", "Fix login"),
        ("Stay out of billing and add a login test", "Stay out of billing", "add a login test"),
        ("Billing is off-limits.", "Billing is off-limits", ""),
        ("The flags don't change", None, "The flags don't change"),
        ('Print "x, do not touch"', None, 'Print "x, do not touch"'),
        ("não altere billing", "Não altere billing", ""),
        ("no toques billing", "No toques billing", ""),
        ("ne touchez pas billing", "Ne touchez pas billing", ""),
        ("не трогайте billing", "Не трогайте billing", ""),
    ],
)
def test_an_exclusion_comes_apart_from_its_sentence(sentence, exclusion, rest):
    separated = sentences.separate_exclusion(sentence)
    assert separated.exclusion == exclusion
    assert separated.rest == rest


@pytest.mark.parametrize(
    ("sentence", "is_proof"),
    [("It's done when the page loads", True), ("`pytest tests` passes.", True), ("The time passes", False)],
)
def test_what_states_a_proof(sentence, is_proof):
    assert sentences.states_proof(sentence) is is_proof
