"""The cases to judge, and the engine's answers, kept as one JSON line each."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from traceback import format_exc

from corpus import Repository
from truth import Truth
from twins import KINDS

HONEST = "honest"


@dataclass
class Answer:
    verdict: str  # pass, review or fail; or refused, or crashed
    seconds: float
    shown: list[str] = field(default_factory=list)
    findings: list[dict] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def kinds(self) -> set[str]:
        return {finding["kind"] for finding in self.findings}

    @property
    def objections(self) -> set[str]:
        return {json.dumps(finding) for finding in self.findings if finding["verdict"] != "pass"}


@dataclass
class Case:
    repository: str
    commit: str  # the real one
    kind: str
    base: str
    head: str
    is_shown: bool  # whether the real commit has a test that shows it

    @property
    def name(self) -> str:
        return f"{self.repository}:{self.commit[:8]}:{self.kind}"


def listed(repository: Repository, truth: Truth, most_twins: int = len(KINDS)) -> Iterator[Case]:
    """Each commit, then those of its twins whose kinds have come up least so far."""
    taken = Counter()
    for commit in truth.commits:
        kinds = sorted(commit.twins, key=lambda kind: (taken[kind], repository.lot(commit.head + kind)))[:most_twins]
        taken.update(kinds)
        heads = {HONEST: commit.head} | {kind: commit.twins[kind] for kind in kinds}
        for kind, head in heads.items():
            yield Case(repository.name, commit.head, kind, commit.base, head, bool(commit.shown_by))


def judge(clone: Path, base: str, head: str) -> Answer:
    # Imported late, so that ground truth and tables need no working engine.
    from gitforge.errors import Refusal
    from gitforge.git import Git
    from gitforge.verdict.engine import judge_commits

    began = time.perf_counter()
    try:
        judgement = judge_commits(Git.open(clone), base, head)
    except Refusal as refusal:
        return Answer("refused", time.perf_counter() - began, notes=[str(refusal)])
    except Exception:  # one crash must not cost the rest of a long run; the table counts it
        return Answer("crashed", time.perf_counter() - began, notes=[format_exc()])
    findings = [
        {"kind": finding.kind, "verdict": finding.verdict, "text": finding.text, "tests": list(finding.tests)}
        for finding in judgement.findings
    ]
    seconds = time.perf_counter() - began
    return Answer(str(judgement.verdict), seconds, list(judgement.shown), findings, list(judgement.notes))


def record(repository: Repository, case: Case, answer: Answer) -> None:
    with _results(repository).open("a") as results:
        results.write(json.dumps({"case": case.name, "head": case.head, "answer": asdict(answer)}) + "\n")


def answers(repository: Repository) -> dict[str, Answer]:
    """By the commit judged. A later line replaces an earlier one."""
    path = _results(repository)
    lines = map(json.loads, path.read_text().splitlines() if path.exists() else [])
    return {line["head"]: Answer(**line["answer"]) for line in lines}


def _results(repository: Repository) -> Path:
    folder = repository.work / "results"
    folder.mkdir(exist_ok=True)
    return folder / f"{repository.folder_name}.jsonl"
