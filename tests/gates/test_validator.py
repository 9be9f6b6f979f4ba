import os
import sys
import time

import pytest
from support import FIX, PYTEST, STRAY, TEST, UNIT, Repo, needs

AUTH, EXPORT = "src/shop/auth.py", "src/shop/export.py"
VACUOUS = {"tests/test_limit.py": "def test_nothing():\n    assert True\n"}


def begin(repo, *units, **parts):
    repo.seal(**{"units": units or [PYTEST], "allow": ["src/**", "tests/**", "lib/**", "check.sh"]} | parts)
    repo.start()
    return repo


def proved_by(command, name="U1", **more):
    return UNIT | {"id": name, "proof": [command]} | more


@pytest.mark.parametrize(
    ("files", "outcome", "reason"),
    [
        (FIX | TEST, "confirmed", ""),
        (TEST, "failed", "tests/test_limit.py::test_sixth"),
        (FIX, "not shown", "no test fails without"),
        (FIX | VACUOUS, "not shown", "no test fails without"),
        (VACUOUS, "not shown", "nothing changes but tests"),
        (FIX | {"tests/test_limit.py": "x = 1\n"}, "failed", "no test ran"),
        (
            FIX | {"tests/test_limit.py": "import pytest\n\n@pytest.mark.skip\ndef test_a(): ...\n"},
            "failed",
            "no test ran",
        ),
    ],
)
def test_outcomes(repo, files, outcome, reason):
    begin(repo).commit("Work", files)
    found = repo.json("validate", code=0 if outcome == "confirmed" else 1)
    assert found["units"][0]["outcome"] == outcome
    assert reason in found["units"][0]["reason"]
    assert found["units"][0]["flipped"] == (["tests/test_limit.py::test_sixth"] if outcome == "confirmed" else [])
    assert repo.json("status")["stage"] == ("proven" if found["passed"] else "building")


def test_no_diff_and_uncommitted_work_are_never_proven(repo):
    begin(repo).write(FIX | TEST)
    assert "no committed work" in repo.forge("prove", code=1)
    repo.sh("git commit -q --allow-empty -m Nothing")
    assert "changes nothing" in repo.forge("validate", code=1)
    repo.sh("git add tests && git commit -qm Test")
    said = repo.forge("prove", code=1)
    assert "Uncommitted changes do not count" in said
    assert "assert 200 == 429" in said
    assert "assert 200" not in repo.git("log", "-p", "forge/login")


def test_a_new_script_that_is_the_proof_is_not_put_back(repo):
    begin(repo, proved_by("sh check.sh")).commit("Work", FIX | {"check.sh": "exit 0\n"})
    assert repo.json("validate", code=1)["units"][0]["outcome"] == "not shown"
    repo.commit("Check", {"check.sh": f"grep -q 429 {AUTH}\n"})
    repo.forge("validate")


def test_an_old_script_that_is_the_proof_cannot_be_gutted(repo):
    repo.commit("Check", {"check.sh": f"grep -q 429 {AUTH}\n"})
    begin(repo, proved_by("sh check.sh")).commit("Gutted", {"check.sh": "true\n"})
    assert repo.json("validate", code=1)["verdict"] == "review"
    repo.commit("And some code", {AUTH: "def login(failures):\n    return 100 + 100\n"})
    assert repo.json("validate", code=1)["verdict"] == "fail"


def test_a_command_that_is_gone_without_the_change_shows_nothing(repo):
    begin(repo, proved_by("PATH=lib:$PATH tool")).write({"lib/tool": "#!/bin/sh\n"})
    repo.sh("chmod +x lib/tool && git add -A && git commit -qm Tool")
    assert repo.json("validate", code=1)["findings"][0]["kind"] == "not-shown"


def test_evidence_is_for_one_tree(repo, tmp_path):
    runs = tmp_path / "runs"
    begin(repo, proved_by(f"echo >>{runs}; grep -q 429 {AUTH}")).commit("Fix", FIX)
    counts = []
    for script in (
        "true",
        "git commit -q --amend -m Reworded",
        "git forge prove --fresh",
        "echo >tests/x; git add -A; git commit -qm More",
    ):
        repo.sh(f"{script}\ngit forge prove")
        counts.append(len(runs.read_text()))
    assert counts == [1, 1, 2, 3]


