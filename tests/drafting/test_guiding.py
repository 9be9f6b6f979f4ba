"""`git forge next` keeps the order, and checks each answer."""

import re
import textwrap

import pytest
from support import PROMPT

from gitforge import markdown
from gitforge.files import data_text
from gitforge.steps import DEFAULT_STEPS


def test_an_agent_is_led_through_all_seven(repo):
    repo.forge(PROMPT, "--name", "login")
    grill = repo.json("next")
    assert "src/shop/auth.py" in " ".join(grill["facts"])
    assert "the step that is due is grill" in repo.forge("next", "login", "--done", "prd", code=2)
    assert "needs an id" in repo.forge("next", "login", "--done", "grill", "-F", "-", stdin=grill["draft"].replace("- D1", "-"), code=2)  # fmt: skip

    decided = grill["draft"] + "\n## Decisions\n\n- Q7 Does a success reset the count?\n  - answer: yes\n"
    task = repo.json("next", "login", "--done", "grill", "-F", "-", stdin=decided)
    for step in DEFAULT_STEPS[1:]:
        assert task["next"] == f"git forge next login --done {step.name} -F -"
        task = repo.json("next", "login", "--done", step.name)
    assert task["next"] == "git forge run login && git forge start login"
    assert "Does a success reset the count?" in repo.show("login", "GOAL.md")


def test_an_open_question_blocks_the_seal_even_if_the_review_is_edited(repo):
    repo.forge(PROMPT, "--name", "login")
    asking = repo.show("login", "grill.md") + "\n## Open questions\n\n- Q7 For how long?\n"
    repo.forge("next", "login", "--done", "grill", "-F", "-", stdin=asking)
    repo.forge("edit", "login", "review.md", "-F", "-", stdin="# Review: pass\n")
    assert "Q7 is open" in repo.forge("run", "login", "--yes", code=1)


@pytest.mark.parametrize("step", DEFAULT_STEPS, ids=lambda step: step.name)
def test_the_syntax_in_each_guide_is_sound(step):
    examples = "".join(re.findall(r"(?m)^    (?:##|-|  -) .*\n", data_text(f"guides/{step.name}.md")))
    document = markdown.read(textwrap.dedent(examples))
    assert {section.title for section in document.sections} <= set(step.shape)
    assert list(markdown.shape_problems(document, step.shape)) == []
