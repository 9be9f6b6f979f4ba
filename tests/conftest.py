import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support import PROJECT, Repo

settings.register_profile(
    "quick", derandomize=True, max_examples=150, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("quick"), derandomize=False, max_examples=10_000)
settings.load_profile("long" if os.environ.get("LONG") else "quick")

# The user's toolchains, downloads and build caches, which a new HOME would hide.
KEPT_FROM_HOME = {
    "CARGO_HOME": ".cargo",
    "RUSTUP_HOME": ".rustup",
    "GOCACHE": ".cache/go-build",
    "GRADLE_USER_HOME": ".gradle",
}


def pytest_configure(config):
    config.addinivalue_line("markers", "runners: starts another language's test runner, and says nothing of git")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No config, hook or key of the machine's user reaches a test."""
    for name in [
        name for name in os.environ if name.startswith(("GIT_", "OPENAI_", "ANTHROPIC_", "XDG_", "GITHUB_", "PYTEST_"))
    ]:
        monkeypatch.delenv(name)
    home = tmp_path / "home"
    home.mkdir()
    (home / ".gitconfig").write_text(
        "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    )
    for name, folder in KEPT_FROM_HOME.items():
        monkeypatch.setenv(name, os.environ.get(name, str(Path.home() / folder)))
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_EDITOR", "true")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def empty(tmp_path):
    return Repo.init(tmp_path / "repo")


@pytest.fixture
def repo(empty):
    """A small Python project on main."""
    empty.commit("Start", PROJECT)
    return empty


@pytest.fixture
def origin(repo, tmp_path):
    """A bare remote that has the project's main."""
    bare = Repo.init(tmp_path / "origin.git", "--bare")
    repo.sh(f"git remote add origin {bare.path} && git push -qu origin main")
    return bare


@pytest.fixture
def working(repo, origin):
    """The project on the work branch of the sealed scope `login`, with the hooks installed."""
    repo.seal()
    repo.start()
    return repo
