"""The docs' examples run, and what is generated is current."""

import json
import re
import sys

import pytest
from support import ROOT

from gitforge.cli import reference
from gitforge.lifecycle import METRICS
from gitforge.model import seal

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


def examples(name, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page(name))


def test_the_reference_and_the_manual_are_current():
    assert page("commands.md") == reference.markdown(), "run scripts/reference"
    assert (ROOT / "gitforge/data/git-forge.1").read_text() == reference.manual(), "run scripts/reference"


def test_every_metric_and_setting_is_documented():
    assert all(f"| `{name}` | {meaning} |" in page("gates.md") for name, meaning in METRICS.items())
    source = "".join(path.read_text() for path in (ROOT / "gitforge").rglob("*.py"))
    used = set(re.findall(r'(?:setting|number|get)\("(forge\.\w+)"', source))
    assert len(used) > 5 and all(f"`{key.lower()}`" in page("settings.md").lower() for key in used)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]+)#?([^)]*)\)", re.sub(r"(?s)```.*?```", "", path.read_text())
    ):
        headings = re.findall(r"(?m)^#+ (.*)", (path.parent / target).read_text())
        assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_test_vector():
    (vector,) = examples("format.md", "json")
    assert f"`{seal.run_id(json.loads(vector))}`" in page("format.md")
    assert seal.canonical(json.loads(vector)).decode() == vector.strip()


def test_the_recipe_confirms_a_seal_and_no_other(repo):
    run, recipe = repo.seal(goal="# Límite\n"), ["sh", "-ec", *examples("format.md", "sh"), "-", "forge/login"]
    assert repo.run(recipe) == f"confirmed {run}\n"
    repo.on_scope("echo '# note' >>$(ls runs/*/contract.toml)")
    repo.run(recipe, code=1)


def test_the_example_trio_seals(repo):
    contract, plan = examples("scopes.md", "toml")
    repo.write({"GOAL.md": "Limit logins", "contract.toml": contract, "plan.toml": plan})
    repo.forge("run", "--goal", "GOAL.md", "--plan", "plan.toml", "--yes")


def test_the_library_examples(repo):
    step, stages = (repo.run([sys.executable, "-c", code]) for code in examples("library.md", "python"))
    assert "- K1 R1 touches `src/shop/auth.py`" in step and stages == "coverage is 80; tested needs gte 90\n"


def test_scopes_of_format_1_open_whole(empty):
    empty.sh(f"git fast-import --quiet <{ROOT}/tests/fixtures/format-1.stream && git switch -qf work/login")
    stages = {row["scope"]: row["stage"] for row in empty.json("list")["scopes"]}
    assert stages == {"fix-typo-readme": "drafted", "login": "published"}
    assert empty.json("verify")["scopes"][0]["runs"] == ["run-62de0f1de9df5f72", "run-7f4cee30c899188d"]
    (amendment,) = empty.json("check", "--strict")["amendments"]["login"]
    assert amendment["changes"][0] == "widened: allows src/shop/límite.py"
    page = empty.forge("report", "-o", "-")
    assert all(text in page for text in ("test_sixth", "signed off", "approved by Tester", "no other open scope"))
    assert empty.json("continue", "login")["due"] == []
    assert empty.json("continue", "fix")["allow"] == ["README.md"]
