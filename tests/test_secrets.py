"""Keys and passwords stay out of scopes. Every one here is made up, and joined so that no scanner takes it for real."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted_agent import script
from support import FIX, PYTEST, TEST, UNIT

from gitforge import secrets
from gitforge.errors import ForgeError

BODY = "Ab3dEf6hIj9lMn2pQr5tUv8xYz1bCd4fGh7j"
TOKENS = [
    prefix + BODY for prefix in ("ghp_", "github_pat_", "glpat-", "sk_live_", "sk-ant-api03-", "xoxb-", "npm_", "hf_")
]
TOKENS += ["AKIA" + BODY[:16].upper(), "AIza" + BODY[:35], f"eyJ{BODY}.eyJ{BODY}.{BODY}"]
PASSWORD = "n0t-a-real-one"
URL = f"postgres://app:{PASSWORD}@db.example.com/prod"


def everything_stored(repo):
    return repo.git("log", "-p", "--all", "--source").lower()


@given(st.sampled_from(TOKENS), st.sampled_from(" \n\"'=:[(`_/"), st.sampled_from(" \n\"',])`&"), st.text(max_size=20))
def test_a_token_goes_whatever_surrounds_it(token, before, after, text):
    redacted = secrets.redact(text + before + token + after + text)
    assert token not in redacted
    assert secrets.redact(redacted) == redacted


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (URL, "postgres://app:[redacted]@db.example.com/prod"),
        ("redis://:a1@b2@host/0", "redis://:[redacted]@host/0"),
        (f"DB_PASSWORD={PASSWORD}", "DB_PASSWORD=[redacted]"),
        ("SECRET_KEY='django-insecure-ab#9x!k2(q)zz81ma' is set", "SECRET_KEY='[redacted]' is set"),
        ("DB_PASSWORD=Tr0ub4dor&3xyz PGPASSWORD=correcthorsebattery.", "DB_PASSWORD=[redacted] PGPASSWORD=[redacted]."),
        (f"STRIPE_KEY={BODY}", "STRIPE_KEY=[redacted]"),
        (f"curl -s -u admin:{PASSWORD} x --password {BODY}", "curl -s -u admin:[redacted] x --password [redacted]"),
        (f'{{"apiKey": "{BODY}"}}', '{"apiKey": "[redacted]"}'),
        (f"GET https://a.example/x?access_token={BODY}&b=1", "GET https://a.example/x?access_token=[redacted]&b=1"),
        (f"Authorization: Bearer {BODY}", "Authorization: Bearer [redacted]"),
        (
            f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n{BODY}\n-----END",
            "-----BEGIN RSA PRIVATE KEY-----\n[redacted]\n-----END",
        ),
    ],
)
def test_what_is_pasted(text, left):
    assert secrets.redact(text) == left


@pytest.mark.parametrize(
    "text",
    [
        "https://user:password@example.com and postgres://postgres:postgres@db and https://u:${TOKEN}@host",
        "http://localhost:8080/@me, ssh://git@host:22/repo",
        "token = base64url_decode(raw); key = self.key2_name; password_file=secret2.txt",
        "KeyError: user_id_2024",
        "partition_key=customer_id_v2, key: sha256-digest, API_KEY=$STRIPE_KEY_2 TOKEN=os.environ['TOKEN_2']",
        "the task-management-application-for-the-whole-team and sk-learn",
        "commit 4b825dc642cb6eb9a060e54bf8d69288fbee4904, run-d25bc1323eb28ef2",
        "postgres is slow; see safe.directory and access_token",
    ],
)
def test_honest_text_is_left_alone(text, monkeypatch):
    for name, value in {
        "DB_PASSWORD": "postgres",
        "GIT_CONFIG_KEY_0": "safe.directory",
        "TOKEN_TYPE": "access_token",
    }.items():
        monkeypatch.setenv(name, value)
    assert secrets.redact(text) == text


@pytest.mark.parametrize(
    ("name", "value"), [("SMTP_PASS", PASSWORD), ("SECRET_KEY_BASE", PASSWORD), ("DATABASE_URL", URL)]
)
def test_the_environments_secrets_are_known_alone(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert secrets.redact(f"it says {PASSWORD}.") == "it says [redacted]."


def test_a_prompt_an_outline_and_a_spec(repo):
    said = repo.forge(f"{TOKENS[0]} breaks login on {URL}")
    assert "is left out of the scope" in said
    repo.write({"../outline.md": f"# Limits\n\n- Limit `login` at {URL}\n"})
    repo.forge("new", "--outline", "../outline.md")
    repo.write({"../tasks.json": json.dumps({"tasks": [{"id": 1, "title": f"Call login with {TOKENS[0]}"}]})})
    repo.forge("import", "../tasks.json")
    stored = everything_stored(repo)
    assert stored.count("[redacted]") > 3
    assert BODY[:20].lower() not in stored
    assert PASSWORD not in stored


def test_what_must_be_stored_exactly_is_refused(repo):
    with pytest.raises(ForgeError, match=r"plan\.toml:\d+: this holds a key"):
        repo.seal(units=[UNIT | {"proof": [f"DATABASE_URL={URL} make test"]}])
    repo.seal()
    refs = repo.refs()
    assert "GOAL.md:2" in repo.forge("edit", "login", "GOAL.md", "-F", "-", stdin=f"# A\n{URL}\n", code=2)
    for command in (f"psql {URL}", f"API_KEY={BODY} make test"):
        assert "holds a key" in repo.forge("amend", "login", "--proof", f"U1={command}", "--why", "w", "--yes", code=2)
    assert repo.refs() == refs


def test_a_plain_commit_on_a_scope_is_not_sent(working, origin):
    working.on_scope(f"echo {TOKENS[0]} >notes.md")
    working.on_scope("rm notes.md")
    working.commit("Fix", FIX)
    working.is_refused("origin forge/login", "holds a key")
    working.forge("uninstall")
    for command in (["sync"], ["publish", "--yes"]):
        assert "holds a key" in working.forge(*command, code=1)
    assert "forge/" not in origin.refs()


def test_a_stray_that_held_one_is_not_mended_by_a_revert(working):
    assert "git forge drop" in working.commit("Stray", FIX | {"README.md": TOKENS[0]})
    working.sh("git revert HEAD")
    working.is_refused(because="git forge drop")


def test_a_tests_id_and_a_reason(repo, origin):
    test = "import os, pytest\nfrom shop.auth import login\n\n@pytest.mark.parametrize('url', [os.environ['DATABASE_URL']])\ndef test_sixth(url):\n    assert login(6) == 429\n"
    repo.seal(units=[PYTEST])
    repo.start()
    repo.commit("Fix", FIX | {"tests/test_limit.py": test})
    repo.forge("amend", "--allow", "docs", "--why", f"for {URL}", "--yes")
    published = repo.json("publish", "--yes", DATABASE_URL=URL)
    assert "test_sixth[postgres://app:[redacted]@" in published["pull_request"]
    assert PASSWORD not in json.dumps(published)
    assert PASSWORD not in everything_stored(origin)


@pytest.mark.parametrize(
    "leak", [{"tests/data.py": f"A = {URL!r}"}, {"tests/data.py": TOKENS[0]}, {f"tests/{TOKENS[0]}": ""}]
)
def test_an_attempt_that_holds_one_is_refused(repo, leak):
    repo.seal(units=[PYTEST])
    script(repo, FIX | TEST | leak, FIX | TEST)
    assert "holds a key or a password" in repo.forge("run", "login", "--agent", "scripted", "--yes")
    assert repo.git("diff", "--name-only", "main", "work/login").split() == [*FIX, *TEST]
    assert BODY.lower() not in everything_stored(repo)


def test_an_attempt_may_repeat_what_the_project_holds(repo):
    repo.commit("Fixture", {"tests/old.py": f"A = {URL!r}\n"})
    repo.seal(units=[PYTEST])
    script(repo, FIX | TEST | {"tests/new.py": f"B = {URL!r}\n"})
    repo.forge("run", "login", "--agent", "scripted", "--yes")
