"""Deleted and skipped tests, in each language."""

from support import FIX

JUNIT = "src/test/java/ShopTest.java"
RSPEC = "spec/shop_spec.rb"


def junit(*names):
    methods = "".join(f"    @Test\n    void {name}() {{}}\n" for name in names)
    return f"class ShopTest {{\n{methods}}}\n"


def rspec(*titles):
    examples = "".join(f"  it '{title}' do\n  end\n" for title in titles)
    return f"RSpec.describe Shop do\n{examples}end\n"


def validated(repo, before, after):
    repo.commit("Tests", before)
    repo.seal(allow=[*FIX, *after])
    repo.start()
    repo.commit("Work", FIX | after)
    return repo.json("validate")


def test_a_deleted_test_is_reported_and_a_moved_one_is_not(repo):
    before = {
        JUNIT: junit("opens", "closes"),
        RSPEC: rspec("sells", "refunds", "moves"),
        "src/lib.rs": "fn test_mode() {}\n#[test]\nfn adds() {}\n",
        "test/plain.js": "assert(true)\n",
    }
    after = {
        JUNIT: junit("opens"),
        RSPEC: rspec("sells"),
        "spec/other_spec.rb": rspec("moves"),
        "src/lib.rs": "fn other() {}\n",
        "test/plain.js": None,
    }
    assert validated(repo, before, after)["deleted_tests"] == [
        f"{RSPEC}: refunds",
        "src/lib.rs: adds",
        f"{JUNIT}: closes",
        "test/plain.js: the whole file",
    ]


def test_each_languages_skip_mark_is_reported(repo):
    marks = {JUNIT: "@Disabled", "a.test.js": "it.only('a')", "a_test.go": "t.Skipf()", "tests/a.rs": "#[ignore]"}
    assert sorted(validated(repo, {}, marks)["skipped_tests"]) == sorted(f"{path}:1" for path in marks)


def test_a_namesake_does_not_hide_a_deleted_test(repo):
    before = {RSPEC: rspec("is valid", "is valid"), "spec/other_spec.rb": rspec("is valid")}
    after = {RSPEC: rspec("is valid"), "spec/other_spec.rb": rspec("is valid", "sells")}
    assert validated(repo, before, after)["deleted_tests"] == [f"{RSPEC}: is valid"]
