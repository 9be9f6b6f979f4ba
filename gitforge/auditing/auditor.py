"""Audits a change. The engine is slow to load, so it is loaded only if there is something to run."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple

from gitforge.auditing import reuse, subject
from gitforge.auditing.result import Audit, Commit, File
from gitforge.errors import ForgeError
from gitforge.files import write_file
from gitforge.git import EMPTY_TREE, Git
from gitforge.languages import file_kinds
from gitforge.model.policy import Policy
from gitforge.specification import earlier
from gitforge.store import policies
from gitforge.store.scopes import Store
from gitforge.store.trunks import Trunks
from gitforge.text import Progress, quiet
from gitforge.verdict import uncommitted
from gitforge.verdict.budget import budget_for
from gitforge.verdict.findings import Judgement, Verdict
from gitforge.verdict.shelf import Shelf
from gitforge.verdict.uncommitted import Snapshot

MOST_FILES = 3000
MOST_LINES = 200_000
MOST_COMMITS = 100


class _Question(NamedTuple):
    git: Git
    base: str
    head: str
    paths: Sequence[str]
    policy: Policy
    is_same: bool
    budget: int | None
    maps: bool


def audit(
    range: str | None = None,
    *,
    path: str | None = None,
    same: bool = False,
    budget: int | None = None,
    fresh: bool = False,
    html: str | None = None,
    maps: bool = True,
    progress: Progress = quiet,
) -> Audit:
    """docs/library.md describes the arguments."""
    store = Store.open(path)
    about = subject.find(store, range)
    committed = nullcontext(Snapshot(store.git, about.tip, []))
    with uncommitted.snapshot(store.git, about.tip) if about.takes_uncommitted else committed as files:
        git = files.git
        paths = _changed_paths(git, about.base, files.commit)
        policy = policies.for_range(store.git, Trunks(store).refs, about.base, about.tip)
        question = _Question(git, about.base, files.commit, paths, policy, same, budget_for(git, budget), maps)
        judgement, is_repeated = _answer(question, reuse.surroundings(store.git, policy), fresh, progress)
        judgement = judgement._replace(findings=earlier.named_in(judgement.findings, store, about.base))
        result = Audit(
            passed=judgement.verdict is Verdict.PASS,
            verdict=judgement.verdict,
            title=about.title,
            base=about.base,
            tip=about.tip,
            commits=_commits(git, about.base, about.tip),
            uncommitted=files.paths,
            files=[File(changed, file_kinds.kind(changed)) for changed in paths],
            is_repeated=is_repeated,
            **{name: value for name, value in judgement._asdict().items() if name in Audit._fields},
        )
        if html:
            write_file(os.path.abspath(html), _page(question, result))
    return result


def _changed_paths(git: Git, base: str, head: str) -> list[str]:
    smaller = "Audit a part of it: git forge audit BASE..TIP. If it is not all yours, name the right BASE."
    paths = git.fields("diff-tree", "-r", "-z", "--name-only", base, head)
    if len(paths) > MOST_FILES:
        raise ForgeError(f"the change has {len(paths):,} files, and an audit takes {MOST_FILES:,}", smaller)
    lines = 0
    for record in git.fields("diff-tree", "-r", "-z", "--numstat", base, head):
        added, _removed, path = record.split("\t", 2)
        if added.isdecimal() and file_kinds.kind(path) == "source":
            lines += int(added)
    if lines > MOST_LINES:
        raise ForgeError(f"the change adds {lines:,} lines of source, and an audit takes {MOST_LINES:,}", smaller)
    return paths


def _commits(git: Git, base: str, tip: str) -> list[Commit]:
    if tip == base:
        return []
    span = tip if base == EMPTY_TREE else f"{base}..{tip}"
    options = ("--no-merges", "--reverse", f"--max-count={MOST_COMMITS}", "--no-commit-header")
    fields = git.text("rev-list", *options, "--format=%H%x00%s%x00%b%x00", span, "--").split("\0")[:-1]
    texts = [field.strip() for field in fields]
    return list(map(Commit, texts[0::3], texts[1::3], texts[2::3]))


def _answer(question: _Question, surroundings: object, fresh: bool, progress: Progress) -> tuple[Judgement, bool]:
    """Also tells whether it is an earlier audit's."""
    if not question.paths:
        return Judgement([]), False
    git = question.git
    key = (question.base, git.tree_of(question.head), question.is_same, question.budget, question.maps, surroundings)
    shelf = Shelf(git, Judgement, key)
    if not fresh and (kept := shelf.take()):
        return kept, True
    unread = reuse.unread_docs(git, question.head)
    if unread.issuperset(question.paths):
        judgement = Judgement([], notes=["Only docs change, and no test or code names them, so nothing was run"])
    else:
        judgement = _judge(question, surroundings, unread, fresh, progress)
    shelf.put(judgement)
    return judgement, False


def _judge(question: _Question, surroundings: object, unread: set[str], fresh: bool, progress: Progress) -> Judgement:
    from gitforge.verdict import engine
    from gitforge.verdict.memory import Memory, Trials

    git = question.git
    shelf = Shelf(git, Trials, (question.base, surroundings))
    kept = None if fresh else shelf.take()
    memory = Memory(git, kept or Trials(), unread)
    request = engine.Request(
        "same" if question.is_same else "new", budget=question.budget, maps=question.maps, is_audit=True
    )
    judgement = engine.judge_commits(git, question.base, question.head, request, question.policy, progress, memory)
    shelf.put(memory.used)
    return judgement


def _page(question: _Question, result: Audit) -> str:
    from gitforge.pages import change, templates
    from gitforge.verdict.patch import patch_between

    patch = patch_between(question.git, question.base, question.head, question.policy)
    return templates.render("audit.html", audit=result, **change.values(patch, result.judgement))
