import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitforge.survey import words


@pytest.mark.parametrize(
    ("word", "terms"),
    [
        ("readFiles", ("readfiles", "read", "file")),
        ("HTTPServer", ("httpserver", "http", "server")),
        ("429", ("429",)),
        ("42", ()),
        ("4290", ()),
        ("the", ()),
        ("x" * 81, ()),
        ("登录接口", ("登录", "录接", "接口")),
    ],
)
def test_a_word_is_split_into_terms(word, terms):
    assert words.split(word.encode()) == terms


def test_terms_are_counted_over_their_spellings():
    assert words.terms("Failed logins: the login fails") == {"fail": 2, "login": 2}


def test_a_term_leads_back_to_what_was_typed():
    assert words.spellings("retry_queries")["queri"] == "queries"


@given(st.lists(st.text("bcdfg", min_size=2, max_size=5), min_size=2, max_size=4))
def test_snake_case_and_camel_case_give_the_same_terms(parts):
    snake = "_".join(parts)
    camel = "".join(part.title() for part in parts)
    assert words.exact(snake) == words.exact(camel)
    assert words.split(snake.encode()) == words.split(camel.encode())
