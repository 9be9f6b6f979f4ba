from pathlib import Path

import pytest
import team
from support import PYTEST, UNIT, Repo
from team import feature

TAX = "tests/test_tax.py"
TEST = feature("tax")[TAX]


@pytest.fixture
def taxed(repo, origin):
    team.land(repo, origin, "tax")
    repo.forge("close", "--merged")
    return repo


def states(repo, code=0):
    return {
        each["scope"]: (each["state"], each["tests"])
        for each in repo.json("spec", "--check", code=code)["requirements"]
    }


def test_it_lists_what_is_merged_closed_or_not_and_nothing_else(taxed, origin):
    team.land(taxed, origin, "fee", way="rebase")
    team.publish(taxed, "tip")
    assert states(taxed) == {"tax": ("holds", [f"{TAX}::test_tax"]), "fee": ("holds", ["tests/test_fee.py::test_fee"])}
    inside = Repo(taxed.path / "src/shop")
    assert [each["scope"] for each in inside.json("spec", "fee.py")["requirements"]] == ["fee"]
    assert "- **R1** It has \\<tax\\>" in taxed.forge("spec", "--markdown", "--html", "../spec.html")
    assert "It has &lt;tax&gt;" in (taxed.path.parent / "spec.html").read_text()


IN_A_CLASS = "from shop.tax import tax\n\n\nclass TestTax:\n    def test_tax(self):\n        assert tax(1) == 2\n"
FATES = {
    "broken": ([feature("tax", 2) | {TAX: TEST}], "broken", f"{TAX}::test_tax"),
    "its module is gone": ([{"src/shop/tax.py": None}], "broken", f"{TAX}::test_tax"),
    "deleted": ([{TAX: None}], "orphaned", f"{TAX}::test_tax"),
    "skipped": ([{TAX: "import pytest\n" + TEST.replace("def", "@pytest.mark.skip\ndef")}], "orphaned", f"{TAX}::test_tax"),
    "replaced by another": ([{TAX: TEST.replace("test_tax", "test_zero").replace("(1) == 2", "(0) == 1")}], "orphaned", f"{TAX}::test_tax"),
    "edited": ([{TAX: TEST + "    assert tax(2) == 3\n"}], "holds", f"{TAX}::test_tax"),
    "renamed": ([{TAX: TEST.replace("test_tax", "test_adds")}], "holds", f"{TAX}::test_adds"),
    "moved into a class elsewhere": ([{TAX: None, "tests/test_all.py": IN_A_CLASS}], "holds", "tests/test_all.py::test_tax"),
    "edited, moved and then renamed": (
        [
            {TAX: TEST.replace("(1) == 2", "(5) == 6")},
            {TAX: None, "tests/money/test_rates.py": TEST.replace("(1) == 2", "(5) == 6")},
            {"tests/money/test_rates.py": TEST.replace("(1) == 2", "(5) == 6").replace("test_tax", "test_rate")},
        ],
        "holds",
        "tests/money/test_rates.py::test_rate",
    ),
}  # fmt: skip


@pytest.mark.parametrize("fate", FATES)
def test_what_becomes_of_a_requirement(taxed, fate):
    (*commits, uncommitted), state, test = FATES[fate]
    for files in commits:
        taxed.commit("Later", files)
    taxed.write(uncommitted)
    assert states(taxed, code=int(state != "holds")) == {"tax": (state, [test])}


def test_a_namesake_in_another_class_does_not_stand_in(repo, origin):
    other = "\n\nclass TestOther:\n    def test_tax(self):\n        assert 1\n"
    team.land(repo, origin, "tax", feature("tax") | {TAX: IN_A_CLASS + other})
    repo.commit("Drop it", {TAX: other})
    assert states(repo, code=1)["tax"][0] == "orphaned"


def test_a_checkout_from_before_the_merge_is_not_blamed(taxed):
    taxed.git("switch", "-qc", "old", "main~")
    assert states(taxed)["tax"][0] == "unchecked"


