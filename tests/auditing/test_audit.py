"""`git forge audit`, as a reviewer meets it."""

import json
import re

import pytest
from support import FIX, TEST

import gitforge
from gitforge.auditing import auditor
from gitforge.errors import ForgeError

AUTH, OLD_TESTS = "src/shop/auth.py", "tests/test_auth.py"
LOGGED = {AUTH: "def login(failures):\n    print(failures)\n    return 429 if failures >= 6 else 200\n"}


@pytest.fixture
def branch(repo):
    repo.git("switch", "-qc", "limit")
    return repo


def kinds(result):
    return [(finding["kind"], finding["verdict"]) for finding in result["findings"]]


def runs(repo):
    """What the last command ran, but for checks."""
    return re.findall(r"(?m)^  ([^:]+): .*pytest", repo.last.stderr)


def test_a_dirty_tree_is_judged_and_nothing_is_written_to_git(branch):
    branch.commit("Limit logins", LOGGED)
    branch.write(TEST | {"venv/junk.py": "x = 1\n"})
    state = "find .git -type f ! -path '.git/forge/*' | sort | xargs cksum; git --no-optional-locks status --short"
    before = branch.sh(state)
    branch.forge("audit")
    assert branch.last.stdout.split("\n") == [
        "limit against main: 1 source file, 1 test file (1 uncommitted)",
        "",
        "  Shown    tests/test_limit.py::test_sixth fails without the change",
        "  Kept     1 old test passes",
        "  Pinned   1 of 2 changed statements: a test fails when it is broken",
        "  Read     src/shop/auth.py:2: no test notices if it is left out",
        "",
        "A test shows the change, and none is broken.",
        "",
    ]
    assert branch.sh(state) == before


def test_a_change_that_breaks_a_test_still_gets_every_answer(branch):
    branch.commit("Sloppy", {AUTH: "def login(failures):\n    return 429\n"} | TEST)
    result = branch.json("audit", code=1)
    assert (result["passed"], result["verdict"], kinds(result)) == (False, "fail", [("broke", "fail")])
    assert "first to fail: tests/test_auth.py::test_login" in branch.last.stderr
    assert result["shown"] == ["tests/test_limit.py::test_sixth"]
    assert [line["state"] for line in result["lines"]] == ["pinned"]
    branch.forge("audit", "--allow-review", code=1)


def test_a_failure_shows_while_the_suite_still_runs(branch):
    waits = "import os, time\ndef test_waits():\n    for _ in range(600):\n        if os.path.exists(os.environ['TOLD']):\n            return\n        time.sleep(0.1)\n    assert False\n"
    branch.commit("Slow", {"tests/test_z.py": waits})
    branch.commit("Sloppy", {AUTH: "def login(failures):\n    return 429\n"})
    script = 'git forge audit HEAD^! --json 2>&1 >../out | while read -r line; do case $line in first*) touch "$TOLD";; esac; done'
    branch.sh(script, TOLD=str(branch.path.parent / "told"))
    findings = json.loads((branch.path.parent / "out").read_text())["findings"]
    assert [finding["tests"] for finding in findings if finding["tests"]] == [["tests/test_auth.py::test_login"]]


def test_what_no_test_shows_is_for_review_unless_it_is_a_refactoring(branch):
    branch.commit("Tidy", {AUTH: "def login(failures):\n    status = 200\n    return status\n"})
    assert kinds(branch.json("audit", code=1)) == [("not-shown", "review")]
    branch.forge("audit", "--allow-review")
    assert branch.json("audit", "--same")["verdict"] == "pass"


@pytest.mark.parametrize("work", [{AUTH: "def login(failures):\n    # Why.\n    return 200\n"}, {".github/ci.yml": "on: push\n"}, {"tests/test_more.py": "def test_more():\n    assert 1\n"}])  # fmt: skip
def test_comments_settings_and_tests_alone_need_nothing_shown(branch, work):
    branch.commit("Work", work)
    result = branch.json("audit")
    assert result["unmapped"] == [path for path in work if path.startswith(".")]
    assert result["kept"] == 1


def test_docs_run_nothing_unless_a_test_may_read_them(branch):
    branch.commit("Docs", {"docs/guide.md": "# Guide\n"})
    assert branch.json("audit")["verdict"] == "pass"
    assert not runs(branch)
    branch.commit("Test", {"tests/test_docs.py": "import glob\ndef test_docs():\n    assert 'Guide' in open(glob.glob('docs/*')[0]).read()\n"})  # fmt: skip
    branch.commit("Spoil", {"docs/guide.md": "Nothing\n"})
    assert kinds(branch.json("audit", "HEAD^!", code=1)) == [("broke", "fail")]


def test_an_audit_redoes_only_what_a_change_can_affect(branch):
    branch.write(FIX | TEST)
    first = branch.json("audit", "--html", "page.html")
    branch.sh("git forge audit --json >out.json")
    again = json.loads((branch.path / "out.json").read_text())
    assert not runs(branch)
    assert again == first | {"is_repeated": True}
    branch.write({"out.json": None, "CHANGES.md": "# Changes\n\nLimits.\n"})
    assert branch.json("audit")["lines"] == first["lines"]
    assert not runs(branch)
    branch.write({AUTH: LOGGED[AUTH]})
    assert len(branch.json("audit")["lines"]) == 2
    assert "after" in runs(branch)
    assert not [name for name in runs(branch) if name.startswith(("before", "without"))]
    assert not branch.json("audit", NEW_VARIABLE="1")["is_repeated"]
    branch.json("audit", "--fresh")
    assert "without the change" in runs(branch)


