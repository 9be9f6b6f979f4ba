"""The list of scopes, its cache, and overlaps."""

import json

import pytest

from gitforge.store.listing import listing, overlaps


@pytest.fixture
def cache(repo):
    """The cache's file, once it holds the scopes `a` and `b`."""
    repo.seal("a")
    repo.seal("b", allow=["src/**", "tests/**"])
    listing(repo.store)
    (path,) = repo.path.glob(".git/forge/cache/list-*.json")
    return path


def titles(repo):
    return [row.title for row in listing(repo.store)]


def test_a_row_is_computed_again_only_when_its_commits_move(repo, cache):
    stored = json.loads(cache.read_text())
    for name in ("a", "b"):
        stored[name]["row"][3] = "cached"
    cache.write_text(json.dumps(stored))
    assert titles(repo) == ["cached", "cached"]
    repo.git("branch", "work/b")
    assert titles(repo) == ["cached", "b"]


@pytest.mark.parametrize(
    "text", ["", "[1]", '{"a": 3}', '{"": {}}', '{"": {"head": null, "scopes": []}, "a": {"row": [1]}}']
)
def test_a_damaged_cache_is_an_empty_one(repo, cache, text):
    cache.write_text(text)
    assert titles(repo) == ["a", "b"]


def test_scopes_overlap_in_their_own_files_until_one_is_closed(repo, cache):
    assert overlaps(repo.store, repo.scope("a")) == {"b": ["src/shop/auth.py"]}
    repo.forge("close", "b")
    assert overlaps(repo.store, repo.scope("a")) == {}
