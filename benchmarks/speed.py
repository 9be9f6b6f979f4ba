"""Times whole processes, interleaved with their peers, and prints the tables of docs/benchmarks.md.

    benchmarks/run [peers] [commands] [large] [agents] [archived] [--repo DIR]...

`--repo` also times research and all seven steps on a clone of a real repository.
"""

import argparse
import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from agents import hook_call, with_units
from fixtures import add_archive, add_changes, add_scopes, import_commits, project, sh, trio

PROMPT = "A sixth failed login request should get an error when the limit count is over the config value"
NEW = f"git-forge '{PROMPT}' --name x"
NO_CACHE = "rm -rf .git/forge/cache"
DROP_X = "git update-ref -d refs/heads/forge/x"


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # at the peak


def once(folder, command, before):
    if before:
        sh(folder, before)
    began = time.perf_counter()
    with tempfile.TemporaryFile() as out:
        process = subprocess.Popen(command, shell=True, cwd=folder, stdin=subprocess.DEVNULL, stdout=out, stderr=out)
        _, status, usage = os.wait4(process.pid, 0)
        took = time.perf_counter() - began
        process.returncode = status
        out.seek(0)
        if status:
            sys.exit(f"{command} failed:\n{out.read().decode()}")
    return Cost(took, usage.ru_maxrss / 1024)


def row(label, folder, *commands, before="", runs=11):
    """Medians, after one run to warm up. With two commands, the second is the peer's."""
    if runs > 1:
        for command in commands:
            once(folder, command, before)
    costs = {command: [] for command in commands}
    for _ in range(runs):
        for command in commands:
            costs[command].append(once(folder, command, before))
    medians = [statistics.median(cost.seconds for cost in costs[command]) for command in commands]
    cells = [label, *(f"{1000 * seconds:,.0f} ms" for seconds in medians)]
    if len(commands) == 2:
        ours, peers = medians
        cells.append(f"{peers / ours:.1f}x")
    else:
        cells.append(f"{max(cost.megabytes for cost in costs[commands[0]]):.0f} MB")
    print(f"| {' | '.join(cells)} |", flush=True)


def with_work(folder, commits=1):
    """Starts `s0`, and returns a command that runs pre-push as git would for its commits."""
    sh(folder, f"git clone -q --bare . {folder}.git && git remote add origin {folder}.git && git fetch -q origin")
    sh(folder, "git-forge start s0")
    work = [("src/login.py", f"def login(failures):\n    return 429  # {n}\n") for n in range(commits)]
    ref = "refs/heads/work/s0"
    message = "Work\n\nForge-Scope: s0\n"
    import_commits(folder, [(ref, None if n else f"from {ref}^0", message, [file]) for n, file in enumerate(work)])
    sh(folder, f"git reset -q --hard && echo {ref} $(git rev-parse HEAD) {ref} {'0' * 40} >.git/pushed")
    script = next(path for path in (".git/hooks/pre-push", ".git/forge/hooks/pre-push") if (folder / path).exists())
    return f"{script} origin {folder}.git <.git/pushed"


def peers(root):
    print("\n| Work | git forge | Peer | Ratio |\n|---|---|---|---|")
    one = project(root / "one", 250)
    many = project(root / "many", 250)
    for folder, count in ((one, 1), (many, 1000)):
        add_scopes(folder, count)
        add_changes(folder, count)
    row("`status` / OpenSpec `status`", one, "git-forge status s0", "openspec status --change s0")
    row("`list` / `list`", one, "git-forge list", "openspec list")
    row("`verify` / `validate`", one, "git-forge verify s0", "openspec validate s0")
    row("`list`, 1,000 scopes", many, "git-forge list", "openspec list", runs=5)
    row("`list`, 1,000 scopes, no cache", many, "git-forge list", "openspec list", before=NO_CACHE, runs=5)
    row("`verify --all`, 1,000 scopes", many, "git-forge verify --all", "openspec validate --all", runs=5)
    row(
        "Seven steps, 250 files / `new change`",
        one,
        NEW,
        "openspec new change x",
        before=f"{DROP_X}; rm -rf openspec/changes/x",
    )
    (one / ".diffcontract.yml").write_text("version: 1\nrules:\n  - name: a\n    allow: [src/login.py, tests/**]\n")
    row("pre-push, one commit / diff-contract `check`", one, with_work(one), "diff-contract check", runs=31)


