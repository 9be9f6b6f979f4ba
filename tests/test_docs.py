"""The docs' examples run, and what is generated is current."""

import inspect
import json
import operator
import os
import re
import shutil
import sys
from types import SimpleNamespace

import pytest
from support import FIX, PROMPT, ROOT, STRAY, needs

import gitforge
from gitforge.cli import reference
from gitforge.install import plugin
from gitforge.lifecycle import METRICS
from gitforge.model import seal

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def examples(name, language):
    return blocks(page(name), language)


def sections(name):
    """The text under each heading of a page, up to the next heading."""
    _, *parts = re.split(r"(?m)^##+ (.*)\n", page(name))
    return dict(zip(parts[::2], parts[1::2], strict=True))


def first_cells(text):
    """The code that opens each row of the tables."""
    return re.findall(r"(?m)^\| `([^`]+)`", text)


def test_the_reference_and_the_manual_are_current():
    assert page("commands.md") == reference.markdown(), "run scripts/reference"
    assert (ROOT / "gitforge/data/git-forge.1").read_text() == reference.manual(), "run scripts/reference"


@pytest.mark.parametrize("name", METRICS)
def test_every_metric_is_documented(name):
    assert f"| `{name}` | {METRICS[name]} |" in page("gates.md")


def test_the_plugin_is_current():
    assert {path: (ROOT / path).read_text() for path in plugin.files()} == plugin.files(), "run scripts/reference"


def test_every_setting_is_documented():
    source = "".join(path.read_text() for path in (ROOT / "gitforge").rglob("*.py"))
    used = set(re.findall(r'(?:setting|number|get|flag)\("(forge\.\w+)"', source))
    assert len(used) > 5
    settings = page("settings.md").lower()
    assert [key for key in used if f"`{key.lower()}`" not in settings] == []


