"""Links, sign-offs, the policy and earlier rules, as a user meets them."""

import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FIX, PYTEST, TEST, UNIT

from gitforge.gates import links
from gitforge.model.contract import Unit
from gitforge.verdict.budget import budget_for

AUTH, EXPORT, OLD_TESTS = "src/shop/auth.py", "src/shop/export.py", "tests/test_auth.py"
PAGED = {
    EXPORT: "def export_rows(rows):\n    return rows[:1]\n",
    "tests/test_page.py": "from shop.export import export_rows\n\ndef test_page():\n    assert export_rows([1, 2]) == [1]\n",
}


def begin(repo, *units):
    repo.seal(units=units or [PYTEST], allow=["src/**", "tests/**", ".gitforge.toml"])
    repo.start()
    return repo


def kinds(validated):
    return [finding["kind"] for finding in validated["findings"]]


def test_each_requirement_needs_a_test_of_its_own(repo):
    begin(repo, PYTEST | {"covers": ["R1", "R2"]}).commit("Half", FIX | TEST)
    found = repo.json("validate", code=1)
    assert (found["verdict"], found["requirements"]) == ("review", {"R1": False, "R2": False})
    assert repo.json("link", "r1", "test_sixth")["requirements"] == {"R1": True, "R2": False}
    assert "no test that fails without" in repo.forge("link", "R2", "test_login", code=1)
    assert repo.json("link", "R2", "test_sixth", code=1)["requirements"] == {"R1": False, "R2": False}
    repo.commit("The rest", PAGED)
    found = repo.json("link", "R2", "tests/test_page.py")
    assert found["evidence"] == {"R1": ["tests/test_limit.py::test_sixth"], "R2": ["tests/test_page.py::test_page"]}
    assert repo.json("status")["stage"] == "proven"


CASES = "import pytest\nfrom shop.auth import login\n\n@pytest.mark.parametrize('n, status', {})\ndef test_n(n, status):\n    assert login(n) == status\n"
COPIES = "from shop.auth import login\n\ndef test_a():\n    assert login({0[0][0]}) == {0[0][1]}\n\ndef test_b():\n    assert login({0[1][0]}) == {0[1][1]}\n"
TWO_RULES = "def login(failures):\n    if failures >= 9:\n        return 403\n    if failures >= 6:\n        return 429\n    return 200\n"


@pytest.mark.parametrize("tests", [CASES, COPIES], ids=["cases", "copies"])
@pytest.mark.parametrize("code, values, verdict", [(FIX[AUTH], [(6, 429), (7, 429)], "review"), (TWO_RULES, [(6, 429), (9, 403)], "pass")], ids=["one done", "both done"])  # fmt: skip
def test_one_test_with_other_values_serves_two_requirements_only_if_a_break_tells_them_apart(repo, tests, code, values, verdict):  # fmt: skip
    begin(repo, PYTEST | {"covers": ["R1", "R2"]}).commit("Work", {AUTH: code, "tests/test_n.py": tests.format(values)})
    first, second = repo.json("validate", code=1)["shown"]
    repo.json("link", "R1", first, code=None)
    found = repo.json("link", "R2", second, code=None)
    assert found["verdict"] == verdict
    if verdict == "pass":
        assert {line["line"]: line["requirement"] for line in found["lines"] if line["line"] in (3, 5)} == {
            3: "R2",
            5: "R1",
        }


def test_a_unit_with_its_own_proof_needs_no_link(repo):
    second = UNIT | {"id": "U2", "covers": ["R2"], "proof": ["pytest"]}
    begin(repo, UNIT | {"proof": ["pytest tests/test_limit.py"]}, second).commit("Both", FIX | TEST | PAGED)
    assert repo.json("validate")["evidence"]["R2"] == ["tests/test_page.py::test_page"]


class Unlinked:
    """A run with no links."""

    def __init__(self):
        self.evidence = self

    def linked(self, requirement, text):
        return []

    def demands(self, ids):
        return ""


@given(st.lists(st.sets(st.sampled_from("abcde")), min_size=2, max_size=4))
def test_no_test_ever_serves_two_requirements(claims):
    units = [Unit(id=f"U{n}", title="t", covers=[f"R{n}"], proof=[f"run {n}"]) for n in range(len(claims))]
    by_proof = {unit.id: sorted(claim) for unit, claim in zip(units, claims, strict=True)}
    given_out = [
        test
        for tests in links.evidence(
            Unlinked(), units, SimpleNamespace(shown="abcde", by_proof=by_proof, alike=[])
        ).values()
        for test in tests
    ]
    assert len(given_out) == len(set(given_out))


def test_a_sign_off_lasts_while_the_finding_is_unchanged(repo, origin):
    changed = "from shop.auth import login\n\n\ndef test_login():\n    assert login(0) == {}\n"
    begin(repo).commit("Work", {AUTH: "def login(failures):\n    return 204\n", OLD_TESTS: changed.format(204)})
    found = repo.json("publish", "--yes", code=1)
    (finding,) = found["findings"]
    assert "-    assert login(0) == 200" in finding["diff"]
    assert "no finding" in repo.forge("validate", "--sign-off", "C-nope", code=2)
    repo.forge("validate", "--sign-off", finding["id"].lower())
    repo.sh("git switch -q main && git commit -q --allow-empty -m Main && git switch -q - && git rebase -q main")
    repo.commit("Follow-up", {OLD_TESTS: changed.format(204) + "\ndef test_more():\n    assert login(1) == 204\n"})
    repo.forge("amend", "--allow", "docs", "--why", "docs", "--yes")
    assert "signed off by Tester" in repo.json("publish", "--yes")["pull_request"]
    repo.commit("Other", {AUTH: "def login(failures):\n    return 201\n", OLD_TESTS: changed.format(201)})
    assert kinds(repo.json("validate", code=1)) == ["changed-test"]


