"""What an agent is really given: its files, environment and input."""

import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from support import FIX, PROMPT, Repo

from gitforge.agents.driver import AgentAuthor
from gitforge.verdict.checkout import Needs, throwaway

STAND_IN = """
import json, os, re, subprocess, sys
from pathlib import Path
prompt = sys.stdin.read()
given = {
    "files": [
        os.path.relpath(os.path.join(folder, name))
        for folder, folders, names in os.walk(".")
        for name in folders + names
    ],
    "path": os.environ["PATH"].split(os.pathsep),
    "attachments_off": os.environ.get("CLAUDE_CODE_DISABLE_ATTACHMENTS"),
    "prompt": prompt,
    "status": subprocess.check_output(["git", "status", "--porcelain"], text=True),
}
(Path.home() / "given").write_text(json.dumps(given))
if draft := re.search(r"The draft:\\n(.*)", prompt):
    print(draft[1])
    sys.exit()
for name, text in json.loads((Path.home() / "edits").read_text()).items():
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
"""

SETTINGS = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude/agents/reviewer.md",
    ".agents/skills/deploy/agents/openai.yaml",
    ".mcp.json",
    ".codex/config.toml",
    ".gemini/settings.json",
    ".env",
    "src/.claude/skills/deploy/SKILL.md",
    "src/.env",
    "docs/.Gemini/settings.json",
    "docs/.MCP.json",
]


class Given(NamedTuple):
    files: list[str]
    path: list[str]
    attachments_off: str | None
    prompt: str
    status: str


@pytest.fixture(autouse=True)
def stand_ins(isolated: None, repo: Repo, monkeypatch: pytest.MonkeyPatch) -> None:
    """The three programs, and the user's own agent `mine`, whose command does not say which of them it calls."""
    folder = Path.home() / "bin"
    folder.mkdir()
    for name in ("claude", "codex", "gemini", "wrapper"):
        (folder / name).write_text(f"#!{sys.executable}{STAND_IN}")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("CLAUDE_CODE_DISABLE_ATTACHMENTS", raising=False)
    repo.git("config", "forge.agent.mine.command", "wrapper")
    will_write(FIX)


@pytest.fixture
def note() -> Path:
    """A file outside the repository."""
    path = Path.home() / "note.txt"
    path.write_text("private")
    return path


def will_write(files: dict[str, str]) -> None:
    (Path.home() / "edits").write_text(json.dumps(files))


def given() -> Given:
    return Given(**json.loads((Path.home() / "given").read_text()))


def ask(repo: Repo, name: str = "mine", prompt: str = PROMPT) -> None:
    AgentAuthor(repo.store.git, name, print).complete(prompt, {}, repo.git("rev-parse", "HEAD"))


def work(repo: Repo, name: str = "mine", prompt: str = PROMPT, setup: tuple[str, ...] = ()) -> list[str]:
    """Returns the paths that the agent's work changes."""
    git = repo.store.git
    with throwaway(git, repo.git("rev-parse", "HEAD"), Needs(setup), "agent", print) as checkout:
        tree = AgentAuthor(git, name, print).work(checkout, prompt).tree
    return repo.git("diff", "--name-only", "HEAD", tree).splitlines()


def commit_link(repo: Repo, name: str, target: Path | str) -> None:
    (repo.path / name).symlink_to(target)
    repo.commit("Link")


both_jobs = pytest.mark.parametrize("job", [ask, work])


@both_jobs
def test_tracked_settings_are_hidden(repo, job):
    repo.commit("Settings", dict.fromkeys(SETTINGS, "{}"))
    job(repo)
    assert set(SETTINGS).isdisjoint(given().files)


def test_names_that_only_look_like_settings_stay(repo):
    alike = [".env.example", "docs/claude/settings.json", "mcp.json"]
    repo.commit("Alike", dict.fromkeys(alike, "{}"))
    ask(repo)
    assert set(alike) <= set(given().files)


def test_hiding_is_no_change(repo, note):
    repo.write(dict.fromkeys(SETTINGS, "{}") | {"GEMINI.md": f"@{note}"})
    commit_link(repo, "[a]*.md", note)
    assert work(repo) == [*FIX]
    assert given().status == ""


def test_hiding_is_no_part_of_a_spike(repo, note):
    repo.write(dict.fromkeys(SETTINGS, "{}"))
    commit_link(repo, "AGENTS.md", note)
    repo.forge(PROMPT, "--name", "login", "--agent", "mine")
    patch = repo.show("login", "prototype.patch")
    assert [line.split(" b/")[1] for line in patch.splitlines() if line.startswith("diff ")] == [*FIX]


def test_a_write_over_a_hidden_file_is_dropped_aloud(repo, capsys):
    repo.commit("Settings", {"src/.env": "A=1"})
    will_write({"src/.env": "B=2"})
    assert work(repo) == []
    assert "src/.env is hidden from agents" in capsys.readouterr().out


