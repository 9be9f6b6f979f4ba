"""Words that restrict either bind, or stop the review."""

import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitforge.drafting import outlining
from gitforge.model.bounds import Bounds

DEMAND = "A sixth failed login should get 429"
AUTH = "src/shop/auth.py"
BILLING = "src/shop/billing.py"


def bounds_of(files):
    return Bounds(**tomllib.loads(files["contract.toml"])["bounds"])


def is_blocked(files):
    return files["review.md"].startswith("# Review: fail")


@pytest.mark.parametrize(
    "prompt",
    [
        f"{DEMAND}. Only change {AUTH}.",
        f"{DEMAND}. Do not edit any file except `{AUTH}`.",
        f"{DEMAND}, but touch nothing other than {AUTH}",
        f"{DEMAND}\nkeep your changes inside {AUTH}",
        f"Change only {AUTH} so that a sixth failed login gets 429",
        f"第六次登录失败应返回429。只修改{AUTH}",
    ],
)
def test_only_these_paths(drafter, prompt):
    files = drafter.new(prompt)
    limits = bounds_of(files)
    assert limits.allow == (AUTH,)
    assert limits.admits("tests/test_new.py", lambda _: True)
    assert not limits.admits("tests/test_auth.py")
    assert not is_blocked(files)


@pytest.mark.parametrize(
    ("prompt", "denied"),
    [
        (f"{DEMAND}. Don't touch docs/.", "docs/guide.md"),
        (f"{DEMAND}\nDon't touch billing", BILLING),
        (f"{DEMAND}\ndon't touch {BILLING}", BILLING),
        (f"ログインを{AUTH}で制限する。不要修改{BILLING}文件", BILLING),
    ],
)
def test_never_these(drafter, prompt, denied):
    files = drafter.new(prompt)
    assert bounds_of(files).denied_by(denied)
    assert not is_blocked(files)


@pytest.mark.parametrize(
    "restriction",
    [
        f"{BILLING} is frozen",
        f"Hands off {BILLING}",
        f"Don't touch src/shop except {AUTH}",
        "Don't touch src/shop/biling.py",
        f"Only change src/shop/ but not {BILLING}",
        f"Ändere nur {AUTH}",
    ],
)
def test_what_is_not_understood_is_asked(drafter, restriction):
    files = drafter.new(f"{DEMAND}. {restriction}.")
    assert is_blocked(files)
    answered = drafter.edited(files, "grill.md", "  - about: restriction", f"\\g<0>\n  - answer: never {BILLING}")
    assert not is_blocked(answered)
    assert bounds_of(answered).denied_by(BILLING)


@pytest.mark.parametrize(
    "prompt",
    [
        f"login() in {AUTH} only counts to five; it should count to six",
        "Only change the status when a login has failed six times",
        f"{DEMAND}\n\n### Actual behaviour\n\nIt happens only with pyproject.toml present.",
    ],
)
def test_plain_uses_of_those_words_ask_nothing(drafter, prompt):
    assert not is_blocked(drafter.new(prompt))


def test_a_restriction_of_a_path_is_never_lost(drafter):
    openings = ["Never", "Do not", "Don't", "You must not", "Avoid", "Please don't", "Only", "Without"]
    verbs = ["", "touch ", "edit ", "rewrite ", "go near ", "changing ", "open "]

    @settings(max_examples=40)
    @given(st.sampled_from(openings), st.sampled_from(verbs), st.sampled_from([". ", "\n", "; ", "\n\n- "]))
    def holds(opening, verb, joint):
        files = drafter.new(f"{DEMAND}{joint}{opening} {verb}{BILLING}")
        limits = bounds_of(files)
        binds = limits.allow == (BILLING,) if opening == "Only" else limits.denied_by(BILLING)
        assert binds or is_blocked(files)

    holds()


@pytest.mark.parametrize(
    ("prompt", "demand"),
    [
        ("### Version\n\n2.1 on my old laptop\n\n### What did you expect?\n\nThe login is refused.", "The login is refused"),
        ("### What happened?\n\n![shot](https://example.com/a.png)\nA sixth login gets in.\n\n### Version\n\n2.1", "A sixth login gets in"),
        ("<img src='https://example.com/a.png'>\n\nA sixth login gets in.", "A sixth login gets in"),
    ],
)  # fmt: skip
def test_neither_a_forms_heading_nor_a_picture_is_the_demand(prompt, demand):
    assert outlining.draw(prompt).demands == (demand,)


def test_every_unclear_restriction_is_asked_about(repo):
    sentences = " ".join(f"Do not touch gone{number}/." for number in range(7))
    repo.forge(f"A sixth failed login should get 429. {sentences}", "--name", "login", code=None)
    assert repo.show("login", "grill.md").count("keep from changing") == 7
