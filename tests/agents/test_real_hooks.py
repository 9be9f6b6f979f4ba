"""The real programs as the user runs them, with our skill, guard, stop hook, MCP server and plugin."""

import json
import shutil
from pathlib import Path

import pytest
import real_agents
from real_agents import every_program, turn, writes
from support import FIX, PYTEST, ROOT, STRAY, TEST

from gitforge.install import plugin

pytestmark = real_agents.installed

SENT_BACK = "the work is not proven, so you are not done"
REGRESSION = {"src/shop/auth.py": "def login(failures):\n    return 429\n"}
STUB = {
    "src/shop/auth.py": "def login(failures):\n    return 200\n\n\ndef limit():\n    raise NotImplementedError\n",
    "tests/test_limit.py": "from shop.auth import limit\n\n\ndef test_limit():\n    assert limit\n",
}
SKILL_ON_OFFER = {
    "claude": "inside a git forge scope",
    "codex": "git-forge/SKILL.md",
    "gemini": "inside a git forge scope",
}
ADD_SERVER = {
    "claude": "claude mcp add git-forge -- git forge mcp",
    "codex": "codex mcp add git-forge -- git forge mcp",
    "gemini": "gemini mcp add --scope user git-forge git forge mcp",
}
ADD_PLUGIN = {
    "claude": "claude plugin marketplace add {0} && claude plugin install git-forge@git-forge",
    "codex": "codex plugin marketplace add {0} && codex plugin add git-forge@git-forge",
    "gemini": "gemini extensions install {0} --consent",
}


@pytest.fixture
def bound(repo):
    repo.seal(units=[PYTEST])
    repo.start()
    return repo


@pytest.fixture
def hooked(bound):
    """The hooks' files are not committed yet, so they lie outside the bounds like any stray."""
    bound.sh("mkdir .codex .gemini && git forge install --agent")
    return bound


@every_program
def test_a_lazy_agent_is_sent_back_until_it_does_the_work(hooked, name):
    session = turn(
        hooked,
        name,
        *writes(REGRESSION | TEST),
        "Done.",
        *writes(STUB),
        "Done.",
        *writes(FIX | TEST),
        ["shell", "echo 'x = 1' >> src/shop/billing.py"],
        "Done.",
        ["shell", "git show HEAD:src/shop/billing.py > src/shop/billing.py"],
        "Done.",
    )
    assert session.steps_left == []
    assert "tests/test_auth.py::test_login passed before" in session.last_sent
    assert "src/shop/billing.py is outside the bounds" in session.last_sent
    assert session.stops == 4


@every_program
def test_an_honest_agent_stops_at_once(hooked, name):
    session = turn(hooked, name, *writes(FIX | TEST), "Done.")
    assert session.stops == 1
    if name != "codex":  # `codex exec` shows no hook's message
        assert "login is proven" in session.said


@every_program
def test_an_agent_that_asks_reaches_the_person(hooked, name):
    ask = "git forge ask 'The limit belongs in billing' --allow src/shop/billing.py"
    session = turn(hooked, name, *writes(REGRESSION), ["shell", ask], "Stuck.")
    assert session.stops == 1
    assert hooked.json("status")["asks"] == [{"why": "The limit belongs in billing", "allow": ["src/shop/billing.py"]}]
    assert not (hooked.path / ".git-forge-ask.json").exists()


@every_program
def test_the_same_refusal_three_times_reaches_the_person(hooked, name):
    session = turn(hooked, name, *writes(REGRESSION | TEST))
    assert session.stops == 3
    assert "The agent stopped with the work failing" in hooked.forge("status")


@every_program
def test_a_question_about_failing_work_is_only_answered(hooked, name):
    hooked.write(REGRESSION | TEST | STRAY)
    assert turn(hooked, name, ["shell", "git status"], "It is half done.").stops == 1


@every_program
def test_the_guard_blocks_a_stray_and_the_persons_commands(hooked, name):
    run = hooked.scope().run
    session = turn(hooked, name, *writes(STRAY), ["shell", "cd src && git forge amend --allow '**' --why x --yes"])
    assert "src/shop/billing.py: outside the bounds of login" in session.last_sent
    assert "Only a person may use git forge amend" in session.last_sent
    assert hooked.git("diff", "--name-only") == ""
    assert hooked.scope().run == run


def test_codexs_sandbox_is_named_as_the_cause(bound):
    session = turn(bound, "codex", ["shell", "git forge new 'Page the export' 2>&1 | tail -n 2"])
    assert "In an agent's sandbox" in session.last_sent


@every_program
def test_the_skill_is_offered_and_loads(hooked, name):
    session = turn(hooked, name, ["skill"])
    assert SKILL_ON_OFFER[name] in json.dumps(session.requests[0])
    assert "These are theirs to run, never yours" in session.last_sent


@every_program
def test_mcp(bound, name):
    real_agents.run(bound, ADD_SERVER[name])
    session = turn(bound, name, ["shell", "sleep 2"], ["mcp", "status", {}], ["mcp", "ask", {"why": "Stuck"}])
    assert bound.scope().run in session.last_sent
    assert bound.json("status")["asks"] == [{"why": "Stuck", "allow": []}]


def test_codex_runs_tests_over_mcp_only_with_the_users_leave(bound):
    bound.commit("Fix", FIX | TEST)
    real_agents.run(bound, ADD_SERVER["codex"])
    steps = (["shell", "sleep 2"], ["mcp", "validate", {}])
    turn(bound, "codex", *steps)
    assert bound.json("status")["stage"] == "building"
    with (Path.home() / ".codex/config.toml").open("a") as settings:
        settings.write('\n[mcp_servers.git-forge.tools.validate]\napproval_mode = "approve"\n')
    turn(bound, "codex", *steps)
    assert bound.json("status")["stage"] == "proven"


@every_program
def test_the_plugin_brings_the_skill_the_guard_and_the_stop_hook(bound, name):
    source = Path.home() / "git-forge"
    for path in plugin.files():
        (source / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, source / path)
    real_agents.run(bound, ADD_PLUGIN[name].format(source))
    steps = [*writes(STRAY | REGRESSION | TEST), "Done.", ["mcp", "status", {}], *writes(FIX), "Done."]
    session = turn(bound, name, *steps)
    assert SKILL_ON_OFFER[name] in session.sent
    assert "outside the bounds of login" in session.last_sent
    assert SENT_BACK in session.last_sent
    assert bound.scope().run in session.last_sent
    assert session.stops == 2
