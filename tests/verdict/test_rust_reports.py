"""Results from the real `cargo test`."""

import re

import pytest
from support import needs

from gitforge.git import Git
from gitforge.languages.rust.reports import REPORTS
from gitforge.text import quiet
from gitforge.verdict.bench import Bench
from gitforge.verdict.checkout import Needs

pytestmark = [pytest.mark.runners, needs("cargo")]

LIBRARY = """
/// ```
/// assert_eq!(my_shop::total(), 1);
/// ```
pub fn total() -> u8 { 1 }

#[cfg(test)]
mod tests {
    #[test] fn fails() { assert_eq!(super::total(), 2, "wrong total") }
    #[test] #[should_panic] fn panics() { panic!() }
    #[test] #[ignore = "slow"] fn later() {}
    #[test] fn starts_no_reporter() { assert!(std::env::var("GIT_FORGE_REPORTS").is_err()) }
}
"""
SOURCE = "rust/shop/src/lib.rs"
PROJECT = {
    "rust/Cargo.toml": '[workspace]\nmembers = ["shop"]\nresolver = "2"\n',
    "rust/shop/Cargo.toml": '[package]\nname = "my-shop"\nversion = "0.1.0"\nedition = "2021"\n',
    SOURCE: LIBRARY,
    "rust/shop/tests/outer.rs": "#[test] fn a() {}\n#[test] fn crashes() { std::process::abort() }\n",
}


def test_cargo(heard):
    assert heard(PROJECT, "cd rust && cargo -q --color always test --workspace -- --nocapture") == {
        f"{SOURCE}::tests::fails": "failed",
        f"{SOURCE}::tests::panics": "passed",
        f"{SOURCE}::tests::later": "skipped",
        f"{SOURCE}::tests::starts_no_reporter": "passed",
        f"{SOURCE}::doctest total": "passed",
        "rust/shop/tests/outer.rs::a": "passed",
        "rust/shop/tests/outer.rs::crashes": "failed",
    }
    assert "wrong total" in heard.trial.reported[f"{SOURCE}::tests::fails"].message
    assert heard.trial.ran.code != 0
    assert "compiler-artifact" not in heard.trial.ran.output


def test_each_version_is_built_again(empty):
    empty.commit("Files", PROJECT)
    head = empty.git("rev-parse", "HEAD")
    command = "cd rust && cargo test --lib fails"
    test = f"{SOURCE}::tests::fails"
    with Bench(Git.open(empty.path), head, head, Needs(), "test", quiet) as bench:
        mended = bench.head.replacing({SOURCE: LIBRARY.replace("{ 1 }", "{ 2 }").encode()})
        renamed = bench.head.replacing({SOURCE: LIBRARY.replace("fn total", "fn sum").encode()})
        assert bench.run(mended, command, "test").reported[test].state == "passed"
        assert bench.run(bench.head, command, "test").reported[test].state == "failed"
        [unbuilt] = bench.run(renamed, command, "test").reported.values()
    assert (unbuilt.id, unbuilt.state) == (SOURCE, "not loaded")
    assert re.search(REPORTS.missing_name, unbuilt.message)