def commands(root):
    print("\n| Command, 250 files | Time | Memory |\n|---|---|---|")
    folder = project(root / "commands", 250)
    add_scopes(folder, 1)
    with_work(folder)
    for name, text in (
        trio(1).copies("plan") | {"tasks.json": '{"tasks": [{"id": 1, "title": "Limit login"}]}'}
    ).items():
        (root / name).write_text(text)
    sh(folder, "git-forge prove --yes && git branch -f saved forge/s0 && git-forge install")
    restore = "git branch -f forge/s0 saved; git update-ref -d refs/heads/forge/_archive"
    for label, command, before in (
        ("research", f"research '{PROMPT}'", ""),
        ("import", "import ../tasks.json --name x", DROP_X),
        ("run", "run --goal ../GOAL.md --plan ../plan.toml --name x --yes", DROP_X),
        ("show", "show", DROP_X),
        ("edit", "edit s0 GOAL.md -F ../GOAL.md", restore),
        ("amend", "amend --allow more --why w --yes", restore),
        ("close", "close", restore),
        *(
            (name, name, restore)
            for name in ("start", "status", "check", "council", "prove --fresh", "validate", "report")
        ),
        ("publish", "publish --yes", f"{restore}; git push -qf --no-verify origin forge/s0 main:refs/heads/work/s0"),
        *((name, name, "") for name in ("sync", "install")),
    ):
        row(f"`{label}`", folder, f"git-forge {command}", before=before, runs=5)
    calls = {"research": {"prompt": PROMPT}, "new": {"prompt": PROMPT, "name": "x"}, "show": {}}
    calls["edit"] = {"file": "GOAL.md", "text": "# A"}
    asyncio.run(tools(folder, calls | {tool: {} for tool in ("status", "check", "prove", "validate")}))
    row("`git commit` on a work branch", folder, "git commit -q --allow-empty -m x")
    row("`git commit` on another branch", folder, "git commit -q --allow-empty -m x", before="git switch -q main")


def agents(root):
    print("\n| Agent's hook | Time | Memory |\n|---|---|---|")
    for files in (250, 50_000):
        folder = project(root / f"hooked{files}", files)
        add_scopes(folder, 1)
        with_work(folder)
        sh(folder, "git-forge prove --yes")
        stop = hook_call(folder, "on agent-stop claude")
        for label, command in (
            ("Guard, an edit", hook_call(folder, "hook pre-edit", tool_input={"file_path": "src/login.py"})),
            ("Guard, a command", hook_call(folder, "hook pre-edit", tool_input={"command": "git status"})),
            ("Prompt", hook_call(folder, "on agent-prompt")),
            ("Stop, nothing changed", stop),
        ):
            row(f"{label}, {files:,} files", folder, command)
        row(f"Stop, a verdict, {files:,} files", folder, stop, before="date '+# %N' >>src/login.py", runs=3)
    print("\n| The agent takes | One unit | Four, `--jobs 4` | Ratio |\n|---|---|---|---|")
    for seconds in (0, 30):
        one, four = (with_units(root / f"units{count}-{seconds}", count, seconds) for count in (1, 4))
        row(f"{seconds} s", root, one, four, runs=1)


