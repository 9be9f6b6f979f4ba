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
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from gitforge.drafting import outlining
from gitforge.errors import ForgeError
from gitforge.files import data_file
from gitforge.git import Git
from gitforge.languages import file_kinds
from gitforge.steps import grill
from gitforge.store import history
from gitforge.survey import rank, signals
from gitforge.survey.corpus import Corpus
from gitforge.survey.query import Query, topics
from gitforge.text import quiet

CODE_CASES, OTHER_CASES = 130, 15
REPORT_WEIGHT, SHRINKAGE = 3.0, 0.3
METADATA = re.compile(r"(?im)^[a-z-]+-by: .*|https?://\S+|\(?#\d+\)?")


def commit_cases(git):
    """A seeded sample of small commits: most change source, some say that they are about docs, tests or config."""
    commits = [c for c in history.commits(git, "-1500", "--no-merges", "HEAD") if c.parents]
    changed, code, other = history.changes(git, commits), [], []
    for commit in commits:
        text, touched = METADATA.sub("", commit.message), changed[commit.oid]
        modified = [c.path for c in touched if c.old and c.new and file_kinds.kind(c.path) != "skip"]
        sources = [path for path in modified if file_kinds.kind(path) == "source"]
        routine = re.match(r"(?i)\W*(release|bump|revert|build\(deps|chore\(deps|v?\d+\.\d)", text)
        if not routine and len(commit.subject.split()) >= 4 and len(touched) <= 8 and 0 < len(sources or modified) <= 3:
            case = {
                "base": commit.parents[0],
                "text": text,
                "files": sources or modified,
                "all": [c.path for c in touched],
            }
            if sources:
                code.append(case | {"sort": "commit"})
            elif file_kinds.kind(modified[0]) in topics(commit.subject):
                other.append(case | {"sort": "other"})
    random.Random(0).shuffle(code)
    random.Random(0).shuffle(other)
    return code[:CODE_CASES] + other[:OTHER_CASES]


def report_cases(rows, name):
    for row in rows:
        if row["repo"] == name:
            files, tests = (re.findall(r"(?m)^diff --git a/(\S+)", row[key]) for key in ("patch", "test_patch"))
            yield {
                "base": row["base_commit"],
                "text": row["problem_statement"],
                "files": files,
                "all": files + tests,
                "sort": "report",
            }


def measure(given, rows):
    """Every case of one repository, with the signals of both stages."""
    name, _, folder = given.partition("=")
    with tempfile.TemporaryDirectory() as clone:
        subprocess.run(["git", "clone", "-q", "--bare", "--shared", folder.removesuffix(":reports"), clone], check=True)
        git, measured = Git.open(clone), []
        for case in [*report_cases(rows, name), *([] if folder.endswith(":reports") else commit_cases(git))]:
            try:
                corpus, plan = Corpus(git, case["base"], quiet), outlining.draw(outlining.clean(case["text"]))
                query = Query(grill.request(plan.demands, plan, ""), corpus)
                found = signals.from_index(corpus, query)
                measured.append(case | {"repo": name, "index": found, "content": rank.shortlist(corpus, query, found)})
            except ForgeError as error:
                print(f"left out a case of {name}: {error.message}")
        return measured


def matrices(cases, stage, names):
    for case in cases:
        wanted = np.array([path in case["files"] for path in case[stage]], dtype=float)
        yield np.array([[row.get(name, 0.0) for name in names] for row in case[stage].values()]), wanted, case


def fit(tables):
    """Maximises the likelihood of the right files under a softmax, with weights shrunk towards zero."""
    tables = [(x, y / y.sum(), REPORT_WEIGHT if case["sort"] == "report" else 1.0) for x, y, case in tables if y.any()]
    x, y = np.vstack([t[0] for t in tables]), np.concatenate([t[1] * t[2] for t in tables])
    sizes, worth = [len(t[1]) for t in tables], np.array([t[2] for t in tables])
    starts = np.cumsum([0, *sizes[:-1]])

    def loss(weights):
        scores = x @ weights
        totals = np.logaddexp.reduceat(scores, starts)
        shares = np.exp(scores - np.repeat(totals, sizes)) * np.repeat(worth, sizes)
        return worth @ totals - y @ scores + SHRINKAGE * weights @ weights, x.T @ (shares - y) + 2 * SHRINKAGE * weights

    return minimize(loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B").x


def held_out(cases, stage, names):
    """hit@1 and recall@5 by sort of case, each repository scored by a fit to the others."""
    tables, rows = list(matrices(cases, stage, names)), {}
    for repo in sorted({case["repo"] for case in cases}):
        weights = fit([table for table in tables if table[2]["repo"] != repo])
        for x, wanted, case in (table for table in tables if table[2]["repo"] == repo):
            order = wanted[np.argsort(-(x @ weights))] if len(wanted) else np.zeros(1)
            rows.setdefault(case["sort"], []).append((order[0], order[:5].sum() / len(case["files"])))
    return {sort: (len(found), *(100 * np.mean(found, axis=0)).round(1).tolist()) for sort, found in rows.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repositories", nargs="+", help="end one with :reports to take none of its commits")
    parser.add_argument("--reports", type=Path)
    parser.add_argument("--write", action="store_true")
    given = parser.parse_args()
    rows = json.loads(given.reports.read_text()) if given.reports else []
    with ProcessPoolExecutor() as pool:
        cases = [
            case for found in pool.map(measure, given.repositories, [rows] * len(given.repositories)) for case in found
        ]
    weights = {}
    for stage in ("index", "content"):
        names = sorted({name for case in cases for row in case[stage].values() for name in row})
        print(stage, "(cases, hit@1, recall@5):", held_out(cases, stage, names))
        weights[stage] = dict(zip(names, fit(matrices(cases, stage, names)).round(2).tolist(), strict=True))
    if given.write:
        data_file("weights.json").write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
