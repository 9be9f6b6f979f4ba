import hashlib
import json
import tomllib

import pytest
from support import FIX, STRAY, UNIT, trio

FILES = ("run", "--goal", "../in/GOAL.md", "--plan", "../in/plan.toml")


def put(repo, given=None):
    repo.write({f"../in/{name}": text for name, text in (given or trio()).copies("plan").items()})


def test_three_files_are_sealed_in_one_commit_under_the_specified_id(repo):
    given = trio(goal="# Límite 限流\n")
    put(repo, given)
    sealed = repo.json(*FILES, "--yes", "--name", "a")
    values = {
        "contract": tomllib.loads(given.contract.text),
        "goal": given.goal,
        "plan": tomllib.loads(given.plan.text),
        "planPath": "plan.toml",
    }
    text = json.dumps(values, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    assert sealed["run"] == "run-" + hashlib.sha256(text.encode()).hexdigest()[:16]
    inside = ["GOAL.md", "LOOP-LOG.md", "contract.toml", "forge.plan.toml", "meta.json", "review.md"]
    inside += [f"{drawer}/.gitkeep" for drawer in ("council", "units", "workflows", "park", "course", "reports")]
    expected = {"GOAL.md", "RUN", "contract.toml", "plan.toml", *(f"runs/{sealed['run']}/{name}" for name in inside)}
    assert set(repo.git("show", "--name-only", "--format=", "forge/a").split()) == expected
    refs = repo.refs()
    repo.git("config", "core.autocrlf", "true")
    repo.write({f"../in/{name}": "\ufeff" + text.replace("\n", "\r\n") for name, text in given.copies("plan").items()})
    assert repo.json(*FILES, "--yes", "--name", "a")["run"] == sealed["run"]
    assert repo.refs() == refs


def test_json_files_keep_their_extension_and_the_plan_its_name(repo):
    given = trio()
    repo.write(
        {
            "../g.md": given.goal,
            "../c.json": json.dumps(given.contract.data()),
            "../my.JSON": json.dumps(given.plan.data()),
        }
    )
    sealed = repo.json("run", "--goal", "../g.md", "--plan", "../my.JSON", "--contract", "../c.json", "--yes")
    assert repo.scope(sealed["run"]).seal().plan_path == "my.JSON"
    assert {"contract.json", "forge.plan.json"} <= set(repo.scope(sealed["run"]).entries(f"runs/{sealed['run']}"))
    repo.forge("run", "--resume", sealed["run"])
    assert repo.json("amend", "limit", "--allow", "docs", "--why", "w", "--yes")["run"] != sealed["run"]


def test_with_no_terminal_it_shows_the_commands_and_needs_yes(repo):
    put(repo, trio(setup=["make deps"]))
    refs = repo.refs()
    said = repo.forge(*FILES, code=2, stdin="y\n")
    assert "make deps" in said
    assert UNIT["proof"][0] in said
    assert "--yes" in said
    assert repo.refs() == refs


@pytest.mark.parametrize(
    ("file", "old", "new", "code", "message"),
    [
        ("GOAL.md", "# Limit logins", " ", 2, "the goal is empty"),
        ("contract.toml", "deny", "denied", 2, "contract.toml: bounds.denied: unknown key"),
        ("contract.toml", "deny = []", 'deny = "a"', 2, "contract.toml: bounds.deny: write a valid list"),
        ("contract.toml", '"tests/**"', '"/tests"', 2, "bounds.allow[1]: '/tests' is not a plain path"),
        ("contract.toml", "version = 1", "version = 2", 2, "Upgrade git-forge"),
        ("contract.toml", "version = 1", "version = true", 2, "Write version = 1"),
        (
            "contract.toml",
            "checks = []",
            'checks = [{stage="proven", metric="size", op="lt", value=1}]',
            2,
            "'size' is unknown",
        ),
        (
            "contract.toml",
            "checks = []",
            'checks = [{stage="proven", metric="units", op="lt", value=nan}]',
            2,
            "finite",
        ),
        ("contract.toml", '"tests/**"', '"**"', 1, "admits everything"),
        ("contract.toml", "deny = []", 'deny = ["src/Shop/Billing.py"]', 1, "match its case"),
        (
            "contract.toml",
            "checks = []",
            'checks = [{stage="sealed", metric="units", op="gt", value=1}]',
            1,
            "contract.toml: units: 1, but the contract asks for more than 1\n",
        ),
        ("plan.toml", '"R1",', "", 1, "plan.toml: no unit covers R1"),
        ("plan.toml", 'id = "U1"', 'id = "U1"\nneeds = ["U1"]', 1, "cycle, U1 -> U1"),
        ("plan.toml", 'id = "U1"', 'id = "U1"\npaths = ["docs/**"]', 1, "docs/** is not in allow"),
        ("plan.toml", 'id = "U1"', 'id = "../U1"', 2, "is no id"),
        ("plan.toml", 'id = "U1"', 'id = "U1"\nmanual = "look"', 2, "either proof"),
        ("plan.toml", "grep -q 429", "echo", 1, "cannot fail"),
        ("plan.toml", "grep -q 429", "sh -c 'pytest {changed_tests}'", 2, "inside quotes"),
    ],
)
def test_a_bad_trio_writes_nothing(repo, file, old, new, code, message):
    put(repo)
    text = (repo.path / "../in" / file).read_text()
    refs = repo.refs()
    assert old in text
    repo.write({f"../in/{file}": text.replace(old, new)})
    assert message in repo.forge(*FILES, "--yes", code=code)
    assert repo.refs() == refs


def test_a_deny_that_matches_nothing_is_flagged(repo):
    put(repo, trio(deny=["src/biling"]))
    assert "matches no file" in repo.forge(*FILES, "--yes")


@pytest.mark.parametrize(
    ("changed", "name"), [({"goal": "# Other\n"}, "goal"), ({"allow": ["src"]}, "contract"), ({"setup": ["x"]}, "plan")]
)
def test_resume_compares_first_and_writes_nothing(repo, changed, name):
    put(repo)
    run = repo.json(*FILES, "--yes")["run"]
    refs = repo.refs()
    assert "git forge start" in repo.forge(*FILES, "--resume", run)
    put(repo, trio(**changed))
    said = repo.forge(*FILES, "--resume", run, code=1)
    assert f"resume mismatch: {name}\n--- sealed {name}" in said
    assert repo.refs() == refs


def test_amend_seals_a_successor_in_one_commit(working):
    first = working.scope().run
    working.on_scope("sed -i '1i # keep me' contract.toml")
    working.commit("Stray", STRAY)
    assert "--yes" in working.forge("amend", "--allow", "src/shop/billing.py", "--why", "x", code=2)
    tip = working.scope().tip
    second = working.json(
        "amend", "--allow", "src/shop/billing.py", "--proof", "U1=make t", "--why", "totals\nForge-Run: x", "--yes"
    )["run"]
    assert working.git("log", "--format=%(trailers:only)", f"{tip}..forge/login").split("\n") == [
        f"Forge-Run: {second}", f"Forge-Supersedes: {first}", "Forge-Reason: totals Forge-Run: x",
    ]  # fmt: skip
    assert "# keep me" in working.show("login", "contract.toml")
    assert working.scope().seal().plan["units"][0]["proof"] == ["make t"]
    assert "widened: allows src/shop/billing.py" in working.forge("check")
    assert f"superseded by {second}" in working.forge("run", "--resume", first, code=1)
    assert working.json("verify")["scopes"][0]["runs"] == sorted([first, second])


def test_allowing_what_is_denied(repo):
    repo.seal(deny=["src/shop"])
    assert "would stay denied by src/shop" in repo.forge(
        "amend", "login", "--allow", "src/shop/export.py", "--why", "w", "--yes", code=2
    )
    repo.forge("amend", "login", "--allow", "src/shop", "--why", "w", "--yes")
    assert repo.scope().seal().bounds.admits("src/shop/export.py")


@pytest.mark.parametrize(
    "script",
    [
        "echo >>$(ls runs/*/GOAL.md)",
        "sed -i s/tests/src/ runs/*/contract.toml runs/*/meta.json",
        "rm runs/*/forge.plan.toml",
        "echo '[' >$(ls runs/*/meta.json)",
        "echo ../x >RUN",
        "rm RUN",
    ],
)
def test_a_changed_seal_fails_verify_resume_and_the_push(working, script):
    run = working.scope().run
    working.on_scope(script)
    working.commit("Fix", FIX)
    working.forge("verify", code=1)
    working.forge("verify", "--all", code=1)
    working.forge("run", "login", "--resume", run, code=1)
    working.is_refused()
    working.is_refused("origin forge/login")
    assert len(working.json("list")["scopes"]) == 1


def test_a_newer_format_asks_for_an_upgrade(working):
    working.on_scope("sed -i 's/version = 1/version = 2/' scope.toml")
    assert "Upgrade git-forge" in working.forge("status", code=2)
    assert "Upgrade git-forge" in working.forge("list")
    working.commit("Fix", FIX)
    working.is_refused(because="Upgrade git-forge")


def test_stages_follow_the_work_and_the_contracts_checks(repo, origin):
    def stages():
        return repo.json("status", "login")["stage"], [row["stage"] for row in repo.json("list")["scopes"]]

    repo.seal(checks=[{"stage": "proven", "metric": "lines_changed", "op": "lte", "value": 3}])
    assert stages() == ("sealed", ["sealed"])
    repo.start()
    repo.commit("Fix", FIX | {"tests/long.txt": "a\n" * 9})
    assert "lines changed: 12, but the contract asks for at most 3" in repo.forge("validate", code=1)
    assert stages() == ("building", ["building"])
    repo.commit("Trim", {"tests/long.txt": None})
    repo.forge("validate")
    assert stages() == ("proven", ["proven"])
    repo.forge("publish", "--yes")
    assert stages() == ("published", ["published"])
    repo.sh(
        "git switch -q main && git merge -q work/login && git branch -qD work/login && git push -q origin :work/login"
    )
    repo.commit("Later", STRAY)
    assert stages() == ("merged", ["merged"])
    repo.forge("close", "login")
    assert repo.json("list")["scopes"] == []
    assert len(repo.json("list", "--all")["scopes"]) == 1


def test_start_needs_a_seal_and_honours_a_pinned_base(repo):
    repo.commit("Later", FIX)
    repo.forge("Fix login", "--base", "HEAD~")
    assert "git forge run fix-login" in repo.forge("start", "fix", code=1)
    assert "is not sealed" in repo.forge("verify", "fix", code=1)
    assert repo.json("verify", "--all")["passed"]
    repo.sh("git forge run fix --yes && git forge start fix")
    assert repo.git("rev-parse", "HEAD") == repo.git("rev-parse", "main~")


def test_an_ambiguous_prefix_is_not_guessed(repo):
    repo.seal("login-a")
    repo.seal("login-b")
    assert "could be login-a, login-b" in repo.forge("status", "login", code=2)
    assert "not bound" in repo.forge("status", code=2)


@pytest.mark.parametrize(
    "command",
    ["validate", "prove", "publish --yes", "council", "verify", "run --yes", "amend --allow docs --why w --yes", "close", "start", "continue", "drop", "edit GOAL.md"],
)  # fmt: skip
def test_a_command_that_acts_never_guesses_its_scope(working, origin, command):
    working.commit("Fix", FIX)
    working.git("switch", "-qc", "other", "main")
    refs_here = working.refs()
    refs_there = origin.refs()
    assert "Open now: login" in working.forge(*command.split(), code=2)
    assert working.refs() == refs_here
    assert origin.refs() == refs_there


def test_a_branch_cut_from_the_work_is_what_gets_published(working, origin):
    working.git("switch", "-qc", "mine")
    working.commit("Fix", FIX)
    assert working.json("publish", "--yes")["pushed"] == "origin/mine"
