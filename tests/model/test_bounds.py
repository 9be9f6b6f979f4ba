import fnmatch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitforge.model import bounds

names = st.text(st.characters(exclude_characters="/\0", exclude_categories=["Cs", "Cc", "Z"]), min_size=1, max_size=6)
paths = st.lists(names.filter(lambda name: name not in (".", "..")), min_size=1, max_size=4).map("/".join)


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("src/auth/**", ["src/auth/a.py", "src/auth/x/y"], ["src/auth", "src/authx/a", "x/src/auth/a"]),
        ("src/auth", ["src/auth", "src/auth/a.py"], ["src/auth.py"]),
        ("src/", ["src/a"], ["srcs/a"]),
        ("*.md", ["README.md", ".md"], ["docs/a.md"]),
        ("**/tests", ["tests/a.py", "a/b/tests/c"], ["attests/a"]),
        ("a/**/b", ["a/b", "a/x/y/b/c"], ["a/xb"]),
        ("f?.[ch]", ["f1.c", "fé.h"], ["f/.c", "f1.o"]),
        ("[!a]x", ["bx"], ["ax", "/x"]),
        ("app/[id]/page.tsx", ["app/[id]/page.tsx", "app/i/page.tsx"], ["app/id/page.tsx"]),
        (r"app/\[id\]/page.tsx", ["app/[id]/page.tsx"], ["app/i/page.tsx"]),
        ("src/*", ["src/new\nline"], ["SRC/a"]),
    ],
)
def test_what_a_pattern_matches(pattern, inside, outside):
    assert bounds.problem(pattern) is None
    assert bounds.matching(pattern, inside + outside) == inside


@pytest.mark.parametrize(
    ("pattern", "remedy"),
    [
        ("", "cannot be empty"),
        ("/src/**", "'src/**'"),
        ("./src", "'src'"),
        ("!src", "put 'src' in deny"),
        ("a/../b", "'..'"),
        ("*.{js,ts}", "['*.js', '*.ts']"),
        ("src/**.py", "'src/**/*.py'"),
        ("src\\auth", "'src/auth'"),
        (" src", "'src'"),
    ],
)
def test_a_bad_pattern_gets_the_right_spelling(pattern, remedy):
    assert remedy in bounds.problem(pattern)


def test_deny_beats_allow():
    limits = bounds.Bounds(["src/**"], ["src/billing"])
    assert limits.objection("src/a") is None
    assert limits.objection("src/billing/a") == "denied by src/billing"
    assert limits.objection("b") == "not in allow"


def test_many_wildcards_do_not_backtrack():
    assert not bounds.matches("**/a/" * 60 + "*a" * 200 + "b", "a/" * 300 + "a" * 250)


@given(paths, paths)
def test_an_escaped_path_matches_itself_and_no_other(path, other):
    pattern = bounds.escape(path)
    assert bounds.problem(pattern) is None
    assert bounds.named_path(pattern) == path
    assert bounds.matches(pattern, path)
    assert bounds.matches(pattern, other) == any(f"{other}/".startswith(f"{p}/") for p in (path, pattern))


def by_definition(pattern, path):
    if not pattern:
        return True
    if pattern[0] == "**":
        return bool(path) and (by_definition(pattern[1:], path) or by_definition(pattern, path[1:]))
    return bool(path) and fnmatch.fnmatchcase(path[0], pattern[0]) and by_definition(pattern[1:], path[1:])


@given(
    st.lists(st.sampled_from(["a", "b", "*", "**", "a*", "*b", "?", "[ab]", "*a*b", "[!a]*"]), min_size=1, max_size=5),
    st.lists(st.text("ab", min_size=1, max_size=3), min_size=1, max_size=5),
)
def test_matching_agrees_with_a_naive_matcher(pattern, path):
    assert bounds.matches("/".join(pattern), "/".join(path)) == by_definition(pattern, path)


odd_patterns = st.text("ab/*?[]!^-\\{},.", max_size=10)


@given(odd_patterns.filter(lambda pattern: not bounds.problem(pattern)))
def test_a_pattern_that_is_not_refused_matches_its_own_spelling(pattern):
    assert bounds.matches(pattern, pattern.rstrip("/"))


@given(odd_patterns, paths | st.text("ab-!]", min_size=1, max_size=3))
def test_any_pattern_that_matches_a_folder_matches_what_is_in_it(pattern, folder):
    """A malformed pattern must not raise either."""
    in_folder = bounds.matches(pattern, f"{folder}/file")
    if bounds.matches(pattern, folder):
        assert in_folder


@given(st.text("ab-!", min_size=1, max_size=4), st.sampled_from("ab-!0c"))
def test_a_class_and_its_negation_divide_the_characters(members, character):
    in_class = bounds.matches(f"[0{members}]", character)
    assert bounds.matches(f"[!0{members}]", character) is not in_class


@pytest.mark.parametrize("pattern", ["a[!x]b", "a[.-0]b", "a[!z-a]b", "a?b", "a*b"])
def test_no_wildcard_inside_a_name_matches_a_slash(pattern):
    assert not bounds.matches(pattern, "a/b")


def test_an_overlap_is_the_narrower_pattern():
    assert bounds.overlap(["src/**", "docs/a.md", "x"], ["src/a.py", "docs", "y"]) == ["docs/a.md", "src/a.py"]