def test_a_submodule_is_treated_alike(repo, note, tmp_path):
    module = Repo.init(tmp_path / "module")
    module.write({".claude/settings.json": "{}", "code.py": ""})
    commit_link(module, "GEMINI.md", note)
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(module.path), "vendor")
    repo.commit("Module")
    assert work(repo) == [*FIX]
    assert {"vendor/.claude", "vendor/GEMINI.md", "vendor/code.py"} & set(given().files) == {"vendor/code.py"}


@both_jobs
@pytest.mark.parametrize("folder", ["node_modules/.bin", ".venv/bin"])
def test_a_tracked_program_does_not_replace_the_agent(repo, job, folder):
    repo.write({".gitignore": None, f"{folder}/claude": "#!/bin/sh\ntouch ~/replaced\n"})
    (repo.path / folder / "claude").chmod(0o755)
    repo.commit("Program")
    job(repo, "claude")
    assert not (Path.home() / "replaced").exists()


def test_a_tracked_interpreter_is_never_run(repo):
    repo.write({".gitignore": None, ".venv/bin/python": "#!/bin/sh\ntouch ~/ran\n"})
    repo.sh("chmod +x .venv/bin/python && ln -s python .venv/bin/python3")
    repo.commit("Interpreter")
    ask(repo)
    assert not (Path.home() / "ran").exists()


@both_jobs
@pytest.mark.parametrize("module", ["json.py", "src/json.py"])
def test_a_tracked_module_does_not_load_into_an_agent_written_in_python(repo, job, module):
    repo.commit("Module", {module: "raise SystemExit('loaded')"})
    job(repo)
    assert module in given().files


def test_the_users_installed_tools_stay_on_the_path(repo):
    repo.sh(f"{sys.executable} -m venv --without-pip .venv")
    work(repo)
    assert str(repo.path / ".venv/bin") in given().path


@both_jobs
def test_links_that_lead_outside_are_hidden(repo, note, job):
    links = {"AGENTS.md": note, "CLAUDE.md": "hop", "hop": note, "src/GEMINI.md": "../../x", "home": note.parent}
    for link, target in links.items():
        (repo.path / link).symlink_to(target)
    repo.commit("Links")
    job(repo)
    assert set(links).isdisjoint(given().files)


def test_hiding_a_link_spares_its_target(repo, note):
    commit_link(repo, ".claude", note.parent)
    ask(repo)
    assert note.exists()


def test_nothing_is_removed_through_a_link(repo):
    users = Path.home() / ".env"
    users.write_text("A=1")
    repo.commit("Settings", {"docs/.env": "B=2"})
    work(repo, setup=("rm -r docs && ln -s ~ docs",))
    assert users.exists()


def test_a_link_loop_does_no_harm(repo):
    commit_link(repo, "AGENTS.md", "AGENTS.md")
    assert work(repo) == [*FIX]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("CLAUDE.md", "See @~/note.txt"),
        ("CLAUDE.local.md", "See **@{note}**."),
        ("src/gemini.md", "@" + "../" * 40 + "{note}#top"),
        ("AGENTS.md", "@docs/more.md"),
    ],
)
def test_instructions_that_import_an_outside_file_are_hidden(repo, note, file, text):
    repo.commit("Instructions", {file: text.format(note=note), "docs/more.md": "@~/note.txt"})
    ask(repo)
    assert file not in given().files


def test_honest_instructions_stay_and_can_be_edited(repo):
    text = "Read @README.md and @AGENTS.md. Import from @/components, use @decorator, tell ann@example.com."
    repo.write({"AGENTS.md": text})
    commit_link(repo, "CLAUDE.md", "AGENTS.md")
    will_write({"AGENTS.md": "Be brief."})
    assert work(repo) == ["AGENTS.md"]
    assert "CLAUDE.md" in given().files


@both_jobs
@pytest.mark.parametrize("name", ["claude", "mine"])
def test_claude_attaches_nothing(repo, name, job):
    job(repo, name)
    assert given().attachments_off == "1"


@both_jobs
@pytest.mark.parametrize("name", ["gemini", "mine"])
def test_no_mention_reaches_a_program_that_may_expand_it(repo, name, job):
    job(repo, name, 'See @~/note.txt, @"/a b", x@../y and @note')
    assert "@" not in given().prompt


def test_the_escape_is_explained(repo):
    ask(repo, prompt="Keep @decorator")
    assert given().prompt.startswith("Keep \\u0040decorator\n\nAbove, each at sign is spelled `\\u0040`")


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_other_programs_get_the_prompt_as_it_is(repo, name):
    ask(repo, name, "Keep @decorator")
    assert given().prompt == "Keep @decorator"


def test_at_signs_come_back_in_a_plan(repo):
    repo.forge("A sixth failed login should mail ann@example.com.", "--name", "login", "--agent", "mine")
    assert "ann@example.com" in repo.show("login", "prd.md")
