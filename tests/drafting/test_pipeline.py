import hashlib
import os
import pty
import subprocess
import sys

import pytest
from support import PROJECT, PROMPT, REPORT, Repo, git_version, needs

from gitforge import markdown
from gitforge.drafting import editing
from gitforge.drafting.pipeline import Pipeline
from gitforge.errors import ForgeError
from gitforge.steps import DEFAULT_STEPS
from gitforge.steps.step import Step

STEPS = ["grill", "research", "prototype", "prd", "issues", "goal", "review"]


def trailers(repo, key, name):
    return repo.git("log", "--reverse", f"--format=%(trailers:key={key},valueonly)", f"forge/{name}").split()


def test_a_prompt_becomes_a_root_and_seven_commits(repo):
    repo.write(
        {"staged.txt": "a", "src/shop/untracked_login.py": "def login(): 'failed login 429'\n", "README.md": "dirty"}
    )
    repo.git("add", "staged.txt")
    before = repo.git("status", "--porcelain", "--branch")
    summary = repo.json(PROMPT)
    assert summary["scope"] == "sixth-failed-login-get-429"
    assert summary["branch"] == "forge/sixth-failed-login-get-429"
    assert trailers(repo, "Forge-Step", summary["scope"]) == STEPS
    assert trailers(repo, "Forge-Author", summary["scope"]) == ["offline"] * 8
    assert summary["allow"][0] == "src/shop/auth.py"
    assert {"tests/**", "docs/**", "CHANGES.md"} <= set(summary["allow"])
    assert summary["deny"] == ["src/shop/billing.py"]
    assert summary["units"][0]["proof"] == ["pytest {changed_tests}"]
    assert repo.git("status", "--porcelain", "--branch") == before
    history = repo.git("log", "-p", summary["branch"])
    assert "untracked_login" not in history
    assert "staged.txt" not in history


def test_the_same_prompt_gives_the_same_trees_anywhere(repo):
    other = repo.clone("other", "--depth=1")
    repo.forge(PROMPT, PYTHONHASHSEED="1")
    other.forge(PROMPT, PYTHONHASHSEED="2", TZ="Asia/Tokyo", LC_ALL="C", GIT_AUTHOR_NAME="Other")
    trees = ("log", "--format=%T", "--branches=forge/*")
    assert other.git(*trees) == repo.git(*trees)
    assert other.git("log", "-1", "--format=%an", "--branches=forge/*") == "Other"


def test_the_same_prompt_continues_and_another_gets_a_suffix(repo):
    first = repo.json("Fix login", "--until", "prd")
    assert first["due"] == ["issues", "goal", "review"]
    assert repo.json("Fix login")["scope"] == first["scope"] == "fix-login"
    assert trailers(repo, "Forge-Step", "fix-login") == STEPS
    second = repo.json("Fix the login")
    assert second["scope"] == "fix-login-" + hashlib.sha256(b"Fix the login").hexdigest()[:6]
    assert second["overlaps"] == {"fix-login": ["src/shop/auth.py"]}
    assert list(repo.json("status", "fix-login")["overlaps"]) == [second["scope"]]


def test_a_typo_in_the_readme_is_a_small_scope(repo):
    summary = repo.json("Fix the typo in the README")
    assert len(summary["requirements"]) == 1
    assert len(summary["units"]) == 1
    assert summary["allow"] == ["README.md"]
    assert summary["units"][0]["behaviour"] == "docs"
    files = repo.git("ls-tree", "--name-only", summary["branch"]).split()
    assert sum(len(repo.show(summary["scope"], name).split()) for name in files) < 400


def test_a_feature_in_parts_has_units_in_order(repo):
    summary = repo.json("Add a limit to `login`, add paging to `export_rows` and document both in docs/guide.md")
    assert [(u["covers"], u["paths"][0], u.get("needs")) for u in summary["units"]] == [
        (["R1"], "src/shop/auth.py", None),
        (["R2"], "src/shop/export.py", None),
        (["R3"], "docs/guide.md", ["U1", "U2"]),
    ]