def prose(path):
    return re.sub(r"(?s)```.*?```", "", path.read_text())


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", prose(path))
    return [heading.lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("path", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(path)):
        linked = path.parent / target if target else path
        assert linked.is_file()
        if anchor:
            assert anchor in anchors(linked)


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\(docs/([\w.]+)\)", prose(ROOT / "README.md")))
    assert listed == {path.name for path in (ROOT / "docs").glob("*.md")}


def test_the_glossary_has_the_words_that_the_tutorial_sets_in_bold():
    defined = anchors(ROOT / "docs/glossary.md")
    for word in re.findall(r"\*\*(\w[\w ]*)\*\*", prose(ROOT / "docs/tutorial.md")):
        assert word.removesuffix("s").replace(" ", "-") in [term.removesuffix("s") for term in defined]


def test_the_test_vector():
    (vector,) = examples("format.md", "json")
    assert f"`{seal.run_id(json.loads(vector))}`" in page("format.md")
    assert seal.canonical(json.loads(vector)).decode() == vector.strip()


def test_the_recipe_confirms_a_seal_and_no_other(repo):
    run = repo.seal(goal="# Límite\n")
    recipe = ["sh", "-ec", *examples("format.md", "sh"), "-", "forge/login"]
    assert repo.run(recipe) == f"confirmed {run}\n"
    repo.on_scope("echo '# note' >>$(ls runs/*/contract.toml)")
    repo.run(recipe, code=1)


def test_the_example_trio_seals(repo):
    contract, plan = examples("scopes.md", "toml")
    repo.write({"GOAL.md": "Limit logins", "contract.toml": contract, "plan.toml": plan})
    repo.forge("run", "--goal", "GOAL.md", "--plan", "plan.toml", "--yes")


def test_scopes_of_format_1_open_whole(empty):
    empty.sh(f"git fast-import --quiet <{ROOT}/tests/fixtures/format-1.stream && git switch -qf work/login")
    stages = {row["scope"]: row["stage"] for row in empty.json("list")["scopes"]}
    assert stages == {"fix-typo-readme": "drafted", "login": "published"}
    assert empty.json("verify")["scopes"][0]["runs"] == ["run-62de0f1de9df5f72", "run-7f4cee30c899188d"]
    (amendment,) = empty.json("check", "--strict")["amendments"]["login"]
    assert amendment["changes"][0] == "widened: allows src/shop/límite.py"
    report = empty.forge("report", "-o", "-")
    for text in ("test_sixth", "signed off", "approved by Tester", "no other open scope"):
        assert text in report
    assert empty.json("continue", "login")["due"] == []
    assert empty.json("continue", "fix")["allow"] == ["README.md"]


# library.md


def test_the_library_examples(repo):
    auditing, own_step, own_stages = examples("library.md", "python")
    assert "- K1 R1 touches `src/shop/auth.py`" in repo.run([sys.executable, "-c", own_step])
    assert repo.run([sys.executable, "-c", own_stages]) == "coverage is 80; tested needs gte 90\n"
    repo.git("switch", "-qc", "work")
    repo.commit("Add a limit", {"src/shop/limit.py": "def limit():\n    return 5\n"})
    assert repo.run([sys.executable, "-c", auditing]) == "review\nread src/shop/limit.py:2\n"


def test_the_package_exports_exactly_the_documented_names():
    documented = first_cells(sections("library.md")["The names"])
    assert sorted(gitforge.__all__) == sorted(documented)
    for name in documented:
        assert hasattr(gitforge, name)


@pytest.fixture
def library(repo):
    """All that library.md's tables speak of, by the names that they use. Every argument is given by its keyword."""
    markdown = gitforge.markdown
    lifecycle = gitforge.lifecycle
    item = markdown.item(name="K1", text="A risk", paths="`a.py`")
    document = markdown.document("Risks", markdown.Section(title="Risks", items=(item,), prose="Mind these."))
    contexts = []

    def draft(context):
        contexts.append(context)
        return document

    step = gitforge.Step(name="risks", inputs=("plan.html", "prd.md"), output="risks.md", draft=draft)
    store = gitforge.Store.open(path=repo.path)
    pipeline = gitforge.Pipeline(store=store, steps=(*gitforge.DEFAULT_STEPS, step))
    begun = pipeline.new(prompt=PROMPT, name="login", base="main", until="grill")
    scope = pipeline.resume(scope=begun, until="risks")
    check = lifecycle.Check(metric="coverage", op="gte", value=90)
    stages = lifecycle.Lifecycle(stages=(lifecycle.Stage(name="tested", checks=(check,)),))
    return SimpleNamespace(
        **{name: getattr(gitforge, name) for name in gitforge.__all__},
        error=gitforge.Refusal("No", "Ask"),
        result=gitforge.audit(path=repo.path),
        store=store,
        pipeline=pipeline,
        scope=scope,
        context=contexts[0],
        document=document,
        item=item,
        stages=stages,
    )


def test_each_documented_call_takes_the_documented_keywords(library):
    rows = first_cells(page("library.md"))
    assert "pipeline.new(prompt, name=, base=, until=)" in rows
    for row in rows:
        path, is_call, arguments = row.removesuffix(")").partition("(")
        member = operator.attrgetter(path)(library)
        if is_call:
            parameters = [str(parameter) for parameter in inspect.signature(member).parameters.values()]
            actual = [re.match(r"\**\w+", parameter)[0] for parameter in parameters]
            documented = re.findall(r"\**\w+", arguments)
            assert documented == actual[: len(documented)], row


def test_the_documented_calls_do_what_the_page_says(repo, library):
    scope = library.store.resolve(given="log")
    assert scope.name == "login"
    assert scope.tip == repo.git("rev-parse", "forge/login")
    assert scope.run is None
    assert "Mind these." in scope.text(path="risks.md")
    assert scope.text(path="absent.md") is None

    context = library.context
    assert set(context.files) == {"plan.html", "prd.md"}
    assert context.facts.text(path="CHANGES.md") == "# Changes\n"
    (requirement,) = context.document(name="prd.md").items("Requirements")
    assert requirement.id == "R1"
    assert library.item.value(key="paths") == "`a.py`"
    assert library.item.spans(key="paths") == ["a.py"]

    assert library.stages.position(metrics={"coverage": 90}).stage == "tested"
    assert not library.stages.check(stage="tested", metrics={}).passed
    with pytest.raises(library.ForgeError):
        library.store.resolve(given="absent")


# refused.md: each refusal is brought about, compared with the page, and mended by the page's commands.


def without_ids(text):
    return re.sub(r"\b[0-9a-f]{8,}\b", "<id>", text)


def assert_quoted(heading, said):
    (quoted,) = blocks(sections("refused.md")[heading], "text")
    assert without_ids(quoted) in without_ids(said)


def assert_in_table(heading, message, said):
    assert message in map(without_ids, first_cells(sections("refused.md")[heading]))
    assert message in without_ids(said)


def mend(repo, heading, way=0, **env):
    script = blocks(sections("refused.md")[heading], "sh")[way]
    # The reader has a terminal, and answers the question there.
    repo.sh(re.sub(r"(?m)^git forge (run|amend) .*", r"\g<0> --yes", script), **env)


def assert_refused_until_mended(repo, heading, push="origin HEAD", way=0, **env):
    assert_quoted(heading, repo.is_refused(push))
    mend(repo, heading, way, **env)
    repo.pushes(push)


def amend(repo, allow):
    repo.forge("amend", "login", "--allow", allow, "--why", "It is needed", "--yes")


def commit_stamped(repo):
    repo.commit("Limit logins\n\nForge-Scope: login", FIX)


@pytest.mark.parametrize("way", [0, 1], ids=["undo", "amend"])
def test_refused_not_in_allow(working, way):
    working.commit("Tidy up", {"src/shop/export.py": "# Tidy\n"})
    assert_refused_until_mended(working, "Not in allow", way=way)


def test_refused_even_if_undone(repo, origin):
    repo.seal(deny=list(STRAY))
    repo.start()
    repo.commit("Tidy up", FIX | STRAY)
    assert_refused_until_mended(repo, "Even if undone")


def test_refused_not_proven(working):
    working.commit("Limit logins", FIX)
    assert_refused_until_mended(working, "Is not proven", "origin HEAD:main")


def test_refused_no_scope(working):
    working.sh("git switch -q main && git config forge.protect main")
    working.commit("Limit logins", FIX)
    assert_refused_until_mended(working, "Has no scope")


def test_refused_scope_not_here(working):
    working.sh("git push -q origin forge/login && git branch -D forge/login && git branch -rD origin/forge/login")
    commit_stamped(working)
    assert_refused_until_mended(working, "Is not here")


def test_refused_not_sealed(repo, origin):
    repo.forge("new", PROMPT, "--name", "login")
    repo.forge("install")
    repo.git("switch", "-c", "side")
    commit_stamped(repo)
    assert_refused_until_mended(repo, "Is not sealed")


def test_refused_rival_runs(working, origin):
    working.commit("Limit logins", FIX)
    working.forge("sync")
    teammate = origin.clone("teammate")
    amend(teammate, "docs/**")
    teammate.forge("sync")
    amend(working, "README.md")
    working.git("fetch")
    assert_refused_until_mended(working, "Has rival runs")


@needs("ssh-keygen")
def test_refused_not_signed(working, tmp_path):
    working.sh(f"""
        ssh-keygen -q -t ed25519 -N '' -f {tmp_path}/key
        echo "tester@example.com $(cat {tmp_path}/key.pub)" >{tmp_path}/signers
        git config forge.allowedSigners {tmp_path}/signers
        git config gpg.format ssh
        git config user.signingKey {tmp_path}/key
    """)
    working.commit("Limit logins", FIX)
    assert_refused_until_mended(working, "Is not signed")


def test_refused_not_confirmed(working):
    working.on_scope("echo '# note' >>$(ls runs/*/contract.toml)")
    assert_refused_until_mended(working, "Is not confirmed", "origin forge/login")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("git rm -rq runs RUN", "run-<id> would be dropped"),
        ("echo none >RUN", "RUN of login holds no run id"),
        ("git rm -q RUN", "login has runs and no RUN"),
        ("echo 'version = 1' >scope.toml", "login has no valid scope.toml"),
    ],
)
def test_refused_other_damage(working, damage, message):
    working.pushes("origin forge/login")
    working.on_scope(damage)
    assert_in_table("Is not confirmed", message, working.is_refused("origin forge/login"))
    mend(working, "Is not confirmed")
    working.pushes("origin forge/login")