def test_a_plans_own_command_runs_only_once_it_is_approved(repo, origin):
    ran = Path.home() / "ran"
    team.land(repo, origin, "tax", units=[UNIT | {"proof": [f"touch {ran}; grep -q 429 src/shop/auth.py"]}], files={"src/shop/auth.py": "def login(failures):\n    return 429 if failures > 5 else 200\n"})  # fmt: skip
    ran.unlink()
    mate = origin.clone("mate")
    assert states(mate)["tax"][0] == "unchecked"
    assert not ran.exists()
    assert mate.json("spec", "--check", "--yes")["requirements"][0]["state"] == "holds"


def test_a_finding_names_the_requirement_and_its_sign_off_supersedes_it(taxed, origin):
    taxed.write({"src/shop/tax.py": feature("tax", 2)["src/shop/tax.py"]})
    assert "it showed R1 of tax (It has <tax>)" in taxed.json("audit", code=1)["findings"][0]["text"]
    taxed.git("checkout", ".")
    team.seal(taxed, "more")
    taxed.start("more")
    taxed.commit("Raise it", feature("tax", 2))
    (finding,) = taxed.json("validate", code=1)["findings"]
    assert finding["supersedes"] == ["tax:R1"]
    taxed.sh(f"git forge publish --yes --sign-off {finding['id']} && git switch -q main")
    assert list(states(taxed)) == ["tax"]
    team.merge(origin, "work/more", "squash")
    taxed.git("pull", "-q")
    for _ in ("open", "closed"):
        assert list(states(taxed)) == ["more"]
        assert taxed.json("spec")["superseded"][0]["superseded_by"] == "more"
        assert taxed.json("why", "src/shop/tax.py:1")["requirements"][0]["superseded_by"] == "more"
        taxed.forge("close", "--merged")


def test_a_renaming_that_stops_old_tests_from_loading_supersedes_nothing(taxed):
    renamed = {path: text.replace("import tax", "import levy").replace(" tax(", " levy(") for path, text in feature("tax").items()}  # fmt: skip
    taxed.write(renamed)
    (finding,) = taxed.json("audit", "--same", code=1)["findings"]
    assert (finding["earlier"], finding["supersedes"]) == (["tax:R1"], [])


@pytest.mark.parametrize("way", team.WAYS)
def test_why_goes_from_a_line_to_its_own_requirement(repo, origin, way):
    files = feature("tax") | feature("fee")
    units = [PYTEST | {"id": f"U{n}", "covers": [f"R{n}"], "proof": [f"pytest tests/test_{name}.py"]} for n, name in ((1, "tax"), (2, "fee"))]  # fmt: skip
    team.land(repo, origin, "money", files, way, units=units)
    repo.write({"src/shop/fee.py": "# Fees\n\n" + files["src/shop/fee.py"]})
    for _ in ("open", "closed"):
        answer = repo.json("why", "src/shop/fee.py:4")
        assert (answer["scope"], answer["pinned_by"]) == ("money", "tests/test_fee.py::test_fee")
        assert [each["id"] for each in answer["requirements"]] == ["R2"]
        assert [each["id"] for each in repo.json("why", f"{TAX}:5")["requirements"]] == ["R1"]
        repo.forge("close", "--merged")


def test_why_looks_past_a_later_edit_and_a_move(taxed):
    taxed.commit("Move", {"src/shop/tax.py": None, "src/shop/levy.py": feature("tax")["src/shop/tax.py"]})
    taxed.commit("Tidy", {"src/shop/levy.py": "def tax(amount):\n    return (amount + 1)\n"})
    answer = taxed.json("why", "src/shop/levy.py:2")
    assert (answer["scope"], answer["changed_since"]) == ("tax", [taxed.git("rev-parse", "HEAD")])


@pytest.mark.parametrize(
    ("place", "code", "said"),
    [("README.md:1", 1, "no scope that is here wrote"), ("README.md", 2, "FILE:LINE"), ("README.md:99", 2, "only 3 lines"), ("gone.py:1", 2, "no such path")],
)  # fmt: skip
def test_why_with_no_answer(repo, place, code, said):
    assert said in repo.forge("why", place, code=code)
