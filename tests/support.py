"""A real repository, driven as a user would drive it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import tomli_w

from gitforge import scope
from gitforge.install import hooks
from gitforge.model.seal import Source, Trio
from gitforge.store import work_branch
from gitforge.store.scopes import Store

ROOT = Path(__file__).parent.parent
PROMPT = "A sixth failed login should get 429. Don't touch billing."
PROJECT = {
    "pyproject.toml": '[project]\nname = "shop"\n\n[tool.pytest.ini_options]\n',
    ".gitignore": "__pycache__/\n.venv/\nnode_modules/\n",
    "README.md": "# Shop\n\nA shop that sels things.\n",
    "CHANGES.md": "# Changes\n",
    "docs/guide.md": "# Guide\n\nHow to sign in.\n",
    "src/shop/__init__.py": "",
    "src/shop/auth.py": "def login(failures):\n    # The status of a login after failed attempts.\n    return 200\n",
    "src/shop/billing.py": "def invoice_total(prices):\n    return sum(prices)\n",
    "src/shop/export.py": "def export_rows(rows):\n    return list(rows)\n",
    "tests/test_auth.py": "from shop.auth import login\n\n\ndef test_login():\n    assert login(0) == 200\n",
}
REPORT = """Blueprint names with a dot break `url_for`

### Steps to reproduce
1. Create a blueprint
2. Run this:

```python
# note
- [ ] Blueprint("a.b")
```

### Expected behavior
A `ValueError` is raised.

### Environment
- Python 3.11
"""
FIX = {"src/shop/auth.py": "def login(failures):\n    return 429 if failures >= 6 else 200\n"}
TEST = {"tests/test_limit.py": "from shop.auth import login\n\n\ndef test_sixth():\n    assert login(6) == 429\n"}
STRAY = {"src/shop/billing.py": "def invoice_total(prices):\n    return 0\n"}
UNIT = {"id": "U1", "title": "Limit logins", "covers": ["R1"], "proof": ["grep -q 429 src/shop/auth.py"]}
PYTEST = UNIT | {"proof": ["pytest {changed_tests}"]}


def needs(*programs):
    """Skips a test without these programs, but not where REQUIRE_TOOLS says that all are installed."""
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing) and not os.environ.get("REQUIRE_TOOLS"), reason=f"needs {missing}")


def git_version():
    return tuple(map(int, subprocess.check_output(["git", "version"], text=True).split()[2].split(".")[:2]))


def trio(allow=("src/shop/auth.py", "tests/**"), deny=(), units=(UNIT,), goal="# Limit logins\n", checks=(), **plan):
    covered = dict.fromkeys(name for unit in units for name in unit["covers"])
    contract = {
        "version": 1,
        "bounds": {"allow": list(allow), "deny": list(deny)},
        "requirements": [{"id": name, "text": "A sixth failed login gets 429"} for name in covered],
        "checks": list(checks),
    }
    plan = {"version": 1, "units": list(units), **plan}
    return Trio(goal, Source("contract.toml", tomli_w.dumps(contract)), Source("plan.toml", tomli_w.dumps(plan)))


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def init(cls, path, *options):
        subprocess.run(["git", "init", "-q", *options, path], check=True)
        return cls(path)

    def clone(self, name, *options):
        subprocess.run(["git", "clone", "-q", *options, f"file://{self.path}", self.path.parent / name], check=True)
        return Repo(self.path.parent / name)

    def run(self, command, code=0, stdin="", **env):
        """Returns stdout and stderr together. `code=None` takes any exit code."""
        done = subprocess.run(
            command, shell=isinstance(command, str), cwd=self.path, env=os.environ | env, input=stdin,
            capture_output=True, encoding="utf-8", errors="surrogateescape",
        )  # fmt: skip
        self.last = done
        said = done.stdout + done.stderr
        assert code in (None, done.returncode), f"{command} exited {done.returncode}:\n{said}"
        assert "internal error" not in said, said
        assert "gitforge/" not in said.partition("Traceback")[2], said
        return said

    def sh(self, script, code=0, **env):
        return self.run(f"set -e\n{script}", code, **env)

    def git(self, *args):
        self.run(["git", *args])
        return self.last.stdout.strip()

    def forge(self, *args, code=0, stdin="", **env):
        return self.run(["git", "forge", *map(str, args)], code, stdin, **env)

    def json(self, *args, code=0, stdin="", **env):
        self.forge(*args, "--json", code=code, stdin=stdin, **env)
        return json.loads(self.last.stdout)

    def write(self, files):
        for name, text in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                path.unlink()
            else:
                path.write_bytes(text if isinstance(text, bytes) else text.encode())

    def commit(self, message, files=None, hooks=True):
        self.write(files or {})
        self.git("add", "-A")
        options = [] if hooks else ["-c", "forge.python=/bin/true"]
        return self.run(["git", *options, "commit", "-q", "--allow-empty", "-m", message])

    @property
    def store(self):
        return Store.open(self.path)

    def scope(self, name="login"):
        return self.store.resolve(name)

    def show(self, name, file):
        return self.scope(name).text(file)

    def refs(self):
        return self.git("for-each-ref")

    def seal(self, name="login", **parts):
        store = self.store
        return scope.commit(store, scope.propose_files(store, trio(**{"goal": f"# {name}\n"} | parts), name)).run

    def start(self, name="login", **options):
        work_branch.start(self.store, self.scope(name), **options)
        hooks.ensure(self.store.git)

    def on_scope(self, script, name="login"):
        """Changes a scope's branch with plain git."""
        self.sh(
            f"git worktree add -q ../by-hand forge/{name} && cd ../by-hand\n{script}\n"
            "git add -A && git commit -q --allow-empty -m 'By hand'\ncd - && git worktree remove ../by-hand"
        )

    def pushes(self, what="origin HEAD"):
        return self.sh(f"git push {what}")

    def is_refused(self, what="origin HEAD", because=""):
        said = self.sh(f"git push {what}", code=1)
        assert "git forge: push refused" in said, said
        assert because in said, said
        return said
