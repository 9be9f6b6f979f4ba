"""Times `git forge audit` on real commits, beside a plain run of the suite and catchscore.

    python benchmarks/audit.py CLONE... [--commits 4] [--seed 1] [--suite COMMAND] [--catchscore PROGRAM]

Each clone has its test dependencies installed, and no changes: this checks out its commits in turn.
They are drawn from the trunk's latest that change source and tests. One is passed over if its suite is
red, or if catchscore gives no answer.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gitforge.languages import file_kinds

LATEST = 30
SUITE = ".venv/bin/python -m pytest -q"
# A plain run has its bytecode, as it does for a developer.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


class Timing(NamedTuple):
    suite: float
    audit: float
    repeated: float
    breaks: int
    unchecked: int
    peer: float
    peer_breaks: int


def timed(clone: Path, command: str) -> tuple[float, subprocess.CompletedProcess]:
    began = time.perf_counter()
    done = subprocess.run(command, shell=True, cwd=clone, env=ENVIRONMENT, capture_output=True, text=True)
    return time.perf_counter() - began, done


def git(clone: Path, *arguments: str) -> list[str]:
    return subprocess.check_output(["git", "-C", clone, *arguments], text=True).splitlines()


def candidates(clone: Path, seed: int) -> list[str]:
    latest = []
    for commit in git(clone, "rev-list", "--no-merges", "origin/HEAD"):
        paths = git(clone, "diff-tree", "-r", "--name-only", "--no-commit-id", commit)
        if {"source", "test"} <= set(map(file_kinds.kind, paths)):
            latest.append(commit)
        if len(latest) == LATEST:
            break
    return random.Random(seed).sample(latest, len(latest))


def measure(clone: Path, commit: str, given: argparse.Namespace) -> Timing | None:
    git(clone, "checkout", "-q", "--detach", commit)
    if timed(clone, given.suite)[1].returncode:
        return None
    suite, _ = timed(clone, given.suite)
    shutil.rmtree(clone / ".git/forge", ignore_errors=True)
    command = "git forge audit HEAD^! --budget 0 --json"
    audit, done = timed(clone, command)
    repeated, _ = timed(clone, command)
    states = [line["state"] for line in json.loads(done.stdout)["lines"]]
    breaks = states.count("pinned") + states.count("unnoticed")
    peer = 0.0
    peer_breaks = 0
    if given.catchscore:
        peer, done = timed(clone, f"{given.catchscore} --base HEAD^ --json --pytest '{clone}/{given.suite}'")
        if not done.stdout.startswith("{"):
            return None
        peer_breaks = json.loads(done.stdout)["injected"]
    return Timing(suite, audit, repeated, breaks, states.count("not-checked"), peer, peer_breaks)


def timings(clone: Path, given: argparse.Namespace) -> Iterator[Timing]:
    taken = 0
    for commit in candidates(clone, given.seed):
        if taken < given.commits and (timing := measure(clone, commit, given)):
            row(f"{clone.name} {commit[:8]}", timing)
            taken += 1
            yield timing


def row(label: str, timing: Timing) -> None:
    cells = [f"{value:.2f}" if isinstance(value, float) else str(value) for value in timing]
    ratios = [f"{timing.audit / timing.suite:.2f}", f"{timing.peer / timing.audit:.2f}"]
    print(f"| {' | '.join([label, *cells, *ratios])} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=4, help="how many of each clone")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--suite", default=SUITE)
    parser.add_argument("--catchscore", help="the peer's program; it needs the default suite")
    given = parser.parse_args()
    print(f"| {' | '.join(['commit', *Timing._fields, 'audit / suite', 'peer / audit'])} |")
    print("|---" * (len(Timing._fields) + 3) + "|")
    measured = [timing for clone in given.clones for timing in timings(clone.resolve(), given)]
    row("Sum", Timing(*map(sum, zip(*measured, strict=True))))
    row("Median of each column", Timing(*map(statistics.median, zip(*measured, strict=True))))


if __name__ == "__main__":
    main()
