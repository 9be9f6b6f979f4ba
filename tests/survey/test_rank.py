"""The query, the signals, the spots and the ranking, on a commit of a real repository."""

import pytest

from gitforge.model.facts import Match, Request
from gitforge.survey import rank, signals
from gitforge.survey.corpus import Corpus
from gitforge.survey.query import Frame, Query, topics
from gitforge.text import quiet

TRACE = 'File "/srv/shop/export.py", line 2, in export_rows\nFile "/srv/shop/auth.py", line 900, in login\n'


@pytest.fixture
def corpus(repo):
    long_file = "def close(cart):\n    return 'coupon'\n" + "\n" * 70 + "def apply_coupon(cart):\n    return cart\n"
    repo.commit("More", {"src/shop/cart.py": long_file, "src/shop/shipping.py": "RATE = 1\n"})
    return Corpus(repo.store.git, repo.git("rev-parse", "HEAD"), quiet)


@pytest.mark.parametrize(
    ("headline", "kinds"),
    [("Fix a typo", {"doc"}), ("Add more tests", {"test"}), ("Bump ruff", {"config"}), ("Fix the latest", set())],
)
def test_what_a_headline_is_about(headline, kinds):
    assert topics(headline) == kinds


@pytest.mark.parametrize("path", ["tests/test_cli.py", "src/cli.test.ts", "cli/index.js", "cli/src/lib.rs", "_cli.py"])
def test_what_a_file_is_named_after(path):
    assert signals.subject(path) == "cli"


def test_a_query_weighs_its_headline(corpus):
    query = Query(Request("fix(cart): round `invoice_total`", "See `export_rows` and coupons"), corpus)
    assert query.area == {"cart"}
    assert query.names["invoicetotal"] == 3
    assert query.names["exportrows"] == 1
    assert query.weights["round"] == 3 * query.weights["coupon"]


def test_a_query_tells_frames_from_paths(corpus):
    query = Query(Request("Crash in shop.billing.invoice_total", TRACE), corpus)
    assert query.frames == {"src/shop/export.py": Frame(2, 0.5), "src/shop/auth.py": Frame(900, 1.0)}
    assert query.paths == {"src/shop/billing.py": 1.0}


def test_a_query_cuts_phrases_out_of_the_text(corpus):
    query = Query(Request("Empty cart. Slow checkout", "ValueError: no such coupon code"), corpus)
    assert query.pairs[:2] == ["emptycart", "slowcheckout"]
    assert query.messages == ["nosuchcoupon", "suchcouponcode"]


def test_a_name_makes_a_better_spot_than_a_mention(corpus):
    assert Query(Request("Expired coupons"), corpus).spot("src/shop/cart.py").line == 73


@pytest.mark.parametrize(
    ("asked", "location", "match", "reason"),
    [
        (Request("Round `invoice_total`"), "src/shop/billing.py:1", Match.DEFINITION, "defines `invoice_total`"),
        (Request("Crash", "at src/shop/auth.py:900"), "src/shop/auth.py:3", Match.TRACE, "is in the stack trace"),
        (Request("Speed up shipping.py"), "src/shop/shipping.py:1", Match.NAMED, "is named in the request"),
        (Request("Free shipping"), "src/shop/shipping.py:1", Match.PATH, "matches by its path"),
        (Request("Wrong prices"), "src/shop/billing.py:1", Match.WORDS, "has the word prices"),
        (Request("Count failed attempts"), "src/shop/auth.py:2", Match.WORDS, "has the words failed, attempts"),
    ],
)
def test_the_best_lead_says_how_it_was_found(corpus, asked, location, match, reason):
    best = rank.rank(corpus, asked).likely[0]
    assert best.place.location == location
    assert best.match is match
    assert best.reason == reason


def test_tests_are_listed_apart(corpus):
    ranking = rank.rank(corpus, Request("Limit `login`"))
    assert [lead.place.path for lead in ranking.tests] == ["tests/test_auth.py"]
    assert "tests/test_auth.py" not in [lead.place.path for lead in ranking.files]