def test_refused_rewinding(working):
    amend(working, "docs/**")
    working.sh("git push -q origin forge/login && git branch -f forge/login forge/login~")
    assert_refused_until_mended(working, "Only moves forward", "--force origin forge/login")


def test_refused_deleting(working, origin):
    working.pushes("origin forge/login")
    assert_quoted("Cannot be deleted", working.is_refused("origin :forge/login"))
    mend(working, "Cannot be deleted")
    assert origin.git("branch", "--list", "forge/login") == ""
    assert origin.scope().closed


def test_refused_secret(working):
    working.on_scope(f"echo ghp_{'a1B2' * 9} >notes.md")
    drop_newest = "sed -i.old '/By hand/d'"
    assert_refused_until_mended(
        working, "Holds a key or a password", "origin forge/login", GIT_SEQUENCE_EDITOR=drop_newest
    )


def test_refused_too_shallow(working, origin):
    working.commit("Limit logins", FIX)
    working.forge("publish", "--yes")
    shallow = origin.clone("shallow", "--depth=1", "--no-single-branch", "--branch=work/login")
    shallow.forge("install")
    shallow.git("config", "forge.protect", "main release")
    assert_refused_until_mended(shallow, "Too shallow", "origin HEAD:refs/heads/release")


def test_refused_list_of_signers(working):
    working.commit("Limit logins", FIX)
    messages = first_cells(sections("refused.md")["The list of signers"])
    for setting, message in zip(["", "signers", f"{working.path}/README.md"], messages, strict=True):
        working.git("config", "forge.allowedSigners", setting)
        working.is_refused(because=message)


