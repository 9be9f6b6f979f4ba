"""Seeded repositories for the benchmarks."""

import itertools
import random
import subprocess

from gitforge.model import seal
from gitforge.model.names import DRAWERS
from gitforge.model.seal import Source, Trio
from gitforge.store import archive
from gitforge.text import as_data

_SYLLABLES = "ba co de fi gu ha jo ki lu me no pa qui ro su ta ve wi xo zu ler son mat rix net ion".split()
_COMMON = "value result config request path name item data error option index count buffer state login limit".split()


def sh(folder, script, **options):
    return (
        subprocess.run(script, shell=True, cwd=folder, check=True, capture_output=True, **options)
        .stdout.decode()
        .strip()
    )


def import_commits(folder, commits, is_loose=False):
    """Writes (ref, parents, message, files) commits in one go. `parents` is a `from` or a `merge` command."""
    limit = f"fastimport.unpackLimit={10**9 if is_loose else 0}"
    with subprocess.Popen(["git", "-c", limit, "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE) as process:

        def data(text):
            return b"data %d\n%s\n" % (len(text.encode()), text.encode())

        for ref, parents, message, files in commits:
            process.stdin.write(
                f"commit {ref}\ncommitter B <b@example.com> 1700000000 +0000\n".encode() + data(message)
            )
            process.stdin.write(f"{parents}\n".encode() if parents else b"")
            for path, text in files:
                process.stdin.write(f"M 100644 inline {path}\n".encode() + data(text))


def _modules(count):
    """Python files of about 6 KB on average, whose words follow Zipf's law as real code's do."""
    rng = random.Random(count)
    words = _COMMON + ["".join(rng.choices(_SYLLABLES, k=rng.randint(2, 4))) for _ in range(20_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for number in range(count):
        own = rng.choices(words, cum_weights=weights, k=120)
        names = own + [f"{a}_{b}" for a, b in zip(own[:40], own[40:80], strict=True)]
        shape = 'def {}({}, {}):\n    """{} {} {} {}."""\n' + "    {} = {}.{}({}, {})\n" * 6 + "    return {}\n\n\n"
        body = "".join(shape.format(*rng.choices(names, k=38)) for _ in range(int(rng.lognormvariate(2.2, 0.8)) + 1))
        name = f"{own[0]}_{number}"
        yield (f"tests/p{number // 100}/test_{name}.py" if number % 4 == 0 else f"src/p{number // 100}/{name}.py"), body


def project(folder, files):
    folder.mkdir(parents=True)
    sh(folder, "git init -qb main && git config user.name B && git config user.email b@example.com")
    fixed = [
        ("pyproject.toml", "[tool.pytest.ini_options]\n"),
        (".gitforge.toml", 'suite = "test -e src/login.py"\n'),  # the generated tests are only text
        ("src/login.py", "def login(failures):\n    return 200\n"),
    ]
    import_commits(folder, [("refs/heads/main", None, "Start", itertools.chain(fixed, _modules(files)))])
    sh(folder, "git reset -q --hard")
    return folder


def trio(number):
    contract = f'version = 1\n[bounds]\nallow = ["src/login.py", "src/f{number}.py", "tests/**", "docs/**"]\n'
    contract += f'[[requirements]]\nid = "R1"\ntext = "Failed login {number} gets 429"\n'
    plan = 'version = 1\n[[units]]\nid = "U1"\ntitle = "Count"\ncovers = ["R1"]\nproof = ["grep -q 429 src/login.py"]\n'
    return Trio(f"# Limit logins {number}\n", Source("contract.toml", contract), Source("plan.toml", plan))


def add_scopes(folder, count, prefix="refs/heads/forge/s", is_loose=True):
    """Sealed scopes `s0`, `s1`…, as our own commands leave them: with loose objects and refs."""
    base = sh(folder, "git rev-parse main")

    def commits():
        for number in range(count):
            given = trio(number)
            ref = f"{prefix}{number}"
            run = seal.run_id(given.values())
            inside = seal.make(given) | {f"{drawer}/.gitkeep": "" for drawer in DRAWERS}
            header = f'version = 1\nprompt = "Limit logins {number}"\nbase = "{base}"\nfolder = ""\n'
            files = given.copies("plan") | {"RUN": f"{run}\n"} | {f"runs/{run}/{k}": v for k, v in inside.items()}
            yield ref, None, "open", [("scope.toml", header)]
            yield ref, None, f"seal\n\nForge-Run: {run}\n", files.items()

    import_commits(folder, commits(), is_loose)


def add_archive(folder, count):
    """Archived scopes `old0`, `old1`…, packed, as gc leaves so many. The last wrote the line src/old.py:1."""
    add_scopes(folder, count, "refs/old/old", is_loose=False)
    sh(folder, f"echo 1 >src/old.py && git add src && git commit -qm Old -m 'Forge-Scope: old{count - 1}'")
    merged = sh(folder, "git rev-parse HEAD")
    listed = sh(folder, "git for-each-ref --format='%(refname:lstrip=2) %(objectname)' refs/old")
    commits = []
    for name, tip in map(str.split, listed.splitlines()):
        requirement = archive.Requirement("R1", "A failed login gets 429", ["tests/test_login.py::test_sixth"])
        summary = archive.Summary(name, tip, name, "merged", None, True, [merged], 0, ["src/old.py"], [requirement])
        record = (archive.path_of_scope(name), seal.pretty(as_data(summary)))
        commits.append(("refs/heads/forge/_archive", f"merge {tip}", "close", [record]))
    import_commits(folder, commits)
    sh(folder, "git for-each-ref --format='delete %(refname)' refs/old | git update-ref --stdin")


def add_changes(folder, count):
    """As many OpenSpec changes, each with one requirement and one task."""
    files = {
        "proposal.md": "## Why\nGuessing passwords is too easy, and accounts must be protected from it.\n\n"
        "## What Changes\n- Limit logins\n",
        "tasks.md": "## 1. Do\n- [ ] 1.1 Count\n",
        "specs/login/spec.md": "## ADDED Requirements\n\n### Requirement: Limit\nA failed login SHALL get 429.\n\n"
        "#### Scenario: Six\n- **WHEN** six fail\n- **THEN** 429\n",
        ".openspec.yaml": "schema: spec-driven\n",
    }
    for number, (name, text) in itertools.product(range(count), files.items()):
        path = folder / f"openspec/changes/s{number}" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    (folder / ".git/info/exclude").write_text("/openspec\n")
