import contextlib

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gitforge import markdown
from gitforge.drafting import outlining
from gitforge.errors import ForgeError
from gitforge.markdown import Section, item
from gitforge.model import outline
from gitforge.model.outline import Outline, Passage
from gitforge.text import one_line

PIECES = [
    "# ",
    "## A",
    "- ",
    "  - ",
    "R1 ",
    "paths: ",
    "`",
    "```",
    "\n",
    "\n\n",
    "> ",
    "[ ] ",
    "<!--",
    "-->",
    "<pre>",
    "é",
    "**",
    "1. ",
    "a b",
    ": ",
    ". ",
    "&amp;",
    "Don't touch ",
    "Add x",
    "\t",
    "\\",
]
noise = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=14).map("".join)
lines = noise.map(one_line).filter(bool)
blocks = noise.map(lambda text: "\n".join(map(one_line, text.split("\n"))).strip()).filter(bool)


@given(lines, st.lists(st.tuples(lines, lines), min_size=1, max_size=3), blocks)
def test_what_is_written_reads_back_equal(title, rows, prose):
    items = tuple(item(f"R{n}", text, accept=value) for n, (text, value) in enumerate(rows))
    written = markdown.document(
        title,
        Section("One", items, markdown.fenced(prose)),
        Section("Two", prose=markdown.quoted(prose)),
        Section("Three", items),
    )
    assert markdown.read(markdown.write(written)) == written


@given(st.lists(lines, min_size=1, max_size=3, unique=True))
def test_code_spans_hold_any_text(texts):
    assert markdown.spans(markdown.span_list(texts)) == texts


@given(noise)
@example("```\r# ")
def test_the_readers_take_any_text(text):
    for read in (
        markdown.read,
        outline.extract,
        lambda given: outline.extract(outline.render(outlining.draw(outlining.clean(given)))),
    ):
        with contextlib.suppress(ForgeError):
            assert read(text) is not None


@given(lines, lines, lines, blocks)
def test_an_outline_reads_back_equal(title, demand, exclusion, code):
    drawn = Outline(title, (demand,), (), (exclusion,), (Passage(code, code=True), Passage(demand)))
    assert outline.extract(outline.render(drawn)) == drawn


def test_structure_inside_a_fence_is_text():
    doc = markdown.read("# T\n\n## A\n\n```\n# note\n## B\n- [ ] R9 no\n```\n\n- R1 yes\n")
    assert [(s.title, [i.id for i in s.items]) for s in doc.sections] == [("A", ["R1"])]


def test_items_as_people_type_them():
    doc = markdown.read("## requirements:\n\n* **r1**: one\n  wrapped\n\n    * Accept: seen\n1. [x] R2. two\n")
    assert doc.items("Requirements") == (item("R1", "one wrapped", accept="seen"), item("R2", "two"))


def test_an_open_fence_names_its_line():
    with pytest.raises(ForgeError, match=r"prd\.md:3"):
        markdown.read("## A\n\n```\n- R1 hidden\n", "prd.md")


def test_only_the_first_title_is_taken_and_the_rest_is_prose():
    doc = markdown.read("# One\n\n# Two\n\n## A\n\n- R1 x\n  - a note\n\n### Deep\n")
    assert doc.title == "One"
    assert doc.intro == "# Two"
    assert doc.section("a").prose == "  - a note\n\n### Deep"


@pytest.mark.parametrize(
    ("items", "line", "problem"),
    [
        ("- no id", 2, "needs an id"),
        ("-", 2, "needs an id"),
        ("- R1 a\n- r1 b", 3, "R1 is used twice"),
        ("- R1", 2, "R1 has no text"),
        ("- R1 a\n  - path: `x`", 2, "unknown key 'path'; use paths"),
        ("- R1 a\n  - paths: `x` or y", 2, "must be code spans"),
    ],
)
def test_what_a_step_would_drop_is_a_problem(items, line, problem):
    ((said_line, said),) = markdown.shape_problems(markdown.read(f"## A\n{items}\n"), {"A": {"paths": True}})
    assert said_line == line
    assert problem in said