def test_refused_newer_format(working):
    working.commit("Limit logins", FIX)
    working.on_scope("echo 'version = 2' >scope.toml")
    assert_quoted("A newer format", working.is_refused())


def test_refused_tool_gone(working, origin):
    working.commit("Limit logins", FIX)
    origin.forge("install")
    for repository in (working, origin):
        repository.git("config", "forge.python", "/gone/python")
    folders = os.environ["PATH"].split(os.pathsep)
    without_the_tool = os.pathsep.join(folder for folder in folders if not shutil.which("git-forge", path=folder))
    assert_quoted("The tool is gone", working.sh("git push origin HEAD", code=1, PATH=without_the_tool))

    ending = "the server needs git-forge again"
    assert f"`{ending}`" in sections("refused.md")["The tool is gone"]
    assert ending in working.sh("git push --no-verify origin HEAD", code=1, PATH=without_the_tool)


def test_refused_unreadable_input(repo):
    assert_quoted("Cannot read its input", repo.forge("on", "pre-push", "origin", "url", stdin="main\n", code=2))


def test_the_notice_of_an_unsent_scope(working, origin):
    working.commit("Limit logins", FIX)
    assert_quoted("Not a refusal", working.pushes())
    mend(working, "Not a refusal")
    assert origin.git("rev-parse", "forge/login") == working.git("rev-parse", "forge/login")
