import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitforge.errors import ForgeError
from gitforge.model import scope_names


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("为登录接口增加限流", "wei-deng-lu-jie-kou-zeng-jia-xian-liu"),
        ("Adicionar paginação à exportação", "adicionar-paginacao-exportacao"),
        ("Исправить вход", "ispravit-vkhod"),
        ("Fix the typo in the README", "fix-typo-readme"),
        ("x" * 300, "x" * 40),
    ],
)
def test_names(title, name):
    assert scope_names.suggest(title) == name


def test_a_prompt_with_no_letters_still_has_a_name():
    assert scope_names.check(scope_names.suggest("???")).startswith("scope-")


@given(st.text(max_size=80))
def test_a_suggested_name_is_valid_even_with_its_suffix(title):
    name = scope_names.distinct(scope_names.suggest(title), title)
    assert scope_names.check(name) == name


@pytest.mark.parametrize("name", ["", "-a", "A", "a/b", "a" * 65, "run-0123456789abcdef"])
def test_what_cannot_name_a_scope(name):
    with pytest.raises(ForgeError, match="cannot name a scope"):
        scope_names.check(name)
