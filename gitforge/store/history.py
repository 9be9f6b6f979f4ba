"""Commits, the scopes that their messages name, and the paths that they change."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gitforge.git import Change, Entry, Git, lines_in, to_bytes
from gitforge.model.names import SCOPE_TRAILER

STAMPED = ("--regexp-ignore-case", f"--grep={SCOPE_TRAILER}:")  # options that narrow `commits`

_STAMP = rf"(?im)^[ \t]*{SCOPE_TRAILER}:[ \t]*(\S+)[ \t\r]*$"
_FORMAT = "--format=%x00%H%n%T%n%P%n%at%n%ce%n%B"
_RAW = ("-r", "--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none")
# `git log` is the only command of git 2.39 that can remerge, and it obeys the user's config unless told.
_LOG = ("log", "--no-walk", "--stdin", "--format=%H", "--no-show-signature", "--no-color", "--no-relative")

# For each kind of commit, the command that shows what it changes
_SHOW_PLAIN = ("diff-tree", "--stdin", "--root")
_SHOW_MERGE = (*_LOG, "--remerge-diff")
_SHOW_OCTOPUS = ("diff-tree", "--stdin", "-c")


class LineCount(NamedTuple):
    added: int = 0
    deleted: int = 0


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

    @property
    def key(self) -> str:
        """Unlike its id, this outlasts a rebase."""
        return hashlib.sha256(to_bytes(f"{self.authored} {self.message}")).hexdigest()[:16]

    def trailer(self, key: str) -> str | None:
        body = self.message.partition("\n")[2]
        values = re.findall(rf"(?m)^{key}: (.*)$", body)
        return values[-1] if values else None


def scopes_named(message: str) -> tuple[str, ...]:
    """Matches lines anywhere in the message, since `merge --squash` indents trailers."""
    if SCOPE_TRAILER.lower() not in message.lower():
        return ()
    scopes = re.findall(_STAMP, message)
    return tuple(dict.fromkeys(scopes))


def commits(git: Git, *revisions: str, most: int | None = None) -> list[Commit]:
    """Children before parents; or the `most` newest, with no walk past them. A missing revision is left out."""
    order = f"--max-count={most}" if most else "--topo-order"
    options = ("--ignore-missing", order, "--no-commit-header", "--encoding=UTF-8")
    if "--" not in revisions:
        revisions = (*revisions, "--")
    records = git.text("rev-list", *options, _FORMAT, *revisions).split("\0")[1:]
    return [_parse_commit(record) for record in records]


def commits_after(git: Git, old: str | None, tip: str, most: int | None = None) -> list[Commit]:
    """Those that `tip` reaches and `old`, if there is one, does not."""
    if old:
        return commits(git, tip, "--not", old, most=most)
    return commits(git, tip, most=most)


def _parse_commit(record: str) -> Commit:
    oid, tree, parents, authored, committer, message = f"{record}\n".split("\n", 5)
    scopes = scopes_named(message)
    return Commit(oid, tree, tuple(parents.split()), int(authored or 0), committer, message.rstrip(), scopes)


def changes(git: Git, listed: Iterable[Commit]) -> dict[str, list[Change]]:
    """What each commit changes, by its id. A merge answers only for what differs from git's own merge."""
    by_commit: dict[str, list[Change]] = {}
    batches: dict[tuple[str, ...], list[str]] = {}
    for commit in listed:
        by_commit[commit.oid] = []
        batches.setdefault(_command_to_show(commit), []).append(commit.oid)
    for command, oids in batches.items():
        by_commit |= _parse_raw(git.fields(*command, *_RAW, stdin=lines_in(oids)))
    return by_commit


def _command_to_show(commit: Commit) -> tuple[str, ...]:
    if len(commit.parents) < 2:
        return _SHOW_PLAIN
    return _SHOW_MERGE if len(commit.parents) == 2 else _SHOW_OCTOPUS


def paths_in(by_commit: Mapping[str, list[Change]]) -> set[str]:
    return {change.path for changed in by_commit.values() for change in changed}


def difference(git: Git, old: str, new: str) -> list[Change]:
    return _parse_raw(git.fields("diff-tree", *_RAW, old, new)).get("", [])


def staged(git: Git, against: str) -> list[Change]:
    return _parse_raw(git.fields("diff-index", "--cached", "--ita-invisible-in-index", *_RAW, against)).get("", [])


def line_counts(git: Git, old: str, new: str) -> dict[str, LineCount]:
    """By path. A binary file has no lines."""
    counts = {}
    for field in git.fields("diff-tree", "-r", "-z", "--numstat", "--no-renames", old, new):
        added, deleted, path = field.split("\t", 2)
        counts[path] = LineCount() if added == "-" else LineCount(int(added), int(deleted))
    return counts


def _parse_raw(fields: list[str]) -> dict[str, list[Change]]:
    """A field is a commit's id, or a change whose path is the next field. Changes under no commit go under ""."""
    by_commit: dict[str, list[Change]] = {}
    commit = ""
    remaining = iter(fields)
    for field in remaining:
        field = field.lstrip("\n")
        if field.startswith(":"):
            by_commit.setdefault(commit, []).append(_parse_change(field, path=next(remaining)))
        elif field:
            commit = field
    return by_commit


def _parse_change(field: str, path: str) -> Change:
    """The field has a mode for each parent and for the result, then as many ids, then a status."""
    words = field.lstrip(":").split()
    sides = len(words) // 2
    modes = words[:sides]
    oids = words[sides:-1]
    return Change(path, old=_entry(modes[0], oids[0]), new=_entry(modes[-1], oids[-1]))


def _entry(mode: str, oid: str) -> Entry | None:
    return None if mode == "000000" else Entry(mode, oid)
