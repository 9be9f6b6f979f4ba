import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitforge.model import bounds
from gitforge.model.paths import Paths, folder_of, name_of, stem_of

PATHS = Paths(
    [
        "README.md",
        "Makefile",
        "web/README.md",
        "web/app.py",
        "web/pages/[id].js",
        "src/shop/app.py",
        "src/shop/json/app.py",
        "shop/app.py",
    ]
)


def test_the_parts_of_a_path():
    assert folder_of("a/b/.c.test.ts") == "a/b"
    assert name_of("a/b/.c.test.ts") == ".c.test.ts"
    assert stem_of("a/b/.c.test.ts") == "c"


def test_every_folder_above_a_file_is_known():
    assert Paths(["a/b/c/d.py", "e.py"]).folders == {"a", "a/b", "a/b/c"}


@pytest.mark.parametrize(
    ("word", "folder", "meant"),
    [
        ("shop/app.py", "", ["shop/app.py"]),
        ("shop/app.py", "src", ["src/shop/app.py"]),
        ("JSON/App.py", "", ["src/shop/json/app.py"]),
        ("son/app.py", "", []),
        ("app.py", "", ["web/app.py", "src/shop/app.py", "src/shop/json/app.py", "shop/app.py"]),
        ("app.py", "src", ["src/shop/app.py", "src/shop/json/app.py"]),
        ("web/pages/", "", ["web/pages"]),
        ("/home/ann/src/shop/app.py", "", ["src/shop/app.py"]),
        ("lib/site-packages/json/app.py", "", ["src/shop/json/app.py"]),
        ("lib/json/app.py", "", []),
        ("README", "", ["README.md"]),
        ("README", "web/pages", ["web/README.md"]),
        ("README", "src", ["README.md"]),
        ("Makefile", "web", ["Makefile"]),
        ("readme", "", []),
    ],
)
def test_what_a_word_may_mean(word, folder, meant):
    assert PATHS.resolve(word, folder) == meant


def test_a_pattern_takes_in_a_folder_and_escapes_a_file():
    assert PATHS.pattern("web/pages") == "web/pages/**"
    assert PATHS.pattern("web/pages/[id].js") == r"web/pages/\[id\].js"


@given(st.lists(st.text("ab*?[]!{}", min_size=1, max_size=4), min_size=2, max_size=3))
def test_a_pattern_matches_its_file_whatever_the_names(parts):
    path = "/".join(parts)
    paths = Paths([path])
    assert bounds.matches(paths.pattern(path), path)
    assert bounds.matches(paths.pattern(parts[0]), path)
    assert not bounds.matches(paths.pattern(path), f"{folder_of(path)}/other")
