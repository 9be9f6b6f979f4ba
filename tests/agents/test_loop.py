import json
from pathlib import Path

import pytest
from scripted_agent import calls, script
from support import FIX, PROMPT, PYTEST, STRAY, TEST, UNIT


def test_an_agent_that_strays_then_fakes_then_works(repo, origin):
    run = repo.seal(units=[PYTEST])
    fake = {
        "tests/test_fake.py": "def test_done():\n    assert True\n",
        "src/shop/auth.py": "def login(failures):\n    return 200\n",
    }
    script(repo, FIX | TEST | STRAY, fake, FIX | TEST)
    repo.write({"README.md": "mine"})
    refs = origin.refs()
    assert "Parked" in repo.forge("run", "login", "--agent", "scripted", "--yes")
    assert repo.git("diff", "--name-only", "main", "work/login").split() == [*FIX, *TEST]
    assert repo.git("log", "--format=%(trailers:key=Forge-Author,valueonly)", "main..work/login") == "scripted"
    journal = [
        repo.scope().data(f"runs/{run}/workflows/U1/{name}")
        for name in repo.scope().entries(f"runs/{run}/workflows/U1")
    ]
    assert [entry["outcome"] for entry in journal] == ["strayed", "unproven", "accepted"]
    assert "src/shop/billing.py (not in allow)" in calls()[1]["prompt"]
    assert "layout and tests\nMake the change that the goal asks for" in calls()[2]["prompt"]
    assert not any(call["cwd"].startswith(str(repo.path)) for call in calls())
    assert repo.git("status", "--porcelain") == "M README.md"
    assert origin.refs() == refs
    assert repo.json("status", "login")["stage"] == "proven"


def test_saying_done_proves_nothing_and_keys_stay_out(repo):
    repo.seal()
    script(repo, {}, {"src/shop/auth.py": "429 sk-0123456789abcdef"}, {})
    assert "did not finish U1 in 3 attempts" in repo.forge(
        "run", "login", "--agent", "scripted", "--yes", code=1, SOME_KEY="sk-0123456789abcdef"
    )
    assert repo.git("rev-parse", "work/login") == repo.git("rev-parse", "main")
    assert "sk-0123" not in repo.git("log", "-p", "--all") + json.dumps(calls())


def test_resume_after_a_kill_redoes_no_finished_unit(repo):
    second = UNIT | {"id": "U2", "needs": ["U1"], "proof": ["grep -q paged src/shop/export.py"]}
    run = repo.seal(units=[second, UNIT], allow=["src/**"])
    script(repo, FIX, "kill", {"src/shop/export.py": "paged"})
    repo.run("echo $$ >~/pid; exec git-forge run login --agent scripted --yes", code=-9, TMPDIR=str(Path.home()))
    assert "Parked" in repo.forge("run", "--resume", run)
    assert ["Your unit is U1" in call["prompt"] for call in calls()] == [True, False, False]


def test_an_amended_unit_is_redone_and_no_other(repo):
    second = UNIT | {"id": "U2", "proof": ["grep -q paged src/shop/export.py"]}
    repo.seal(units=[UNIT, second], allow=["src/**"])
    script(repo, FIX, {"src/shop/export.py": "paged"}, {"src/shop/export.py": "paged and sorted"})
    repo.forge("run", "login", "--agent", "scripted", "--yes")
    repo.forge("amend", "login", "--proof", "U2=grep -q sorted src/shop/export.py", "--why", "Sort too", "--yes")
    assert "Parked" in repo.forge("run", "login", "--agent", "scripted", "--yes")
    assert ["Your unit is U2" in call["prompt"] for call in calls()] == [False, True, True]


def test_the_users_checkout_is_never_the_agents(working):
    script(working, FIX)
    assert "git switch -" in working.forge("run", "login", "--agent", "scripted", "--yes", code=2)


def test_an_agent_as_author_leaves_a_spike(repo):
    script(repo, {"src/shop/locks.py": "LIMIT = 6\n"} | STRAY)
    found = repo.json(PROMPT, "--name", "login", "--agent", "scripted")
    assert "+LIMIT = 6" in repo.show("login", "prototype.patch")
    assert "src/shop/locks.py" in found["allow"]
    assert "src/shop/billing.py" not in found["allow"]
    assert repo.git("status", "--porcelain") == ""


def test_a_manual_unit_that_changed_nothing_is_not_accepted(repo):
    run = repo.seal(units=[{"id": "U0", "title": "Look", "covers": ["R1"], "manual": "look at staging"}, UNIT])
    script(repo, {}, FIX)
    repo.forge("run", "login", "--agent", "scripted", "--yes", code=1)
    (entry,) = repo.scope().entries(f"runs/{run}/workflows/U0")
    assert repo.scope().data(f"runs/{run}/workflows/U0/{entry}")["outcome"] == "unchanged"


def test_an_ask_reaches_the_person_and_the_work_is_kept_for_after_the_answer(repo):
    repo.seal()
    script(repo, FIX | {".git-forge-ask.json": "The limit belongs in billing"}, FIX | STRAY)
    assert "asks, in U1: The limit belongs" in repo.forge("run", "login", "--agent", "scripted", "--yes", code=1)
    assert repo.json("status", "login")["asks"] == [{"why": "The limit belongs in billing", "allow": []}]
    repo.forge("amend", "login", "--allow", "src/shop/billing.py", "--why", "So it does", "--yes")
    assert "Parked" in repo.forge("run", "login", "--agent", "scripted", "--yes")
    assert "+    return 429 if failures" in calls()[1]["prompt"]


@pytest.mark.parametrize(
    ("agent", "message"), [("nope", "git config forge.agent.nope.command"), ("broken", "broken exited 3")]
)
def test_an_agent_that_cannot_run(repo, agent, message):
    repo.git("config", "forge.agent.broken.command", "exit 3")
    assert message in repo.forge(PROMPT, "--agent", agent, code=2)
