import pytest

from gitforge.errors import ForgeError
from gitforge.model import html_blocks, outline
from gitforge.model.outline import Outline, Part, Passage


@pytest.mark.parametrize(
    ("heading", "part"),
    [
        ("Non-goals", Part.EXCLUSIONS),
        ("Acceptance criteria", Part.EXPECTED),
        ("Steps to reproduce", Part.BACKGROUND),
        ("Do not expect", Part.EXCLUSIONS),
        ("Goal", None),
    ],
)
def test_what_a_heading_announces(heading, part):
    assert outline.part_under(heading) is part


@pytest.mark.parametrize(
    ("page", "blocks"),
    [
        ("<li><p>Limit\n<code>login</code></p><li>Two", [("li", "Limit `login`"), ("li", "Two")]),
        ("<pre>\n<code>a\n  b</code></pre>after", [("pre", "a\n  b"), ("p", "after")]),
        ("<style>p {}</style><script>x()</script><p> </p>", []),
        ("<tr><td>a<td>b", [("tr", "a b")]),
    ],
)
def test_a_page_as_blocks(page, blocks):
    assert html_blocks.flatten(page) == blocks


@pytest.mark.parametrize(
    ("page", "extracted"),
    [
        ("<title>Tab</title><h1>Limits</h1>", Outline("Limits", ("Limits",))),
        ("<p>Limit logins", Outline("Limit logins", ("Limit logins",))),
        ("<title>Tab</title><p>Why<li>Do", Outline("Tab", ("Do",), background=(Passage("Why"),))),
        ("<li>Do<h3>Done when</h3><p>Seen", Outline("Do", ("Do",), expected=("Seen",))),
    ],
)
def test_a_page_of_the_users_own(page, extracted):
    assert outline.extract(page) == extracted


@pytest.mark.parametrize(
    ("page", "message"),
    [("<h2>Notes</h2><p>Slow", "asks for nothing"), ("<li>a" * (outline.MAX_DEMANDS + 1), "more than 500 things")],
)
def test_a_page_that_asks_too_little_or_too_much(page, message):
    with pytest.raises(ForgeError, match=message):
        outline.extract(page)
