"""How a scope's run changed over time, and what each change widened."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gitforge.errors import ForgeError
from gitforge.model import names
from gitforge.model.seal import Seal
from gitforge.store import history
from gitforge.store.snapshot import Snapshot
from gitforge.text import count

# What to say of a key's new values, and what if it has none
_WORDS = {
    "covers": ("it now covers {}", "it covers no requirement"),
    "needs": ("it now comes after {}", "it waits for no other unit"),
    "proof": ("its proof is now {}", "it no longer has a proof"),
    "manual": ("a person now checks it: {}", "it no longer waits for a person's check"),
    "paths": ("it now works in {}", "it may work anywhere in the bounds"),
    "behaviour": ("its behaviour is now “{}”", "a test must show it"),
    "setup": ("the setup is now {}", "there is no longer a setup"),
}
_AS_CODE = ("proof", "paths", "setup")


class Amendment(NamedTuple):
    run: str
    supersedes: str
    why: str
    by: str
    changes: list[str]
    widenings: list[str]  # those of the changes that admit more


def amendments(scope: Snapshot) -> list[Amendment]:
    """Oldest first. Read from the commits that moved RUN, so one made by hand shows too."""
    if len(scope.runs) < 2:
        return []
    git = scope.git
    amended = []
    for commit in reversed(history.commits(git, "--full-history", "--no-merges", scope.tip, "--", names.RUN)):
        run = Snapshot(git, scope.name, commit.oid).run
        previous = Snapshot(git, scope.name, commit.parents[0]).run if commit.parents else None
        if run and previous and run != previous:
            old = scope.seal(previous)
            new = scope.seal(run)
            changes = list(differences(old, new))
            why = commit.trailer(names.REASON_TRAILER) or "no reason given"
            amended.append(Amendment(run, previous, why, commit.committer, changes, list(_widenings(old, new))))
    return amended


def _widenings(old: Seal, new: Seal) -> Iterator[str]:
    for pattern in _only_in(new.bounds.allow, old.bounds.allow):
        yield f"widened: allows {pattern}"
    for pattern in _only_in(new.bounds.create, old.bounds.create):
        yield f"widened: allows new files as {pattern}"
    if added := _only_in(new.adopts, old.adopts):
        yield f"widened: adopts {count(len(added), 'more commit')}"
    for pattern in _only_in(old.bounds.deny, new.bounds.deny):
        yield f"widened: no longer denies {pattern}"


def differences(old: Seal, new: Seal) -> Iterator[str]:
    """A line for each, with the widenings first."""
    yield from _widenings(old, new)
    for pattern in _only_in(new.bounds.deny, old.bounds.deny):
        yield f"narrowed: denies {pattern}"
    for pattern in _only_in(old.bounds.allow, new.bounds.allow):
        yield f"narrowed: no longer allows {pattern}"
    for pattern in _only_in(old.bounds.create, new.bounds.create):
        yield f"narrowed: no longer allows new files as {pattern}"
    yield from _item_differences("requirement", old.contract.get("requirements"), new.contract.get("requirements"))
    yield from _item_differences("unit", old.plan["units"], new.plan["units"])
    if old.contract.get("checks") != new.contract.get("checks"):
        yield "changed the contract's checks"
    if old.plan.get("setup") != new.plan.get("setup"):
        yield _in_words("setup", new.plan.get("setup"))
    if old.goal != new.goal and not _only_follows(old.goal, new):
        yield "changed the goal's text"


def _only_follows(old_goal: str, new: Seal) -> bool:
    """Whether the goal says nothing new but what the contract and the plan do. A fetched one may have any shape."""
    from gitforge.model import brief  # slow to load

    try:
        return brief.following(old_goal, new.contract, new.plan) == new.goal
    except (ForgeError, KeyError, TypeError, AttributeError):
        return False


def _only_in(patterns: Sequence[str], others: Sequence[str]) -> list[str]:
    return [pattern for pattern in patterns if pattern not in others]


def _item_differences(noun: str, old_items: object, new_items: object) -> Iterator[str]:
    old = _by_id(old_items)
    new = _by_id(new_items)
    for name in old:
        if name not in new:
            yield f"dropped {noun} {name}"
    for name, item in new.items():
        if name not in old:
            yield f"added {noun} {name}"
        elif changed := _changed_keys(old[name], item):
            details = "; ".join(_in_words(key, item.get(key)) for key in changed)
            yield f"changed {noun} {name}: {details}"


def _in_words(key: str, value: object) -> str:
    values = [str(each) for each in value] if isinstance(value, list) else [str(value)] if value else []
    if key not in _WORDS:
        return f"its {key} is now “{', '.join(values)}”" if values else f"it no longer has a {key}"
    with_values, with_none = _WORDS[key]
    shown = [f"`{each}`" for each in values] if key in _AS_CODE else values
    return with_values.format(", ".join(shown)) if values else with_none


def _by_id(items: object) -> dict[str, dict[str, Any]]:
    """A fetched seal may hold anything in the place of a list of tables."""
    if not isinstance(items, list):
        return {}
    return {str(item.get("id")): item for item in items if isinstance(item, dict)}


def _changed_keys(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    return [key for key in sorted({*old, *new}) if old.get(key) != new.get(key)]
