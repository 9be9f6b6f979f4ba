"""From a line to the scope that wrote it, its requirement and its test."""

import difflib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitforge.errors import ForgeError, Refusal
from gitforge.git import Git, to_text
from gitforge.languages import file_kinds
from gitforge.languages.manifests import table, tables
from gitforge.model.names import UNIT_TRAILER
from gitforge.model.paths import from_root
from gitforge.specification import catalogue
from gitforge.specification.following import Follower, in_parts
from gitforge.store import history, summaries
from gitforge.store.archive import Requirement
from gitforge.store.evidence import FILES, Evidence, Record
from gitforge.store.history import Commit
from gitforge.store.listing import title
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.text import one_line
from gitforge.verdict.versions import content

MOST_STEPS_BACK = 10


class Reason(NamedTuple):
    id: str
    text: str
    tests: Sequence[str]  # as they are called now
    superseded_by: str | None


class Why(NamedTuple):
    path: str
    line: int
    scope: str
    title: str
    commit: str
    requirements: Sequence[Reason]  # all of the scope's, where the line is not known to be one's
    pinned_by: str | None  # a test that failed when the line was broken
    changed_since: Sequence[str]  # later commits with no scope that touched the line, newest first


class _Place(NamedTuple):
    """A line, where a commit wrote it."""

    commit: Commit
    path: str
    line: int


def why(store: Store, given: str) -> Why:
    git = store.git
    file, _, number = given.rpartition(":")
    if not file or not number.isdecimal() or int(number) < 1:
        raise ForgeError(f"{given!r} is no FILE:LINE", "Write it as src/app.py:12")
    path = from_root(file, git.layout.prefix, git.layout.top)
    passed_over: list[Commit] = []
    for place in _writers(git, path, int(number)):
        if scope := _scope_of(store, place.commit):
            reasons, pinned_by = _reasons(store, scope, place)
            later = [commit.oid for commit in passed_over]
            return Why(path, int(number), scope.name, title(scope), place.commit.oid, reasons, pinned_by, later)
        passed_over.append(place.commit)
    if not passed_over:
        raise Refusal(f"{given} is not committed yet")
    last = f"{passed_over[0].oid[:8]} {one_line(passed_over[0].subject, 72)}"
    raise Refusal(f"no scope that is here wrote {given}; it is from {last}", "Others' scopes come with: git forge sync")


def _writers(git: Git, path: str, line: int) -> Iterator[_Place]:
    """The commit that wrote the line last, and then those that wrote what it replaced."""
    options = ["--porcelain", "-w", "-M", f"-L{line},{line}"]
    seen = set()
    for _ in range(MOST_STEPS_BACK):
        done = git.call("-c", "core.quotePath=false", "blame", *options, "--", path)
        if done.returncode:
            cause = to_text(done.stderr).strip().removeprefix("fatal: ")
            raise ForgeError(cause, "Name a line of a committed file, as in src/app.py:12")
        heading, *fields = to_text(done.stdout).split("\n")
        oid, original_line = heading.split()[:2]
        if not oid.strip("0") or oid in seen:
            return
        seen.add(oid)
        original_path = next(field.removeprefix("filename ") for field in fields if field.startswith("filename "))
        yield _Place(history.commits(git, oid, most=1)[0], original_path, int(original_line))
        options.append(f"--ignore-rev={oid}")


def _scope_of(store: Store, commit: Commit) -> Snapshot | None:
    names = [*filter(None, [store.shared_archive.scope_of(commit.oid)]), *commit.scopes]
    names = names or [each.scope for each in catalogue.merged_but_unrecorded(store) if commit.oid in each.commits]
    return next((scope for name in names if (scope := store.find(name)) and scope.run), None)


def _reasons(store: Store, scope: Snapshot, place: _Place) -> tuple[list[Reason], str | None]:
    evidence = Evidence(scope)
    tree = evidence.last_proven
    report = evidence.report(tree) if tree else {}
    every = summaries.requirements_of(evidence, tree)
    mapped = _mapped_line(store.git, report, place)
    ids = _of_unit(evidence, place.commit) or [mapped.get("requirement")]
    chosen = [each for each in every if each.id in ids] or _of_test(store.git, every, place) or every
    follower = Follower(store.git, store.git.require_commit("HEAD"))

    def now(test: str) -> str:
        return follower.follow(test, place.commit.oid).id

    successors = catalogue.successors_in(store, scope)
    reasons = [Reason(each.id, each.text, [*map(now, each.tests)], successors.get(each.id)) for each in chosen]
    return reasons, now(str(mapped["test"])) if mapped.get("test") else None


def _of_unit(evidence: Evidence, commit: Commit) -> list[object]:
    """An agent's commit is of one unit, unless several were squashed."""
    if commit.message.count(f"{UNIT_TRAILER}:") != 1:
        return []
    units = (unit for unit in evidence.seal.plan["units"] if unit["id"] == commit.trailer(UNIT_TRAILER))
    covered = [name for unit in units for name in unit["covers"]]
    return covered if len(covered) == 1 else []


def _mapped_line(git: Git, report: Record, place: _Place) -> Record:
    """The proof map's entry, whose numbers are those of the file as it was proven."""
    proven = git.read(str(table(report, FILES).get(place.path)))
    entry = git.file_at(place.commit.oid, place.path)
    written = git.read(entry.oid) if entry else None
    if proven is None or written is None:
        return {}
    line = place.line if proven.oid == written.oid else _same_line(written.data, proven.data, place.line)
    for mapped in tables(report.get("lines")):
        match mapped:
            case {"path": place.path, "line": int(first), "last_line": int(last)} if first <= line <= max(first, last):
                return mapped
    return {}


def _same_line(old: bytes, new: bytes, line: int) -> int:
    """Zero if the new text does not have it."""
    matcher = difflib.SequenceMatcher(None, old.split(b"\n"), new.split(b"\n"))
    for old_start, new_start, size in matcher.get_matching_blocks():
        if old_start < line <= old_start + size:
            return line - old_start + new_start
    return 0


def _of_test(git: Git, requirements: Sequence[Requirement], place: _Place) -> list[Requirement]:
    """Those that the test around the line shows."""
    entry = git.file_at(place.commit.oid, place.path)
    if len(requirements) < 2 or entry is None or file_kinds.kind(place.path) != "test":
        return []
    from gitforge.verdict.code import test_bodies  # slow to load

    titles = test_bodies.titles_around(place.path, content(git, entry), place.line)
    tests = (test for each in requirements for test in each.tests if test.startswith(f"{place.path}::"))
    around = {test for test in tests if in_parts(test, titles)}
    return [each for each in requirements if around.intersection(each.tests)]
