"""Fits gitforge/data/weights.json to real changes, and scores the fit on repositories left out of it.

    python benchmarks/fit_ranking.py [--reports SWE-BENCH.json] [--write] OWNER/NAME=GIT_DIR...

A case is a commit, whose message is the request and whose modified files are the answer; or a report in
SWE-bench's format, for a repository that is named. Needs numpy and scipy.
"""

import argparse
import json
import random
import re
import subprocess
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from gitforge.drafting import outlining
from gitforge.errors import ForgeError
from gitforge.files import data_file
from gitforge.git import Git
from gitforge.languages import file_kinds
from gitforge.steps import meanings
from gitforge.store import history
from gitforge.survey import rank, signals
from gitforge.survey.corpus import Corpus
from gitforge.survey.query import Query, topics
from gitforge.survey.rank import Stage
from gitforge.text import quiet

CODE_CASES = 130
OTHER_CASES = 15
REPORT_WEIGHT = 3.0
SHRINKAGE = 0.3
METADATA = re.compile(r"(?im)^[a-z-]+-by: .*|https?://\S+|\(?#\d+\)?")
ROUTINE = re.compile(r"(?i)\W*(release|bump|revert|build\(deps|chore\(deps|v?\d+\.\d)")


class Sort(StrEnum):
    COMMIT = "commit"  # changes source
    OTHER = "other"  # a commit that says that it is about docs, tests or config
    REPORT = "report"


class Case(NamedTuple):
    sort: Sort
    base: str
    text: str
    files: list[str]  # the right answer


class Measured(NamedTuple):
    repository: str
    case: Case
    by_stage: dict[Stage, dict[str, signals.Signals]]


class Table(NamedTuple):
    """One case at one stage, with a row for each candidate file."""

    repository: str
    case: Case
    values: np.ndarray  # a column for each signal
    is_right: np.ndarray


def commit_cases(git):
    """A seeded sample of small commits."""
    commits = [commit for commit in history.commits(git, "-1500", "--no-merges", "HEAD") if commit.parents]
    changes = history.changes(git, commits)
    by_sort = defaultdict(list)
    for commit in commits:
        if case := commit_case(commit, changes[commit.oid]):
            by_sort[case.sort].append(case)
    for cases in by_sort.values():
        random.Random(0).shuffle(cases)
    return by_sort[Sort.COMMIT][:CODE_CASES] + by_sort[Sort.OTHER][:OTHER_CASES]


def commit_case(commit, changes):
    """None for a commit that is routine, says too little or changes too much."""
    text = METADATA.sub("", commit.message)
    if ROUTINE.match(text) or len(commit.subject.split()) < 4 or len(changes) > 8:
        return None
    modified = [change.path for change in changes if change.old and change.new]
    written = [path for path in modified if file_kinds.kind(path) != "skip"]
    sources = [path for path in written if file_kinds.kind(path) == "source"]
    if not 0 < len(sources or written) <= 3:
        return None
    if sources:
        return Case(Sort.COMMIT, commit.parents[0], text, sources)
    if file_kinds.kind(written[0]) in topics(commit.subject):
        return Case(Sort.OTHER, commit.parents[0], text, written)
    return None


def report_cases(reports, repository):
    for report in reports:
        if report["repo"] == repository:
            files = re.findall(r"(?m)^diff --git a/(\S+)", report["patch"])
            yield Case(Sort.REPORT, report["base_commit"], report["problem_statement"], files)


def measure_repository(given, reports):
    repository, _, folder = given.partition("=")
    with tempfile.TemporaryDirectory() as clone:
        subprocess.run(["git", "clone", "-q", "--bare", "--shared", folder.removesuffix(":reports"), clone], check=True)
        git = Git.open(clone)
        cases = list(report_cases(reports, repository))
        if not folder.endswith(":reports"):
            cases += commit_cases(git)
        measured = []
        for case in cases:
            try:
                measured.append(Measured(repository, case, measure_case(git, case)))
            except ForgeError as error:
                print(f"left out a case of {repository}: {error.message}")
        return measured


