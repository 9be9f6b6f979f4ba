import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from gitforge.errors import ForgeError
from gitforge.model import policy

TEXT = 'suite = "make test"\nchecks = []\n\ndeny = [".github/**"]\n'


@pytest.mark.parametrize(
    "data",
    [TEXT.encode(), TEXT.encode("utf-8-sig"), TEXT.replace("\n", "\r\n").encode(), TEXT.replace(" ", "\xa0").encode()],
)
def test_a_policy_as_people_save_it(data):
    assert policy.parse(data) == policy.Policy(suite="make test", checks=(), deny=(".github/**",))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('Suite = "make"', "Did you mean 'suite'"),
        ("[policy]", "Its keys are"),
        ('setup = "make"', r'setup = \["…"\]'),
        ('suite = ["make"]', 'suite = "…"'),
        ('suite = "pytest || true"', "cannot fail"),
        ('suite = "pytest {changed_tests}"', "no placeholder"),
        ('lend = ["../secrets"]', "lend: "),
        ('lend = ["/etc/passwd"]', "lend: "),
        ("suite = ", "syntax"),
    ],
)
def test_a_bad_policy_names_the_cause(text, said):
    with pytest.raises(ForgeError, match=said):
        policy.parse(text.encode())


values = st.one_of(st.text(max_size=9), st.integers(0, 9), st.lists(st.text(max_size=9) | st.booleans(), max_size=2))


@given(st.dictionaries(st.sampled_from(policy.Policy._fields), values, max_size=3))
def test_any_table_is_read_whole_or_refused(table):
    try:
        parsed = policy.parse(tomli_w.dumps(table).encode())
    except ForgeError as error:
        assert error.hint
    else:
        assert {key: getattr(parsed, key) for key in table} == {
            key: tuple(value) if isinstance(value, list) else value for key, value in table.items()
        }
