"""Commits, the scopes that their messages name, and the paths that they change."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from gitforge.git import Change, Entry, Git, lines_in
from gitforge.model.names import SCOPE_TRAILER

STAMPED = ("--regexp-ignore-case", f"--grep={SCOPE_TRAILER}:")  # options that narrow `commits`

_RAW = ("-r", "--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none")
# `git log` is the only command of git 2.39 that can remerge, and it obeys the user's config unless told.
_LOG = ("log", "--no-walk", "--stdin", "--format=%H", "--no-show-signature", "--no-color", "--no-relative")


class Commit(NamedTuple):
    oid: str
    tree: str
    parents: tuple[str, ...]
    authored: int
    committer: str  # the email address
    message: str
    scopes: tuple[str, ...]

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    def trailer(self, key: str) -> str | None:
        found = re.findall(rf"(?m)^{key}: (.*)$", self.message.partition("\n")[2])
        return found[-1] if found else None


def scopes_named(message: str) -> tuple[str, ...]:
    """Matches lines anywhere in the message, since `merge --squash` indents trailers."""
    if SCOPE_TRAILER.lower() not in message.lower():
        return ()
    return tuple(dict.fromkeys(re.findall(rf"(?im)^[ \t]*{SCOPE_TRAILER}:[ \t]*(\S+)[ \t\r]*$", message)))


def commits(git: Git, *revisions: str, most: int | None = None) -> list[Commit]:
    """Children before parents; or the `most` newest, with no walk past them. A missing revision is left out."""
    order = f"--max-count={most}" if most else "--topo-order"
    options = ("--ignore-missing", order, "--no-commit-header", "--encoding=UTF-8")
    paths = () if "--" in revisions else ("--",)
    out = git.text("rev-list", *options, "--format=%x00%H%n%T%n%P%n%at%n%ce%n%B", *revisions, *paths)
    records = (f"{record}\n".split("\n", 5) for record in out.split("\0")[1:])
    return [
        Commit(oid, tree, tuple(parents.split()), int(at or 0), email, text.rstrip(), scopes_named(text))
        for oid, tree, parents, at, email, text in records
    ]


def changes(git: Git, listed: Iterable[Commit]) -> dict[str, list[Change]]:
    """What each commit changes. A merge answers only for what differs from git's own merge."""
    by_parents: dict[int, list[str]] = {}
    for commit in listed:
        by_parents.setdefault(min(max(len(commit.parents), 1), 3), []).append(commit.oid)
    commands = {1: ("diff-tree", "--stdin", "--root"), 2: (*_LOG, "--remerge-diff"), 3: ("diff-tree", "--stdin", "-c")}
    found: dict[str, list[Change]] = {oid: [] for oids in by_parents.values() for oid in oids}
    for parents, oids in by_parents.items():
        found |= _parse(git.fields(*commands[parents], *_RAW, stdin=lines_in(oids)))
    return found


def difference(git: Git, old: str, new: str) -> list[Change]:
    return _parse(git.fields("diff-tree", *_RAW, old, new)).get("", [])


def staged(git: Git, against: str) -> list[Change]:
    return _parse(git.fields("diff-index", "--cached", "--ita-invisible-in-index", *_RAW, against)).get("", [])


def _parse(fields: list[str]) -> dict[str, list[Change]]:
    found: dict[str, list[Change]] = {}
    commit, stream = "", iter(fields)
    for field in stream:
        field = field.lstrip("\n")
        if field.startswith(":"):
            *about, _status = field.lstrip(":").split()
            modes, oids = about[: len(about) // 2], about[len(about) // 2 :]
            old, new = (Entry(modes[at], oids[at]) if int(modes[at]) else None for at in (0, -1))
            found.setdefault(commit, []).append(Change(next(stream), old, new))
        elif field:
            commit = field
    return found
