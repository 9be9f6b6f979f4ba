"""Judges real commits and their bad twins.

    python benchmarks/verdict/real.py WORK prepare --mirrors DIR   clone, and install test dependencies
    python benchmarks/verdict/real.py WORK truth                   pick commits, derive twins, run plain tests
    python benchmarks/verdict/real.py WORK run --jobs 2            judge whatever has no answer yet
    python benchmarks/verdict/real.py WORK show --case TEXT        a case's commits and findings
    python benchmarks/verdict/real.py WORK table

WORK/corpus.toml holds a `seed` and a `[[repository]]` table for each repository: see `Repository` in corpus.py.
A mirror is the git directory DIR/OWNER+NAME/repo. WORK/tools/bin comes first on PATH.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import cases
import corpus
import tables
import truth
from corpus import Repository
from twins import KINDS


def run(repository: Repository, most_twins: int, pattern: str, again: bool) -> None:
    answered = cases.answers(repository)
    for case in cases.listed(repository, truth.settle(repository), most_twins):
        if pattern in case.name and (again or case.head not in answered):
            answer = cases.judge(repository.clone, case.base, case.head)
            cases.record(repository, case, answer)
            print(tables.line(case, answer), flush=True)


def show(repository: Repository, pattern: str) -> None:
    settled = truth.read(repository)
    if not settled:
        return
    answered = cases.answers(repository)
    shown_by = {commit.head: commit.shown_by for commit in settled.commits}
    for case in cases.listed(repository, settled):
        if pattern in case.name:
            print(case.name)
            print(f"  git -C {repository.clone} diff {case.base} {case.head}")
            print(f"  plain runs show the real commit by {len(shown_by[case.commit])}: {shown_by[case.commit][:5]}")
            if case.head in answered:
                tables.details(answered[case.head])


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("step", choices=["prepare", "truth", "run", "show", "table"])
    parser.add_argument("--mirrors", type=Path, default=Path())
    parser.add_argument("--only", action="append", help="tuning, held-out, or part of a repository's name")
    parser.add_argument("--case", default="", help="part of OWNER/NAME:COMMIT:KIND")
    parser.add_argument("--twins", type=int, default=len(KINDS), help="how many to judge for each commit")
    parser.add_argument("--jobs", type=int, default=1, help="how many repositories at once")
    parser.add_argument("--again", action="store_true", help="also judge the cases that have an answer")
    return parser.parse_args()


def is_chosen(repository: Repository, only: list[str] | None) -> bool:
    return not only or any(word == repository.half or word in repository.name for word in only)


def main() -> None:
    given = options()
    work = given.work.resolve()
    os.environ["PATH"] = f"{work / 'tools' / 'bin'}{os.pathsep}{os.environ['PATH']}"
    repositories = [repository for repository in corpus.read(work) if is_chosen(repository, given.only)]
    steps = {
        "prepare": partial(corpus.prepare, mirrors=given.mirrors.resolve()),
        "truth": truth.settle,
        "run": partial(run, most_twins=given.twins, pattern=given.case, again=given.again),
        "show": partial(show, pattern=given.case),
    }
    if given.step in steps:
        with ProcessPoolExecutor(given.jobs) as pool:
            list(pool.map(steps[given.step], repositories))
    if given.step in ("truth", "table"):
        tables.inputs(repositories)
    if given.step in ("run", "table"):
        tables.summary(repositories)


if __name__ == "__main__":
    main()