def archived(root):
    print("\n| Command | No archive | 10,000 archived | Ratio |\n|---|---|---|---|")
    folders = [project(root / name, 250) for name in ("unarchived", "archived")]
    add_archive(folders[1], 10_000)
    pushes = []
    for folder in folders:
        add_scopes(folder, 5)
        pushes.append(with_work(folder))
    for label, both in (
        ("`list`", ["git-forge list"] * 2),
        ("`status`", ["git-forge status"] * 2),
        ("pre-push", pushes),
        ("`git commit`", ["git commit -q --allow-empty -m x"] * 2),
    ):
        row(label, root, *(f"cd {folder}; {command}" for folder, command in zip(folders, both, strict=True)))
    print("\n| Command, 10,000 archived | Time | Memory |\n|---|---|---|")
    folder = folders[1]
    sh(folder, "git branch saved forge/_archive && git branch open forge/s1 && git-forge sync")
    restore = "git branch -f forge/_archive saved; git branch -f forge/s1 open"
    for command, before in (
        *((each, "") for each in ("why src/old.py:1", "spec", "list --all", "verify --all", "sync")),
        *((each, restore) for each in ("close s1", "close --merged")),
        ("reopen old1", "git update-ref -d refs/heads/forge/old1"),
    ):
        row(f"`{command}`", folder, f"git-forge {command}", before=before, runs=3)
    asyncio.run(tools(folder, {"why": {"line": "src/old.py:1"}, "spec": {}}))


async def tools(folder, calls):
    # Imported last, since a child process starts with its parent's peak memory.
    from mcp import Client, StdioServerParameters

    server = StdioServerParameters(command="git-forge", args=["mcp"], cwd=folder, env=dict(os.environ))
    async with Client(server) as client:
        for tool, arguments in calls.items():
            times = []
            for _ in range(5):
                sh(folder, DROP_X)
                began = time.perf_counter()
                result = await client.call_tool(tool, arguments)
                times.append(time.perf_counter() - began)
                if result.is_error:
                    sys.exit(f"{tool} failed: {result.content}")
            print(f"| MCP `{tool}`, server running | {1000 * statistics.median(times):,.0f} ms | |", flush=True)


def research(label, folder):
    row(f"`research`, {label}, cold", folder, f"git-forge research '{PROMPT}'", before=NO_CACHE, runs=1)
    row(f"`research`, {label}, warm", folder, f"git-forge research '{PROMPT}'", runs=3)
    row(f"Seven steps, {label}, warm", folder, NEW, before=DROP_X, runs=3)


def large(root):
    print("\n| Large input | Time | Memory |\n|---|---|---|")
    big = project(root / "big", 50_000)
    crowded = project(root / "crowded", 250)
    long = project(root / "long", 250)
    research("50,000 files", big)
    for folder, count in ((big, 1), (crowded, 10_000), (long, 1)):
        add_scopes(folder, count)
    row("`list`, 10,000 scopes", crowded, "git-forge list", runs=3)
    row("`list`, 10,000 scopes, no cache", crowded, "git-forge list", before=NO_CACHE, runs=3)
    row("`verify --all`, 10,000 scopes", crowded, "git-forge verify --all", runs=3)
    row("pre-push, one commit, 50,000 files", big, with_work(big))
    row("pre-push, one commit, 10,000 scopes", crowded, with_work(crowded))
    row("pre-push, 1,000 commits", long, with_work(long, 1000))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--repo", type=Path, action="append", default=[])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HOME=folder, XDG_DATA_HOME=folder, OPENSPEC_TELEMETRY="0", DO_NOT_TRACK="1", CI="true")
        sh(folder, "git config --global user.name B && git config --global user.email b@example.com")
        for part in (peers, large, commands, agents, archived):
            if part.__name__ in given.parts or not (given.parts or given.repo):
                part(Path(folder))
        for repo in given.repo:
            sh(folder, f"git clone -q --shared '{repo.resolve()}' '{repo.name}'")
            research(repo.name, Path(folder, repo.name))


if __name__ == "__main__":
    main()