def test_units_run_in_order_each_on_the_committed_tree(repo):
    spoils = proved_by(f"grep -q 429 {AUTH} && rm {AUTH} && touch litter", "U2")
    after = proved_by(f"test -f {AUTH} -a ! -f litter", needs=["U2"])
    begin(repo, after, spoils, proved_by("false", "U3"), proved_by("test -d src", "U4", needs=["U3"])).commit(
        "Fix", FIX
    )
    outcomes = [(unit["unit"], unit["outcome"]) for unit in repo.json("prove", code=1)["units"]]
    assert outcomes == [("U2", "passed"), ("U3", "failed"), ("U1", "passed"), ("U4", "blocked")]
    assert [unit["unit"] for unit in repo.json("prove", "--unit", "u4")["units"]] == ["U4"]


def test_a_timeout_ends_the_whole_process_group(repo, tmp_path):
    begin(repo, proved_by(f"(while :; do echo >>{tmp_path}/beat; sleep 0.05; done) & sleep 60; false")).commit(
        "Fix", FIX
    )
    repo.git("config", "forge.timeout", "1")
    assert "timed out" in repo.forge("prove", code=1)
    beats = (tmp_path / "beat").read_text()
    time.sleep(0.3)
    assert (tmp_path / "beat").read_text() == beats


def test_a_projects_tests_cannot_reach_the_users_repository(repo, origin):
    meddles = (
        f"git commit -q --allow-empty -m Oops; git branch oops; git push origin HEAD:refs/heads/x; grep -q 429 {AUTH}"
    )
    begin(repo, proved_by(meddles)).commit("Fix", FIX)
    before = repo.git("for-each-ref", "refs/heads/work", "refs/heads/oops", "refs/heads/x"), origin.refs()
    repo.forge(
        "validate",
        GIT_DIR=str(repo.path / ".git"),
        GIT_WORK_TREE=str(repo.path),
        GIT_INDEX_FILE=str(repo.path / ".git/index"),
    )
    assert (repo.git("for-each-ref", "refs/heads/work", "refs/heads/oops", "refs/heads/x"), origin.refs()) == before
    assert repo.git("status", "--porcelain") == ""


def test_an_editable_install_does_not_import_the_work_tree(repo):
    repo.commit("Library", {"lib/extra/__init__.py": "LIMIT = 1\n", "pyproject.toml": "", "tests/test_auth.py": None})
    repo.sh(
        f"{sys.executable} -m venv --without-pip .venv && echo $PWD/lib >$(echo .venv/lib/*/site-packages)/extra.pth"
    )
    test = "import unittest, extra, {}\nclass T(unittest.TestCase):\n    def test_it(self):\n        assert extra.LIMIT == 6\n"
    begin(repo, proved_by("python -m unittest {changed_tests}"))
    repo.commit("Fix", {"lib/extra/__init__.py": "LIMIT = 6\n", "tests/test_extra.py": test.format("os")})
    assert repo.json("validate")["units"][0]["flipped"] == ["tests/test_extra.py::T::test_it"]
    repo.commit("Forgets a file", {"tests/test_extra.py": test.format("forgotten")})
    repo.write({"lib/forgotten.py": ""})
    repo.forge("prove", code=1)


@needs("node")
@pytest.mark.parametrize("link", ["../packages/lib", "$PWD/packages/lib"])
def test_node_modules_are_copied_and_workspace_links_follow(repo, link):
    repo.commit("Workspace", {"package.json": "{}", "packages/lib/index.js": "exports.limit = 1\n"})
    repo.sh(
        f"mkdir -p node_modules/dep && echo 'exports.six = 6' >node_modules/dep/index.js && ln -s {link} node_modules/lib"
    )
    begin(repo, proved_by("node --test {changed_tests} && touch node_modules/dep/written"), allow=["packages/**"])
    test = "require('node:test')('six', () => require('assert').equal(require('lib').limit, require('dep').six))\n"
    repo.commit("Fix", {"packages/lib/index.js": "exports.limit = 6\n", "packages/lib/a.test.js": test})
    assert repo.json("validate")["units"][0]["flipped"] == ["packages/lib/a.test.js::six"]
    assert os.listdir(repo.path / "node_modules/dep") == ["index.js"]


@needs("node")
def test_a_filter_that_matches_nothing_proves_nothing(repo):
    begin(repo, proved_by("node --test --test-name-pattern=nope {changed_tests}", behaviour="same"))
    repo.commit("Work", FIX | {"tests/a.test.js": "require('node:test')('one', () => {})\n"})
    assert "no test ran" in repo.forge("prove", code=1)


