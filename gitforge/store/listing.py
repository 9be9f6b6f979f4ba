"""Every scope in a row, and which of them claim the same files."""

import contextlib
import json
import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from gitforge.errors import ForgeError
from gitforge.languages import file_kinds
from gitforge.lifecycle import LIFECYCLE
from gitforge.model import bounds
from gitforge.model.names import WORK
from gitforge.store import history
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot, preload
from gitforge.store.stage import measure
from gitforge.store.work import Work, bound_branches, find_work
from gitforge.text import title_of

_CACHE = "list-1.json"
MOST_COMMITS = 20_000


class Row(NamedTuple):
    scope: str
    stage: str
    run: str | None
    title: str
    closed: bool
    claims: list[str]
    problem: str | None = None


def title(scope: Snapshot) -> str:
    return title_of(scope.header.prompt, 100)


def claims(scope: Snapshot) -> list[str]:
    """The patterns that are the scope's own, as opposed to the tests and docs that every scope admits."""
    allow: Iterable[object] = ()
    if scope.run:
        allow = scope.seal().bounds.allow
    elif isinstance(limits := (scope.data("contract.toml") or {}).get("bounds"), dict):
        allow = limits["allow"] if isinstance(limits.get("allow"), list) else ()
    patterns = [pattern for pattern in allow if isinstance(pattern, str) and not bounds.problem(pattern)]
    return [p for p in patterns if file_kinds.kind(bounds.example(p)) not in ("test", "doc")] or patterns


def _row(scope: Snapshot, work: Work | None) -> Row:
    stage = measure(scope, work)[0].stage or LIFECYCLE.names[0]
    return Row(scope.name, stage, scope.run, title(scope), scope.closed, claims(scope))


def listing(store: Store) -> list[Row]:
    """Every scope, closed ones too. A row is cached under the commits that it was computed from."""
    git, bindings, path = store.git, Bindings(store), store.git.local_path("cache", _CACHE)
    known, bound, head = store.tips(), bound_branches(bindings), git.commit("HEAD")
    patterns = (f"refs/remotes/{remote}/{WORK}" for remote in git.remotes)
    lines = git.lines("for-each-ref", "--format=%(objectname) %(refname)", *patterns) if git.remotes else []
    shared = {line.rpartition("/")[2]: line.partition(" ")[0] for line in lines}
    cached = _read_cache(path)
    merged = _stamped_in(store, head, cached.get("", {}), known) if head else {"head": None, "scopes": []}
    in_head, trunk = set(merged["scopes"]), [git.commit(ref) for ref in bindings.trunks] if bound else []
    keys = {
        name: [
            *tips,
            *([*bound[name], *trunk] if name in bound else []),
            shared.get(name),
            head if name in in_head else None,
        ]
        for name, tips in known.items()
    }
    fresh = {name: cached[name] for name in known if cached.get(name, {}).get("key") == keys[name]}
    changed = [Snapshot(git, name, known[name][0]) for name in known if name not in fresh]
    preload(git, changed)
    for first in changed:
        has_work = first.name in bound or first.name in shared or first.name in in_head
        fresh[first.name] = {
            "key": keys[first.name],
            "row": _compute(bindings, first, known[first.name], bound if has_work else None),
        }
    if changed or merged != cached.get(""):
        _write_cache(path, fresh | {"": merged})
    return [Row(*fresh[name]["row"]) for name in known if fresh[name]["row"]]


def _compute(
    bindings: Bindings, first: Snapshot, tips: list[str], bound: dict[str, tuple[str, str]] | None
) -> Row | None:
    try:
        scope = bindings.store.newest(first.name, tips) if len(tips) > 1 else first
        if scope is None or not scope.entry("scope.toml"):
            return None
        return _row(scope, find_work(bindings, scope, bound=bound) if bound is not None and scope.run else None)
    except ForgeError as error:
        return Row(first.name, LIFECYCLE.names[0], None, "", False, [], f"{error.message}. {error.hint}")


def _stamped_in(store: Store, head: str, before: dict[str, Any], known: dict[str, list[str]]) -> dict[str, Any]:
    """The scopes that recent commits of HEAD name. Only what is new since the last look is read."""
    if before.get("head") == head or not known:
        return before or {"head": None, "scopes": []}
    seen = [before["head"]] if before.get("head") else []
    listed = history.commits(store.git, head, "--not", *seen, most=MOST_COMMITS)
    return {"head": head, "scopes": sorted({*before.get("scopes", ()), *(s for c in listed for s in c.scopes)})}


def _read_cache(path: str) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            return dict(json.load(file))
    except (OSError, ValueError, TypeError):
        return {}


def _write_cache(path: str, content: dict[str, Any]) -> None:
    with contextlib.suppress(OSError):  # a read-only repository can still be listed
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(scratch := f"{path}.{os.getpid()}", "w", encoding="ascii") as file:
            file.write(json.dumps(content))
        os.replace(scratch, path)


def overlaps(store: Store, scope: Snapshot) -> dict[str, list[str]]:
    """The other open scopes that claim some of the same files, and which."""
    own = claims(scope)
    others = (row for row in listing(store) if row.scope != scope.name and not row.closed and row.stage != "published")
    return {row.scope: shared for row in others if (shared := bounds.overlap(own, row.claims))}
