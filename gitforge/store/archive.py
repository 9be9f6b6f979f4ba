"""Reads the branch that holds closed scopes. One is found by its name, however many there are."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from gitforge.git import Git, to_bytes
from gitforge.model.names import ARCHIVE
from gitforge.model.seal import ITEM_ID
from gitforge.store.snapshot import Snapshot

SCOPES = "scopes"
COMMITS = "commits"
AWAITED = "awaited"
SUPERSEDED = "superseded"


class Requirement(NamedTuple):
    id: str
    text: str
    tests: Sequence[str]  # those that showed it


class Summary(NamedTuple):
    """What the archive says of a scope beside its history. All of it is drawn from the scope and the trunk."""

    scope: str
    tip: str
    title: str
    stage: str
    run: str | None = None
    is_proven: bool = False
    commits: Sequence[str] = ()  # those of the trunk that brought its work, oldest first
    merged_at: int = 0
    paths: Sequence[str] = ()
    requirements: Sequence[Requirement] = ()
    supersedes: Sequence[str] = ()  # earlier requirements, each as `key_of` gives it


def key_of(scope: str, requirement: str) -> str:
    return f"{scope}:{requirement}"


def path_of_scope(name: str) -> str:
    return f"{SCOPES}/{hashlib.sha256(to_bytes(name)).hexdigest()[:2]}/{name}.json"


def path_of_commit(commit: str) -> str:
    return f"{COMMITS}/{commit[:2]}/{commit}"


def path_of_superseded(key: str) -> str | None:
    """None for a key that no requirement could have."""
    scope, _, requirement = key.partition(":")
    is_key = re.fullmatch(ITEM_ID, scope) and re.fullmatch(ITEM_ID, requirement)
    return f"{SUPERSEDED}/{scope}/{requirement}" if is_key else None


def parse(data: bytes) -> Summary | None:
    """A fetched record may hold anything."""
    try:
        stored = json.loads(data)
        summary = Summary(**{name: stored[name] for name in Summary._fields})
        requirements = [Requirement(each["id"], each["text"], each["tests"]) for each in stored["requirements"]]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    lists = [summary.commits, summary.paths, summary.supersedes, *(each.tests for each in requirements)]
    texts = [summary.scope, summary.tip, summary.title, summary.stage, summary.run or ""]
    texts += [text for each in requirements for text in (each.id, each.text)]
    if not all(map(_are_texts, [texts, *lists])) or not isinstance(summary.merged_at, int):
        return None
    has_ids = all(len(oid) == 40 and not oid.strip("0123456789abcdef") for oid in (summary.tip, *summary.commits))
    return summary._replace(requirements=requirements) if has_ids else None


def _are_texts(values: Any) -> bool:
    return isinstance(values, list) and all(isinstance(value, str) for value in values)


class Archive:
    """As some commits of it hold it, such as this clone's tip and each remote's."""

    def __init__(self, git: Git, tips: Iterable[str | None]) -> None:
        self._git = git
        self._views = [Snapshot(git, ARCHIVE, tip) for tip in dict.fromkeys(tips) if tip]

    def find(self, name: str) -> Summary | None:
        path = path_of_scope(name)
        return self._newest(name, [data for view in self._views if (data := view.blob(path))])

    def _newest(self, name: str, records: list[bytes]) -> Summary | None:
        summaries = [summary for summary in map(parse, dict.fromkeys(records)) if summary and summary.scope == name]
        if len(summaries) < 2:
            return next(iter(summaries), None)
        newest = self._git.independent(summary.tip for summary in summaries if self._git.commit(summary.tip))
        return max(summaries, key=lambda summary: (summary.tip in newest, len(summary.commits)))

    def fingerprint(self, name: str) -> str:
        """Differs once `find` may."""
        entries = (view.entry(path_of_scope(name)) for view in self._views)
        return " ".join(entry.oid for entry in entries if entry)

    def all(self) -> list[Summary]:
        """By name."""
        oids: dict[str, list[str]] = {}
        for name, oid in self._records():
            oids.setdefault(name, []).append(oid)
        blobs = {blob.oid: blob.data for blob in self._git.read_many({oid for each in oids.values() for oid in each})}
        summaries = (self._newest(name, [blobs.get(oid, b"") for oid in oids[name]]) for name in sorted(oids))
        return [summary for summary in summaries if summary]

    def _records(self) -> Iterator[tuple[str, str]]:
        for view in self._views:
            if folder := view.entry(SCOPES):
                for path, entry in self._git.files(folder.oid).items():
                    yield path.rpartition("/")[2].removesuffix(".json"), entry.oid

    def scope_of(self, commit: str) -> str | None:
        """The scope whose work a commit of the trunk brought."""
        return self._name_at(path_of_commit(commit))

    def successor_of(self, key: str) -> str | None:
        """The scope that has superseded a requirement."""
        path = path_of_superseded(key)
        return self._name_at(path) if path else None

    def _name_at(self, path: str) -> str | None:
        names = (view.text(path) for view in self._views)
        return next((name.strip() for name in names if name), None)

    def awaited(self) -> list[str]:
        """The scopes that were closed proven, before their work was seen on the trunk."""
        return sorted({name for view in self._views for name in view.entries(AWAITED)})
