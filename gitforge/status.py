"""Where scopes stand. A stage is computed, never stored."""

import contextlib
import json
import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from gitforge import bounds, kinds
from gitforge.errors import ForgeError
from gitforge.lifecycle import LIFECYCLE, Position
from gitforge.store import Snapshot, Store, history
from gitforge.store.amendments import Amendment, amendments
from gitforge.store.binding import WORK, Bindings
from gitforge.store.evidence import Evidence
from gitforge.store.signers import RUN_TRAILER
from gitforge.store.snapshot import preload
from gitforge.store.work import Work, bound_branches, find_work
from gitforge.text import one_line

_CACHE = "list-1.json"


class Row(NamedTuple):
    scope: str
    stage: str
    run: str | None
    title: str
    closed: bool
    claims: list[str]
    problem: str | None = None


class Touched(NamedTuple):
    path: str
    added: int
    deleted: int
    objection: str | None


class Status(NamedTuple):
    scope: str
    stage: str
    run: str | None
    title: str
    branch: str | None
    next_stage: str | None
    blockers: list[str]
    next: str
    files: list[Touched]
    overlaps: dict[str, list[str]]
    amendments: list[Amendment]
    metrics: dict[str, Any]


def title(scope: Snapshot) -> str:
    return one_line(scope.header.prompt.partition("\n")[0].lstrip("# "), 100)


def measure(scope: Snapshot, work: Work | None) -> tuple[Position, dict[str, Any]]:
    if scope.run is None:
        return LIFECYCLE.position({"seal_confirmed": 0}), {"seal_confirmed": 0}
    evidence = Evidence(scope)
    if work is None or not work.commits:
        metrics = evidence.metrics(None)
    else:
        # Once the branch is merged and gone, later commits of others take nothing from the proof.
        moved_on = work.branch is None and not evidence.read(evidence.tree_path("reports", work.tree))
        metrics = evidence.metrics(work.commits[-1].tree if moved_on else work.tree) | work.metrics()
    return evidence.lifecycle.position(metrics), metrics


def claims(scope: Snapshot) -> list[str]:
    """The patterns that are the scope's own, as opposed to the tests and docs that every scope admits."""
    allow: Iterable[object] = ()
    if scope.run:
        allow = scope.seal().bounds.allow
    elif isinstance(limits := (scope.data("contract.toml") or {}).get("bounds"), dict):
        allow = limits["allow"] if isinstance(limits.get("allow"), list) else ()
    patterns = [pattern for pattern in allow if isinstance(pattern, str) and not bounds.problem(pattern)]
    return [p for p in patterns if kinds.kind(bounds.example(p)) not in ("test", "doc")] or patterns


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
    """The scopes that commits of HEAD name. Only what is new since the last look is read."""
    if before.get("head") == head or not known:
        return before or {"head": None, "scopes": []}
    seen = [before["head"]] if before.get("head") else []
    listed = history.commits(store.git, "-i", f"--grep={history.SCOPE_TRAILER}:", head, "--not", *seen)
    return {
        "head": head,
        "scopes": sorted({*before.get("scopes", ()), *(s for c in listed for s in c.scopes)}),
    }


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


def touched(work: Work) -> list[Touched]:
    rules = {stray.path: stray.rule for stray in work.strays()}
    return [Touched(path, *work.lines.get(path, (0, 0)), rules.get(path)) for path in {**work.lines, **rules}]


def _edited_since_sealing(scope: Snapshot) -> list[str]:
    sealing = history.commits(scope.git, "-1", f"--grep=^{RUN_TRAILER}: {scope.run}", scope.tip)
    then = Snapshot(scope.git, scope.name, sealing[0].oid) if sealing else scope
    return [name for name, entry in scope.entries().items() if "." in name and then.entry(name) != entry]


def _before_sealing(scope: Snapshot) -> tuple[list[str], str]:
    from gitforge import staleness
    from gitforge.steps import DEFAULT_STEPS

    if due := staleness.due(DEFAULT_STEPS, scope):
        return [f"these steps are missing or stale: {', '.join(due)}"], f"git forge continue {scope.name}"
    if (scope.text("review.md") or "").startswith("# Review: fail"):
        return ["the review fails"], f"git forge show {scope.name} review.md"
    return ["no run is sealed"], f"git forge run {scope.name}"


def _next(name: str, stage: str, work: Work | None, metrics: dict[str, Any]) -> str:
    if metrics.get("council_blocks"):
        return f"git forge council {name}"
    if stage == "sealed":
        return "commit the work" if work and work.branch else f"git forge start {name}"
    if metrics.get("strays"):
        return "git forge check"
    return f"git forge {'close' if stage == 'published' else 'publish'} {name}"


def status(store: Store, scope: Snapshot) -> Status:
    work = find_work(Bindings(store), scope) if scope.run else None
    (reached, blocked), metrics = measure(scope, work)
    stage, blockers = reached or LIFECYCLE.names[0], list(map(str, blocked.failures)) if blocked else []
    following = _next(scope.name, stage, work, metrics)
    if scope.run is None:
        blockers, following = _before_sealing(scope)
    elif edited := _edited_since_sealing(scope):
        blockers.append(f"edited since the seal, and not in force: {', '.join(edited)}")
        following = f"git forge amend {scope.name} --why '...'"
    return Status(
        scope.name,
        stage,
        scope.run,
        title(scope),
        work.branch if work else None,
        blocked.stage if blocked else None,
        blockers,
        following,
        touched(work) if work else [],
        overlaps(store, scope),
        amendments(scope),
        metrics,
    )


class Verified(NamedTuple):
    scope: str
    runs: list[str]
    problem: str | None


def verify(store: Store, scopes: list[Snapshot] | None = None) -> list[Verified]:
    """Recomputes seals, with no cache. With no scopes given: those of every tip, local or remote-tracking."""
    if scopes is None:
        scopes = [Snapshot(store.git, name, tip) for name, tips in store.tips().items() for tip in tips]
        preload(store.git, scopes)
    found: dict[str, Verified] = {}
    for scope in scopes:
        try:
            if scope.entry("scope.toml") or scope.entry("runs"):
                runs = scope.verify()
                found.setdefault(scope.name, Verified(scope.name, runs, None))
        except ForgeError as error:
            found[scope.name] = Verified(scope.name, [], str(error))
    return list(found.values())
