import pytest

from gitforge import markdown
from gitforge.steps import research
from gitforge.steps.research import Citation

LEADS = """## Leads
- L1 `a.py:1` first
  - for: D1
  - match: words
- L2 `b.py:1` second for D1
  - for: D1
  - match: words
- L3 `c.py:1` first for D2
  - for: D1, D2
  - match: words
- L4 `d has the word.py:1` named
  - match: named
- L5 `e.py:1` a person's own
"""


def test_principal_leads_go_by_their_keys():
    principal = research.principal(markdown.read(LEADS).items("Leads"))
    assert [lead.id for lead in principal] == ["L1", "L3", "L4", "L5"]


@pytest.mark.parametrize(
    ("prompt", "matches"),
    [
        ("Round `invoice_total`", ["definition"]),
        ("Rename `invoice_total`", ["use"]),
        ("Fix the typo in the README", ["named"]),
        ("Wrong status after failed attempts", ["words", "words"]),
    ],
)
def test_each_lead_says_how_it_was_found(drafter, prompt, matches):
    leads = markdown.read(drafter.new(prompt)["research.md"]).items("Leads")
    assert [lead.value("match") for lead in leads][: len(matches)] == matches


def test_an_unknown_match_is_refused(drafter):
    document = markdown.read("## Leads\n- L1 `new.py` new\n  - match: hunch\n")
    (problem,) = research.STEP.problems(document, drafter.context({}))
    assert problem.startswith("research.md:2: L1's match must be one of named, ")


@pytest.mark.parametrize(
    ("text", "citation"),
    [
        ("`a.py:12-20` and `b.py:3`", Citation("a.py", 12)),
        ("`c:d.py`", Citation("c:d.py")),
        ("`src/**` all", Citation("src/**")),
        ("nothing", Citation("")),
    ],
)
def test_what_an_item_cites(text, citation):
    assert research.cited(markdown.item("L1", text)) == citation


def test_a_pattern_that_a_wider_one_holds_is_dropped():
    patterns = ["src/a.py", "src/b/*.py", "src/**", "srcs/c.py", "src/**"]
    assert research.without_needless(patterns) == ["src/**", "srcs/c.py"]
