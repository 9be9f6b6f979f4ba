import pytest
from support import REPORT

from gitforge.drafting import outlining
from gitforge.model.outline import Passage


@pytest.mark.parametrize(
    ("text", "demands", "exclusions"),
    [
        ("Login is slow. Add a cache, but don't touch billing.", ["Add a cache"], ["Don't touch billing"]),
        ("It shows [[a]]. It should show [a].", ["It shows [[a]]. It should show [a]"], []),
        (
            "Fix the key order\n\nThe docs say that keys should be newest first.\n\nAdd a warning too.",
            ["Fix the key order", "Add a warning too"],
            [],
        ),
        ("Don't crash on an empty file", ["Don't crash on an empty file"], []),
        ("The flags don't change after a reload", ["The flags don't change after a reload"], []),
        (
            "Add a --json flag, document it in the README and remove the old flag",
            ["Add a --json flag", "Document it in the README", "Remove the old flag"],
            [],
        ),
        ("Speed up export without touching `src/db.py`", ["Speed up export"], ["Without touching `src/db.py`"]),
        ("Fix e.g. the `a. b` case. Leave the parser alone.", ["Fix e.g. the `a. b` case"], ["Leave the parser alone"]),
        (
            "Improve the export command:\n\n- CSV output\n- a progress bar\n- Do not modify the schema",
            ["CSV output", "a progress bar"],
            ["Do not modify the schema"],
        ),
        ("为登录接口增加限流。不要修改 billing", ["为登录接口增加限流"], ["不要修改 billing"]),
        ("Add paging. The schema must not be changed.", ["Add paging"], ["The schema must not be changed"]),
    ],
)
def test_demands_and_exclusions(text, demands, exclusions):
    drawn = outlining.draw(text)
    assert list(drawn.demands) == demands
    assert list(drawn.exclusions) == exclusions


def test_a_pasted_report_is_one_demand():
    drawn = outlining.draw(REPORT)
    assert drawn.demands == ("Blueprint names with a dot break `url_for`",)
    assert drawn.expected == ("A `ValueError` is raised",)
    assert [p.text for p in drawn.background if p.code] == ['# note\n- [ ] Blueprint("a.b")']


def test_a_forms_labels_and_boxes_are_not_the_demand():
    form = "### Prerequisites\n\n- [X] I have searched\n\n### Fastify version\n\n5.0.0\n\n### Description\n\nEvery second request fails.\n\n### Expected Behavior\n\nAll pass."
    drawn = outlining.draw(form)
    assert drawn.title == "Every second request fails"
    assert drawn.demands == ("Every second request fails",)
    assert drawn.expected == ("All pass",)


def test_a_wish_after_the_opening_says_when_it_is_done():
    drawn = outlining.draw("Fix the export\n\nIt is slow today. It should take a second.")
    assert drawn.demands == ("Fix the export",)
    assert drawn.expected == ("It is slow today. It should take a second",)


def test_the_orders_in_a_reports_body_are_background():
    drawn = outlining.draw("Export crashes on start\n\nDelete the cache first.\n\n```\nboom\n```")
    assert drawn.demands == ("Export crashes on start",)
    assert drawn.background == (Passage("Delete the cache first."), Passage("boom", code=True))


def test_a_heading_over_several_demands_is_only_the_title():
    drawn = outlining.draw("# Improve the export\n\n- CSV output\n- a progress bar")
    assert drawn.title == "Improve the export"
    assert drawn.demands == ("CSV output", "a progress bar")


def test_a_traceback_alone_asks_for_its_last_line():
    drawn = outlining.draw("Traceback (most recent call last):\n  ...\nKeyError: 'id'")
    assert drawn.demands == ("KeyError: 'id'",)