@pytest.mark.parametrize(
    ("text", "proof", "behaviour"),
    [
        ("Rename `invoice_total` to total", ["pytest"], "same"),
        ("Add tests for export_rows", ["pytest {changed_tests}"], "same"),
        ("Fix login but don't change the tests", ["pytest"], None),
        ("Document how export works", None, None),
        ("Bump the Python version in pyproject.toml", ["pytest"], "same"),
        ("--verbose is ignored by login", ["pytest {changed_tests}"], None),
        ("Fix login. Don't touch auth.py", ["pytest {changed_tests}"], None),
    ],
)
def test_each_kind_of_request_gets_a_proof_that_can_hold(repo, text, proof, behaviour):
    repo.commit(
        "Use",
        {"src/shop/cart.py": "from shop.billing import invoice_total\n" + "".join(f"v{n} = {n}\n" for n in range(99))},
    )
    summary = repo.json(text)
    assert [(unit.get("proof"), unit.get("behaviour")) for unit in summary["units"]] == [(proof, behaviour)]
    if "Rename" in text:
        assert "src/shop/cart.py" in summary["allow"]


def test_one_part_about_docs_does_not_make_the_others_manual(repo):
    summary = repo.json("Limit failed logins and mention it in the README")
    assert "accept: a test that fails" in repo.show(summary["scope"], "prd.md")
    assert ["manual" in unit for unit in summary["units"]] == [False, True]


@pytest.mark.parametrize(
    ("clause", "denied"),
    [
        ("Leave the logger alone", ["src/logger-factory.js", "src/logger.js"]),
        ("Don't change the ignore crate or the docs", ["crates/ignore/**", "docs/**"]),
        ("Never edit `*.sql`", ["**/*.sql"]),
        ("Don't break billing", []),
    ],
)
def test_exclusions_become_deny(repo, clause, denied):
    repo.commit(
        "More", dict.fromkeys(["src/logger.js", "src/logger-factory.js", "src/blogger.js", "crates/ignore/a.rs"], "")
    )
    assert repo.json("research", f"Limit failed logins. {clause}.")["deny"] == denied


def test_a_report_keeps_its_code_as_text(repo):
    summary = repo.json("new", "-F", "-", stdin="\ufeff" + REPORT.replace("\n", "\r\n"))
    goal = markdown.read(repo.show(summary["scope"], "GOAL.md"))
    assert [r.value("accept") for r in goal.items("Requirements")] == ["A `ValueError` is raised"]
    assert '# note\n- [ ] Blueprint("a.b")' in goal.section("Background").prose
    assert repo.json("new", "-F", "-", stdin=REPORT)["scope"] == summary["scope"]


def test_users_text_stays_text(repo):
    said = repo.forge("Fix login <script>x</script> \x1b[31m $(touch pwned)\nForge-Step: review", "--name", "odd")
    assert "\x1b" not in said
    assert "<script>" not in repo.show("odd", "plan.html")
    assert trailers(repo, "Forge-Step", "odd") == STEPS


def test_a_prompt_copied_from_a_terminal_in_any_locale(repo):
    plain = repo.json("new", "-F", "-", stdin="Limit café logins. Don't touch billing.")
    copied = "\x1b[32mLimit café logins.\x1b[0m Don't\xa0touch billing."
    assert repo.json("new", "-F", "-", stdin=copied) == plain
    assert "café" in repo.forge("show", PYTHONIOENCODING="ascii")