def measure_case(git, case):
    corpus = Corpus(git, case.base, quiet)
    plan = outlining.draw(outlining.clean(case.text))
    query = Query(meanings.request(plan.demands, plan, ""), corpus)
    by_index = signals.from_index(corpus, query)
    return {Stage.INDEX: by_index, Stage.CONTENT: rank.shortlist(corpus, query, by_index)}


def signal_names(all_measured, stage):
    names = set()
    for measured in all_measured:
        names.update(*measured.by_stage[stage].values())
    return sorted(names)


def table_of(measured, stage, names):
    by_path = measured.by_stage[stage]
    values = [[its_signals.get(name, 0.0) for name in names] for its_signals in by_path.values()]
    is_right = [path in measured.case.files for path in by_path]
    return Table(measured.repository, measured.case, np.array(values), np.array(is_right, dtype=float))


def fit(tables):
    """Maximises the likelihood of the right files under a softmax, with weights shrunk towards zero."""
    tables = [table for table in tables if table.is_right.any()]
    worth = np.array([REPORT_WEIGHT if table.case.sort is Sort.REPORT else 1.0 for table in tables])
    sizes = [len(table.is_right) for table in tables]
    starts = np.cumsum([0, *sizes[:-1]])
    worth_by_row = np.repeat(worth, sizes)
    values = np.vstack([table.values for table in tables])
    wanted = np.concatenate([table.is_right / table.is_right.sum() for table in tables]) * worth_by_row

    def loss_and_gradient(weights):
        scores = values @ weights
        totals = np.logaddexp.reduceat(scores, starts)
        predicted = np.exp(scores - np.repeat(totals, sizes)) * worth_by_row
        loss = worth @ totals - wanted @ scores + SHRINKAGE * weights @ weights
        gradient = values.T @ (predicted - wanted) + 2 * SHRINKAGE * weights
        return loss, gradient

    return minimize(loss_and_gradient, np.zeros(values.shape[1]), jac=True, method="L-BFGS-B").x


def hit_and_recall(table, weights):
    """Whether the first file is right, and the share of the right files that are among the first five."""
    if not len(table.is_right):
        return 0.0, 0.0
    best_first = table.is_right[np.argsort(-(table.values @ weights))]
    return best_first[0], best_first[:5].sum() / len(table.case.files)


def held_out(tables):
    """Cases, hit@1 and recall@5 by sort of case, each repository scored by a fit to the others."""
    scores = defaultdict(list)
    for repository in sorted({table.repository for table in tables}):
        weights = fit([table for table in tables if table.repository != repository])
        for table in tables:
            if table.repository == repository:
                scores[table.case.sort.value].append(hit_and_recall(table, weights))
    summary = {}
    for sort, rows in scores.items():
        hit, recall = (100 * np.mean(rows, axis=0)).round(1).tolist()
        summary[sort] = (len(rows), hit, recall)
    return summary


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repositories", nargs="+", help="end one with :reports to take none of its commits")
    parser.add_argument("--reports", type=Path)
    parser.add_argument("--write", action="store_true")
    given = parser.parse_args()
    reports = json.loads(given.reports.read_text()) if given.reports else []

    all_measured = []
    with ProcessPoolExecutor() as pool:
        for of_repository in pool.map(partial(measure_repository, reports=reports), given.repositories):
            all_measured += of_repository

    weights = {}
    for stage in Stage:
        names = signal_names(all_measured, stage)
        tables = [table_of(measured, stage, names) for measured in all_measured]
        print(stage, "(cases, hit@1, recall@5):", held_out(tables))
        weights[stage] = dict(zip(names, fit(tables).round(2).tolist(), strict=True))
    if given.write:
        data_file("weights.json").write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