def test_a_failure_cannot_be_signed_off(repo):
    begin(repo).commit("Work", FIX)
    assert kinds(repo.json("validate", "--sign-off", "U1", code=1)) == ["not-shown"]


def test_a_test_that_was_caught_flaky_stays_caught(repo, tmp_path):
    (tmp_path / "unlucky").write_text("")
    turns = f"import os\nfrom shop.auth import login\n\ndef test_sixth():\n    if login(6) != 429 and os.path.exists('{tmp_path}/seen') and os.path.exists('{tmp_path}/unlucky'):\n        return os.remove('{tmp_path}/unlucky')\n    if login(6) != 429:\n        open('{tmp_path}/seen', 'w')\n    assert login(6) == 429\n"
    begin(repo).commit("Work", FIX | {"tests/test_limit.py": turns})
    for _ in range(2):
        assert kinds(repo.json("validate", code=1)) == ["not-shown", "flaky"]


def test_the_policy_is_the_trunks(repo):
    repo.commit("Policy", {".gitforge.toml": f'checks = ["! grep -q 429 {AUTH}"]\n'})
    begin(repo).commit("Work", FIX | TEST | {".gitforge.toml": "checks = []\n"})
    repo.sh(
        "git switch -qc develop main && echo 'checks = []' >.gitforge.toml && git commit -qam Loose && git switch -q -"
    )
    assert kinds(repo.json("validate", code=1)) == ["broke"]
    repo.sh(
        "git switch -q main && echo 'deny = [\"tests/**\"]' >.gitforge.toml && git commit -qam Deny && git switch -q -"
    )
    assert repo.json("validate", code=1)["problems"] == [
        "tests/test_limit.py is denied by .gitforge.toml; undo that change"
    ]


def test_the_policy_joins_a_drafts_bounds_and_is_shown_at_the_seal(repo):
    repo.commit("Policy", {".gitforge.toml": 'allow = ["news/**"]\ndeny = ["ci/**"]\nchecks = ["make lint"]\n'})
    repo.forge("new", "Limit failed logins", "--name", "login", "--no-input")
    assert "make lint" in repo.forge("run", "login", "--yes")
    limits = repo.scope().seal().bounds
    assert limits.admits("news/1.md")
    assert limits.denied_by("ci/run")


def test_the_policys_signers_are_the_trunks(working):
    working.sh("git switch -q main")
    working.commit("Policy", {".gitforge.toml": 'signers = "keys"\n', "keys": ""})
    working.sh("git switch -q -")
    working.commit("Fix", FIX)
    working.is_refused(because="not signed by a listed key")


@pytest.mark.parametrize(
    ("saved", "because"),
    [
        ('signers = "keys"\n'.encode("utf-16"), "not UTF-8"),
        (b'signer = "keys"\n', "signer"),
        (b'"sig\\u006eers" = "keys"\n', "not signed by a listed key"),
        (b'sig\x1b[0mners = "keys"\n', "not signed by a listed key"),
    ],
)
def test_signers_are_not_dropped_however_the_policy_is_saved(working, saved, because):
    working.sh("git switch -q main")
    (working.path / ".gitforge.toml").write_bytes(saved)
    working.sh("touch keys && git add -A && git commit -qm Policy && git switch -q -")
    working.commit("Fix", FIX)
    working.is_refused(because=because)


def under_the_first_rules(repo):
    paths = repo.git("ls-tree", "-r", "--name-only", "forge/login").split()
    (path,) = [path for path in paths if "/reports/" in path and path.endswith(".json")]
    report = json.loads(repo.show("login", path))
    kept = ("passed", "tree", "units", "requirements", "problems", "deleted_tests", "skipped_tests", "metrics")
    repo.on_scope(f"cat >{path} <<'END'\n{json.dumps({key: report[key] for key in kept})}\nEND")


def test_earlier_evidence_counts_only_if_it_was_published(working, origin):
    working.commit("Fix", FIX)
    working.forge("validate")
    under_the_first_rules(working)
    assert working.json("status")["stage"] == "building"
    working.is_refused("origin HEAD:main", "is not proven")
    assert working.json("publish", "--yes")["rules"] == 2
    under_the_first_rules(working)
    working.forge("validate")
    assert working.json("status")["stage"] == "published"
    assert "Judged by the first rules" in working.forge("report", "-o", "-")


@pytest.mark.parametrize(
    ("ci", "setting", "given", "seconds"),
    [("", "", None, 120), ("true", "", None, None), ("true", "9", None, 9), ("", "0", None, None), ("", "9", 0, None)],
)
def test_the_budget(repo, monkeypatch, ci, setting, given, seconds):
    monkeypatch.setenv("CI", ci)
    if setting:
        repo.git("config", "forge.budget", setting)
    assert budget_for(repo.store.git, given) == seconds


@pytest.mark.parametrize("change", ["printf 'b\\na\\n' >tests/steps", "ln -sfn elsewhere tests/link"])
def test_a_sign_off_does_not_cover_reordered_lines_or_a_new_link(repo, change):
    begin(repo, {"id": "U1", "title": "Steps", "covers": ["R1"], "manual": "read it"})
    repo.sh("ln -s here tests/link")
    repo.commit("Work", {"tests/steps": "a\nb\n"})
    repo.forge("validate", "--sign-off", "U1")
    repo.sh(f"{change} && git commit -qam Other")
    assert kinds(repo.json("validate", code=1)) == ["manual"]