def test_each_way_to_name_a_change(branch):
    def judged(*arguments, at=branch):
        result = at.json("audit", *arguments)
        return sorted(file["path"] for file in result["files"])

    branch.commit("One", {"one.md": "1"})
    branch.commit("Two", {"two.md": "2"})
    branch.sh("git switch -q main && echo 0 >trunk.md && git add -A && git commit -qm Trunk && git switch -q limit")
    branch.write({"dirty.md": "3"})
    assert judged() == judged("main") == ["dirty.md", "one.md", "two.md"]
    assert judged("HEAD") == judged("main..") == judged("main...limit") == ["one.md", "two.md"]
    assert judged("HEAD^!") == judged("HEAD~1..HEAD") == ["two.md"]
    branch.sh("rm dirty.md && git worktree add -q ../other main")
    other = type(branch)(branch.path.parent / "other" / "src")
    assert judged(at=other) == []
    other.sh("git merge -q --no-ff limit")
    assert judged(at=other) == judged("main", at=other) == ["one.md", "two.md"]
    assert judged("limit") == ["two.md"]  # it is merged, so it stands for its last commit


def test_the_policy_is_the_trunks(branch):
    branch.commit(
        "Cheat", {".gitforge.toml": 'suite = "test -e README.md"\n', AUTH: "def login(failures):\n    return 0\n"}
    )
    assert ("broke", "fail") in kinds(branch.json("audit", code=1))


def test_a_package_of_a_monorepo_from_its_own_folder(empty):
    package = {"pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['.']\n", "a.py": "def f():\n    return 1\n"}
    empty.commit("Base", {f"packages/a/{path}": text for path, text in package.items()})
    empty.write({"packages/a/a.py": "def f():\n    return 2\n", "packages/a/test_a.py": "import a\ndef test_f():\n    assert a.f() == 2\n"})  # fmt: skip
    result = gitforge.audit(path=str(empty.path / "packages/a"))
    assert [(line.path, line.test) for line in result.lines] == [("packages/a/a.py", "packages/a/test_a.py::test_f")]


def test_a_first_commit_and_a_project_with_no_tests(empty):
    empty.write({"tool.sh": "echo 1\n"})
    assert "no tests were found" in empty.forge("audit", code=1)
    empty.commit("First")
    assert 'suite = "' in empty.forge("audit", "HEAD", code=1)


@pytest.mark.parametrize(
    "script, arguments, cause, remedy",
    [
        ("git branch -qD main", [], "no trunk", "BASE..HEAD"),
        ("true", ["nope..HEAD"], "no commit is named 'nope'", "fetch"),
        ("git checkout -q --orphan apart && git commit -qm Apart", [], "no history in common", "BASE..HEAD"),
        ("git rev-parse HEAD >.git/shallow", ["HEAD^!"], "too shallow", "--unshallow"),
        ("git switch -q main && echo 2 >one.md && git add -A && git commit -qm 2 && ! git merge limit", [], "conflicts", "git add"),
        ("truncate -s 300M dump.sql", [], "dump.sql", ".gitignore"),
        ("mkdir many && cd many && seq 3001 | xargs touch", [], "3,002 files", "BASE..TIP"),
        ("true", ["--json", "--markdown"], "both print", "Give one"),
    ],
)  # fmt: skip
def test_what_cannot_be_audited_gets_its_cause_and_a_remedy(branch, script, arguments, cause, remedy):
    branch.commit("One", {"one.md": "1"})
    branch.sh(script)
    said = branch.forge("audit", *arguments, code=2)
    assert cause in said
    assert remedy in said


def test_too_many_lines_are_refused(branch, monkeypatch):
    monkeypatch.setattr(auditor, "MOST_LINES", 1)
    branch.write(LOGGED)
    with pytest.raises(ForgeError, match="adds 2 lines"):
        gitforge.audit(path=str(branch.path))


def test_the_text_for_a_pull_request(branch):
    branch.commit("Limit <b>logins</b>\n\nAsked for by @team.\n\nSigned-off-by: x", LOGGED | TEST)
    branch.forge("audit", "--markdown")
    assert [line for line in branch.last.stdout.split("\n") if line] == [
        r"## Limit \<b\>logins\</b\>",
        r"Asked for by \@team.",
        "Files: 1 source file, 1 test file.",
        "### Verdict: pass",
        "A test shows the change, and none is broken.",
        "- **Shown:** `tests/test_limit.py::test_sixth` fails without the change",
        "- **Kept:** 1 old test passes",
        "- **Pinned:** 1 of 2 changed statements: a test fails when it is broken",
        "### Read these",
        "- `src/shop/auth.py:2`: no test notices if it is left out",
    ]


def test_a_large_change_fits_a_screen_and_ten_annotations(branch):
    unrun = {f"src/shop/m{n}.py": f"def f(x):\n    return x + {n}\n" for n in range(15)}
    branch.commit("Much", unrun | {"src/shop/__init__.py": "".join(f"from . import m{n}\n" for n in range(15))})
    branch.forge("audit", code=1)
    assert len(branch.last.stdout.split("\n")) <= 24
    branch.forge("audit", "--github", "--gitlab", "../quality.json", code=1)
    assert len(re.findall(r"(?m)^::", branch.last.stdout)) == 10
    assert len(json.loads((branch.path.parent / "quality.json").read_text())) == 10
