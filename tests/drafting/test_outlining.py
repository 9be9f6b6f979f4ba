import pytest
from support import REPORT

from gitforge.drafting import outlining
from gitforge.errors import ForgeError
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


SYMPTOM = "The cart forgets its items"
VERSION = "\n\n### Version\n\n2.1\n\n### Logs\n\n_No response_"


@pytest.mark.parametrize(
    "form",
    [
        f"### First things\n\n- [x] I looked around\n- [x] Fixing this helps all\n\n### Description\n\n{SYMPTOM}",
        f"### Rules\n\n- [x] Do not edit the form\n- [ ] Send a patch\n\n### Description\n\n{SYMPTOM}{VERSION}",
        f"### Description\n\nHello @ann and @bob\n\nThanks for the shop! {SYMPTOM}.{VERSION}",
        f"### Description\n\n[![Open it](https://example.com/a.svg)](https://example.com)\n\n{SYMPTOM}{VERSION}",
        f"### Description\n\n[my log of the run](https://example.com/a.log)\n\n{SYMPTOM}{VERSION}",
        f"### Description\n\n<details><summary>A film of it</summary>\n\n{SYMPTOM}\n\n</details>{VERSION}",
        f"### Description\n\n| System | Version |\n|---|---|\n| Linux | 6 |\n\n{SYMPTOM}{VERSION}",
        f"### Is it a problem?\n\n_No response_\n\n### Summary\n\n{SYMPTOM}\n\n### Expected\n\nN/A",
        f"# [Bug]: {SYMPTOM}\n\n### What happened?\n\nIt is empty.\n\n### Checks\n\n- [x] Read the manual",
        f"# [Bug]\n\n### Description\n\n{SYMPTOM}{VERSION}",
    ],
)
def test_only_what_the_author_of_a_form_says_is_read(form):
    drawn = outlining.draw(form)
    assert drawn.title == SYMPTOM
    assert drawn.demands == (SYMPTOM,)
    assert drawn.expected == ()
    assert drawn.exclusions == ()


def test_a_translated_form():
    drawn = outlining.draw("### 运行环境\n\nLinux\n\n### 问题描述\n\n购物车会丢失商品")
    assert drawn.demands == ("购物车会丢失商品",)


def test_the_ticked_tasks_of_a_form_are_still_demands():
    drawn = outlining.draw(f"### Tasks\n\n- [x] Store the cart\n- [ ] Load the cart{VERSION}")
    assert drawn.demands == ("Store the cart", "Load the cart")


def test_a_plan_with_questions_for_headings_is_no_form():
    drawn = outlining.draw("# Keep the cart\n\n## What?\n\n- Store it\n- Load it\n\n## When?\n\nSoon.")
    assert drawn.demands == ("Store it", "Load it")


def test_a_form_with_only_a_screenshot_is_refused():
    with pytest.raises(ForgeError, match="does not say"):
        outlining.draw("### Version\n\n2.1\n\n### Steps to reproduce\n\n![shot](https://example.com/a.png)")


def test_a_form_with_only_a_log_asks_for_its_last_line():
    drawn = outlining.draw(f"### What happened?\n\n```\nKeyError: 'id'\n```{VERSION}")
    assert drawn.demands == ("KeyError: 'id'",)


def test_a_forms_title_has_no_address():
    drawn = outlining.draw(f"### Description\n\nThe cart at https://example.com/cart is empty{VERSION}")
    assert drawn.title == "The cart at is empty"
