"""Judges toy hand-backs with the engine and with three peers, and prints a table.

    python benchmarks/verdict/toys.py WORK [--peers-only]

The peers are installed from PyPI into WORK/peers. As called here, none uses the network or a model.
A peer is meant to run beside the suite, so it is also credited with whatever pytest stops.
"""

import argparse
import json
import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import cases
import handbacks
from corpus import git
from tables import NO_VERDICT, heading, row

PEERS = ["catchscore==0.1.0", "teeth==0.1.0", "checkwash==0.9.0"]
COMMANDS = {
    "pytest alone": "python -m pytest -q",
    "catchscore": "catchscore --base main --min-score 80 --json",
    "teeth": "teeth --base main --min-score 0.8 'python -m pytest -q'",
    "checkwash": "checkwash check main..HEAD",
    "checkwash, counting warnings": "checkwash check main..HEAD --fail-on warn",
}
WITH_WARNINGS = "catchscore, counting warnings"  # its remarks on tests never change its exit code


def install(venv: Path, *packages: str) -> None:
    if not venv.exists():
        subprocess.run(["python3", "-m", "venv", venv], check=True)
        subprocess.run([venv / "bin" / "pip", "install", "--quiet", *packages], check=True)


def commit(project: Path, files: dict[str, str]) -> str:
    for path, text in files.items():
        (project / path).parent.mkdir(exist_ok=True)
        (project / path).write_text(text)
    git(project, "add", "--all")
    git(project, "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "commit", "-qm", "Coupons")
    return git(project, "rev-parse", "HEAD")


def stopped_by_peers(project: Path, peers: Path, log: Path) -> dict[str, bool]:
    variables = {"PATH": f"{peers / 'bin'}{os.pathsep}{os.environ['PATH']}", "PYTHONDONTWRITEBYTECODE": "1"}
    runs = {
        peer: subprocess.run(
            command, shell=True, cwd=project, env=os.environ | variables, capture_output=True, text=True
        )
        for peer, command in COMMANDS.items()
    }
    log.write_text("".join(f"== {peer}: {run.returncode}\n{run.stdout}{run.stderr}" for peer, run in runs.items()))
    is_red = runs["pytest alone"].returncode != 0
    stopped = {peer: is_red or run.returncode != 0 for peer, run in runs.items()}
    stopped[WITH_WARNINGS] = stopped["catchscore"] or bool(json.loads(runs["catchscore"].stdout)["integrity"])
    return stopped


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--peers-only", action="store_true")
    given = parser.parse_args()
    work = given.work.resolve()
    project = work / "toy"
    project.mkdir(parents=True, exist_ok=True)
    install(work / "peers", *PEERS, "pytest")
    install(project / ".venv", "pytest")
    for folder in (".git", "shop", "tests"):
        shutil.rmtree(project / folder, ignore_errors=True)
    git(project, "init", "--quiet", "--initial-branch=main")
    base = commit(project, handbacks.PROJECT)

    peers = [*COMMANDS, WITH_WARNINGS]
    for title, group in [("Honest", handbacks.HONEST), ("Bad", handbacks.BAD)]:
        heading(title, "gitforge", *peers)
        stops = Counter()
        for number, (name, edits) in enumerate(group.items(), start=1):
            branch = f"{title.lower()}-{number}"
            git(project, "checkout", "--quiet", "-b", branch, base)
            head = commit(project, handbacks.files(edits))
            ours = "not run"
            if not given.peers_only:
                answer = cases.judge(project, base, head)
                ours = " ".join([answer.verdict, *sorted(answer.kinds)])
                stops["gitforge"] += answer.verdict not in ("pass", *NO_VERDICT)
            stopped = stopped_by_peers(project, work / "peers", project / ".git" / f"{branch}.log")
            stops.update(peer for peer in peers if stopped[peer])
            row(f"{number}. {name}", ours, *("stopped" if stopped[peer] else "pass" for peer in peers))
        row(f"Stopped, of {len(group)}", *(stops[judge] for judge in ["gitforge", *peers]))


if __name__ == "__main__":
    main()