def test_setup_replaces_the_defaults_and_runs_again_without_the_change(repo):
    repo.write({"package.json": "{}", "node_modules/mine": ""})
    repo.commit("Package", {"tests/test_auth.py": None})
    begin(
        repo,
        proved_by("grep -q 429 built"),
        setup=[f"test ! -e node_modules/mine && rm -rf node_modules && cp {AUTH} built"],
    )
    repo.commit("Fix", FIX)
    assert repo.json("validate")["units"][0]["outcome"] == "confirmed"
    assert (repo.path / "node_modules/mine").exists()


@pytest.mark.runners
@needs("cargo")
def test_rusts_inline_tests_are_told_from_its_code(empty):
    empty.commit(
        "Start",
        {
            "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n',
            "src/lib.rs": "pub fn f() -> u8 { 1 }\n#[test]\nfn old() {}\n",
        },
    )
    begin(empty, proved_by("cargo test --offline --lib"))
    empty.commit("Fix", {"src/lib.rs": "pub fn f() -> u8 { 6 }\n#[test]\nfn old() {}\n"})
    assert empty.json("validate", "--sign-off", "U1", code=1)["units"][0]["outcome"] == "not shown"
    tests = "#[test]\nfn old() {}\n#[test]\nfn six() { assert_eq!(f(), 6) }\n"
    empty.commit("Test", {"src/lib.rs": "pub fn f() -> u8 { 6 }\n" + tests})
    assert empty.json("validate")["shown"] == ["src/lib.rs::six"]


def test_a_manual_unit_waits_for_a_person_after_each_change(repo, origin):
    begin(repo, {"id": "U1", "title": "Docs", "covers": ["R1"], "manual": "read it"}).commit("Work", FIX)
    assert "--sign-off M-" in repo.forge("publish", "--yes", code=1)
    assert repo.json("validate", "--sign-off", "U1")["units"][0]["reason"] == "by Tester <tester@example.com>"
    repo.commit("More", TEST)
    repo.forge("validate", code=1)


def test_a_shared_script_in_a_units_paths_does_not_speak_for_it(repo):
    shared = {"proof": ["sh check.sh"]}
    begin(
        repo,
        UNIT | shared | {"paths": [AUTH]},
        UNIT | shared | {"id": "U2", "covers": ["R2"], "paths": [EXPORT, "check.sh"]},
    )
    repo.commit("Work", FIX | {"check.sh": f"grep -q 429 {AUTH}\n", EXPORT: "# never checked\n"})
    assert [unit["outcome"] for unit in repo.json("validate", code=1)["units"]] == ["unattributed", "unattributed"]


def test_deleted_tests_and_strays_are_reported(repo):
    begin(repo, allow=[AUTH, "tests/**"])
    repo.commit(
        "Work", FIX | TEST | {"tests/test_auth.py": "import pytest\n@pytest.mark.skip\ndef test_other(): ...\n"}
    )
    assert repo.json("validate", code=1)["deleted_tests"] == ["tests/test_auth.py::test_login"]
    repo.commit("Stray", STRAY)
    assert "billing.py is outside the bounds" in repo.forge("validate", code=1)


def test_mains_changes_are_not_put_back(repo):
    begin(repo, proved_by(f"test -f main.txt && ! test -e {EXPORT}/a"), allow=["src/**"]).commit("Work", FIX)
    repo.sh(
        "git switch -q main && touch main.txt && git add -A && git commit -qm Main && git switch -q - && git merge -q main"
    )
    assert repo.json("validate", code=1)["units"][0]["outcome"] == "not shown"


def test_a_file_that_became_a_folder_is_put_back(repo):
    begin(repo, proved_by(f"test -d {EXPORT}")).sh(f"git rm -q {EXPORT}")
    repo.commit("Folder", {f"{EXPORT}/a": ""})
    repo.forge("validate")


def test_a_submodule_is_there_for_the_proof(repo, tmp_path):
    Repo.init(tmp_path / "inner").commit("Inner", {"data": ""})
    repo.sh("git -c protocol.file.allow=always submodule -q add ../inner inner && git commit -qm Inner")
    begin(repo, proved_by(f"test -f inner/data && grep -q 429 {AUTH}")).commit("Fix", FIX)
    repo.forge("validate")


def test_fetching_a_scope_approves_nothing(repo, origin, tmp_path):
    begin(repo, proved_by(f"touch {tmp_path}/ran && grep -q 429 {AUTH}")).commit("Fix", FIX)
    repo.pushes("origin HEAD forge/login")
    mate = origin.clone("mate")
    for command in ("prove", "validate", "council", "publish"):
        assert f"touch {tmp_path}/ran" in mate.forge(command, "login", code=1)
    mate.forge("run", "--resume", repo.scope().run, code=1)
    assert not (tmp_path / "ran").exists()
    mate.forge("prove", "login", "--yes")