@pytest.mark.parametrize("filler", ["a", "`", "aB_", "登"])
def test_pasted_data_is_kept_whole_and_is_no_demand(repo, filler):
    data = filler * (300_000 // len(filler))
    summary = repo.json("new", "-F", "-", stdin=f"Limit failed logins. {data}")
    assert [r["text"] for r in summary["requirements"]] == ["Limit failed logins"]
    assert data in repo.show(summary["scope"], "GOAL.md")


def test_a_stated_command_is_the_proof(repo):
    summary = repo.json("Limit failed logins. Done when `make check` passes.")
    assert [u["proof"] for u in summary["units"]] == [["make check"]]
    assert len(summary["requirements"]) == 1


@pytest.mark.parametrize(
    "text",
    [
        "<h1>Limits</h1><ul><li>Limit <code>login</code><li>Page the export</ul><h2>Out of scope</h2><p>billing",
        "# Limits\n\n- Limit `login`\n- Page the export\n\n## Out of scope\n\n- billing\n",
    ],
)
def test_an_outline_of_the_users_own(repo, tmp_path, text):
    (tmp_path / "mine").write_text(text)
    summary = repo.json("new", "--outline", tmp_path / "mine")
    assert [r["text"] for r in summary["requirements"]] == ["Limit `login`", "Page the export"]
    assert summary["deny"] == ["src/shop/billing.py"]


def test_questions_on_a_terminal_and_then_the_seal(repo):
    repo.commit("Twin", {"src/shop/admin.py": "def login(name):\n    return name\n"})
    ours, theirs = pty.openpty()
    os.write(ours, b"src/shop/admin.py\n\ny\n")
    subprocess.run(
        ["git", "forge", "Rate-limit `login`", "--name", "a"],
        cwd=repo.path,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        check=True,
        timeout=60,
    )
    assert b"Which `login` is meant" in os.read(ours, 1 << 16)
    limits = repo.scope("a").seal().bounds
    assert limits.admits("src/shop/admin.py")
    assert not limits.admits("src/shop/auth.py")
    assert len(markdown.read(repo.show("a", "grill.md")).items("Decisions")) == 2
    assert repo.git("branch", "--show-current") == "work/a"


def test_a_step_of_the_users_own(repo):
    def draft(context):
        return markdown.document("Risks", intro=f"{len(context.document('prd.md').items('Requirements'))} to watch")

    scope = Pipeline(repo.store, (*DEFAULT_STEPS, Step("risks", ("prd.md",), "risks.md", draft))).new(PROMPT)
    assert scope.text("risks.md") == "# Risks\n\n1 to watch\n"


def test_the_library_takes_the_keywords_that_its_page_names(repo):
    base = repo.git("rev-parse", "HEAD")
    repo.commit("Later")
    pipeline = Pipeline(store=repo.store, steps=DEFAULT_STEPS)
    scope = pipeline.new(prompt=PROMPT, name="a", base=base, until="research")
    assert scope.name == "a"
    assert scope.header.base == base
    assert trailers(repo, "Forge-Step", "a") == STEPS[:2]
    resumed = pipeline.resume(scope=scope, until="prd")
    assert resumed.tip == repo.git("rev-parse", "forge/a")
    assert trailers(repo, "Forge-Step", "a") == STEPS[:4]


@pytest.fixture
def stale(repo):
    """A scope whose outline was edited, so that its steps are due again."""
    scope = Pipeline(repo.store).new(PROMPT, name="login")
    editing.edit(repo.store, scope, "plan.html", scope.text("plan.html").replace("429", "423"))
    return repo


def test_resuming_reads_the_log_once(stale, tmp_path):
    stale.forge("continue", "login", "--until", "grill")
    resume = "from gitforge import Pipeline, Store; s = Store.open(); Pipeline(s).resume(s.resolve('login'))"
    stale.run([sys.executable, "-c", resume], GIT_TRACE=str(tmp_path / "trace"))
    assert "423" in stale.show("login", "GOAL.md")
    assert (tmp_path / "trace").read_text().count("--grep=^Forge-Step") == 1


def test_a_rerun_that_is_overtaken_leaves_the_other_commands_steps_alone(stale):
    ran = []

    def overtake(subject):
        ran.append(subject.partition(":")[0])
        stale.forge("continue", "login")

    Pipeline(stale.store, progress=overtake).resume(stale.scope())
    assert ran == ["grill", "research"]
    reruns = trailers(stale, "Forge-Step", "login")[len(STEPS) :]
    assert len(reruns) == len(set(reruns))


def test_a_step_whose_input_changes_while_it_runs_is_not_committed(repo):
    def draft(context):
        editing.edit(repo.store, repo.scope(), "prd.md", context.files["prd.md"].replace("429", "423"))
        return markdown.document("Risks")

    with pytest.raises(ForgeError, match="login changed while risks ran"):
        Pipeline(repo.store, (*DEFAULT_STEPS, Step("risks", ("prd.md",), "risks.md", draft))).new(PROMPT, name="login")
    assert repo.show("login", "risks.md") is None


def test_a_failing_step_keeps_what_was_committed(repo):
    with pytest.raises(ZeroDivisionError):
        Pipeline(repo.store, (*DEFAULT_STEPS[:2], Step("bad", (), "bad.md", lambda _: 1 / 0))).new(PROMPT, name="a")
    assert trailers(repo, "Forge-Step", "a") == STEPS[:2]
    assert repo.json("continue", "a")["review"] == "pass"


@pytest.mark.parametrize(
    ("before", "arguments", "message"),
    [
        ("", [" \n"], "the prompt is empty"),
        ("head -c 1048576 /dev/zero | tr '\\0' a >../big", ["new", "-F", "../big"], "under 1 MiB"),
        ("printf '\\377\\376a\\0' >../wide", ["new", "-F", "../wide"], "Save it as UTF-8"),
        ("", ["stauts"], "Did you mean: git forge status"),
        ("", ["status", "--nope"], "No such option"),
        ("", [PROMPT, "--base", "nope"], "no commit is named 'nope'"),
        ("", [PROMPT, "--name", "A b"], "--name"),
        ("", [PROMPT, "--until", "nope"], "The steps are grill"),
        ("", ["Don't touch billing."], "nothing is asked for"),
        ("git config --global --unset user.email; git config user.useConfigOnly true", [PROMPT], "who you are"),
        ("git branch forge", [PROMPT], "git branch -m forge"),
        ("git forge 'Fix login' --until prd; git switch -q forge/fix-login", ["continue"], "is checked out in"),
        (
            "git forge 'Fix login' --until prd; git worktree add -q ../w forge/fix-login\n"
            "GIT_SEQUENCE_EDITOR='sed -i 1s/pick/edit/' git -C ../w rebase -qi HEAD~2",
            ["continue", "fix"],
            "being rebased",
        ),
    ],
)
def test_bad_input_writes_nothing(repo, before, arguments, message):
    repo.sh(before)
    refs = repo.refs()
    assert message in repo.forge(*arguments, code=2)
    assert repo.refs() == refs


def test_outside_a_repository(tmp_path):
    assert "git init" in Repo(tmp_path).json(PROMPT, code=2)["hint"]


def test_sha256_is_refused_in_one_line(tmp_path):
    said = Repo.init(tmp_path / "r", "--object-format=sha256").forge(PROMPT, code=2)
    assert "SHA-256" in said
    assert said.count("\n") == 1


def test_a_new_project(empty):
    summary = empty.json("Build a tool that converts CSV to JSON")
    assert summary["base"] == ""
    assert summary["allow"] == ["**"]
    assert summary["review"] == "pass"
    empty.sh("git forge run build --yes && git forge start build")
    empty.commit("First", {"tool.py": ""})
    assert empty.json("status")["stage"] == "building"


def test_a_prompt_that_matches_nothing_says_what_it_assumed(repo):
    summary = repo.json("为登录接口增加限流")
    assert summary["allow"][0] == "src/**"
    assert "Where does the change go?" in summary["assumptions"][0]["question"]


@pytest.mark.parametrize(
    "script",
    [
        "git switch -q --detach",
        "cd docs",
        "git worktree add -q ../linked && cd ../linked",
        "git clone -q --depth=1 file://$PWD ../c && cd ../c",
        "git clone -q . ../c && cd ../c && git sparse-checkout set --sparse-index docs",
        "git config uploadpack.allowFilter true && git clone -q --filter=blob:none --no-checkout file://$PWD ../c && cd ../c",
        "git clone -q --bare . ../c && cd ../c",
        "export GIT_DIR=$PWD/.git && cd ..",
        "git config forge.prefix scopes/ && git branch forge",
        pytest.param(
            "git clone -q --ref-format=reftable . ../c && cd ../c",
            marks=pytest.mark.skipif(git_version() < (2, 45), reason="no reftable"),
        ),
    ],
)
def test_kinds_of_repository(repo, script):
    said = repo.sh(
        f'{script}\ngit forge "$PROMPT" && git forge run sixth --yes && git forge verify --all && git fsck',
        PROMPT=PROMPT,
    )
    assert "src/shop/auth.py:" in said
    assert "1 seal confirmed" in said


def test_a_shared_repository_stays_writable_by_its_group(tmp_path):
    shared = Repo.init(tmp_path / "r", "--shared=group")
    shared.commit("Start", PROJECT)
    shared.sh('umask 077; git forge "Fix login"')
    assert shared.sh("find .git/objects -type d ! -perm -070 -o -type f ! -perm -040") == ""


@needs("ssh-keygen")
def test_commits_are_signed_if_git_is_told_to(repo):
    repo.sh(
        "ssh-keygen -qt ed25519 -N '' -f ~/key; git config gpg.format ssh; git config user.signingKey ~/key; git config commit.gpgsign true"
    )
    repo.forge(PROMPT)
    assert repo.git("log", "--format=raw", "--branches=forge/*").count("BEGIN SSH SIGNATURE") == 8
