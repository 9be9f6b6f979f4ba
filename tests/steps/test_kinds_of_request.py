"""Each kind of request gets a draft that can succeed."""

import tomllib

import pytest
from support import Repo, needs

from gitforge.model.bounds import Bounds

NAMES = ("cors", "etag", "logger")
WEB = {
    "web/package.json": '{"exports": {"./cors": "", "./etag": "", "./logger": ""}, "dependencies": {"ms": "1"}, "scripts": {"test": "node --test"}}',
    "web/package-lock.json": "{}",
    "web/tsconfig.json": "{}",
    **{f"web/src/middleware/{name}/index.js": f"// The {name} middleware\nexport function {name}() {{}}\n" for name in NAMES},
    "web/src/middleware/cors/index.test.js": "import 'node:test'\n",
}  # fmt: skip


def drafted(drafter, repo, prompt, files=()):
    repo.commit("Files", dict(files))
    written = type(drafter)(repo).new(prompt)
    return Bounds(**tomllib.loads(written["contract.toml"])["bounds"]), tomllib.loads(written["plan.toml"])["units"]


def test_a_new_module_goes_beside_its_siblings_and_into_their_index(drafter, repo):
    limits, _ = drafted(drafter, repo, "Add a rate-limit middleware", WEB)
    assert limits.admits("web/src/middleware/rate-limit/index.js", lambda _: True)
    assert limits.admits("web/src/middleware/rate-limit/index.test.js", lambda _: True)
    assert limits.admits("web/package.json")
    assert not limits.admits("web/package-lock.json")
    assert not limits.admits("web/tsconfig.json")


def test_a_mend_of_a_named_function_adds_no_source_file(drafter, repo):
    limits, _ = drafted(drafter, repo, "invoice_total() should skip blanks")
    assert limits.create == ()


def test_a_feature_with_a_new_dependency(drafter, repo):
    limits, (unit,) = drafted(drafter, repo, "Add a rate-limit middleware using the `lru-cache` package", WEB)
    assert limits.admits("web/package-lock.json")
    assert "behaviour" not in unit


@pytest.mark.parametrize(
    "prompt", ["Bump ms to 2.1.3", "chore(deps): update `ms` from 1 to 2", "Remove the ms dependency"]
)
def test_a_dependency_alone(drafter, repo, prompt):
    limits, (unit,) = drafted(drafter, repo, prompt, WEB)
    assert limits.allow[:2] == ("web/package.json", "web/package-lock.json")
    assert (unit["proof"], unit["behaviour"]) == (["cd web && npm test"], "same")


def test_not_every_bump_is_of_a_dependency(drafter, repo):
    limits, (unit,) = drafted(drafter, repo, "Bump the failures that a login may have to 6")
    assert not limits.admits("pyproject.toml")
    assert "behaviour" not in unit


@pytest.mark.parametrize("prompt", ["Make test_blank pass", "Fix the failing test in tests/test_sums.py"])
def test_a_red_test_is_mended_in_the_source(drafter, repo, prompt):
    red = "from shop.billing import invoice_total\n\ndef test_blank():\n    assert invoice_total([None]) == 0\n"
    limits, (unit,) = drafted(drafter, repo, prompt, {"tests/test_sums.py": red})
    assert limits.admits("src/shop/billing.py")
    assert "behaviour" not in unit


def test_a_request_that_only_matches_docs_still_waits_for_a_person(drafter, repo):
    _, (unit,) = drafted(drafter, repo, "Build as C++20 in CMakeLists.txt", {"CMakeLists.txt": "project(shop)\n"})
    assert unit["manual"]


def test_docs_alone_need_no_sign_off_but_a_real_change(repo, origin):
    repo.sh("git forge 'Fix the typo in the README' --name typo && git forge run typo -y && git forge start typo")
    repo.commit("Nothing", {"README.md": "# Shop\n\nA shop that sels things.\n\n"})
    assert "no word of any doc changes" in repo.forge("publish", "--yes", code=1)
    repo.commit("Typo", {"README.md": "# Shop\n\nA shop that sells things.\n"})
    assert repo.json("publish", "--yes")["published"]


@pytest.mark.parametrize("path", ["docs/conf.py", "docs/package.json", "docs/Makefile", "docs/requirements.txt"])
def test_a_program_among_the_docs_does_not_pass_as_words(repo, origin, path):
    repo.commit("Docs", {"docs/guide.md": "# Guide\n\nIt sels things.\n", path: "# old\n"})
    repo.git("push", "origin", "main")
    repo.sh("git forge 'Fix the typo in docs/guide.md' --name typo && git forge run typo -y && git forge start typo")
    repo.forge("amend", "typo", "--allow", "docs/**", "--why", "other pages", "--yes")
    repo.commit("Typo", {"docs/guide.md": "# Guide\n\nIt sells things.\n", path: "# new\n"})
    assert f"for docs alone, but {path} changes" in repo.forge("publish", "--yes", code=1)


def test_a_request_for_a_program_among_the_docs_is_not_docs_alone(drafter, repo):
    _, (unit,) = drafted(drafter, repo, "Fix the typo in docs/conf.py", {"docs/conf.py": "project = 'shpo'\n"})
    assert unit.get("behaviour") != "docs"


def test_a_new_project_needs_its_tests_and_leaves_a_trunk(empty):
    remote = Repo.init(empty.path.parent / "new.git", "--bare")
    empty.git("remote", "add", "origin", str(remote.path))
    empty.sh(
        "git forge 'Build a word counter in Python, with tests' --name wc && git forge run wc -y && git forge start wc"
    )
    empty.commit("Count", {"wc.py": "def count(text):\n    return len(text.split())\n"})
    empty.forge("publish", "--yes", code=1)
    empty.commit("Test", {"test_wc.py": "from wc import count\ndef test_count():\n    assert count('a b') == 2\n"})
    empty.forge("publish", "--yes")
    assert remote.git("rev-parse", "main") == empty.git("rev-parse", "HEAD")
    assert empty.git("rev-parse", "main") == empty.git("rev-parse", "HEAD")


@needs("go")
def test_a_new_project_in_go_has_lost_no_old_test(empty):
    empty.sh("git forge 'Build an adder in Go, with tests' --name add && git forge run add -y && git forge start add")
    test = 'package add\nimport "testing"\nfunc TestAdd(t *testing.T) { if Add(1, 2) != 3 { t.Fail() } }\n'
    code = "package add\nfunc Add(a, b int) int {\n\treturn a + b\n}\n"
    empty.commit("Add", {"go.mod": "module add\n\ngo 1.19\n", "add.go": code, "add_test.go": test})
    assert empty.json("validate")["findings"] == []
