"""What the push gate says when it refuses."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from gitforge.model.bounds import escape
from gitforge.store.history import Commit
from gitforge.text import harmless, one_line, path_on_one_line

MOST_SHOWN = 30


class Objection(NamedTuple):
    rule: str
    hint: str  # its first line is the remedy; later lines may name the path
    scope: str = ""
    commit: str = ""
    subject: str = ""
    path: str = ""

    def __str__(self) -> str:
        parts = []
        if self.commit:
            parts.append(f"{self.commit[:8]} {one_line(self.subject, 50)}")
        if self.path:
            parts.append(path_on_one_line(self.path))
        return ": ".join([*parts, self.rule])


def about(commit: Commit | None, rule: str, hint: str, scope: str = "", path: str = "") -> Objection:
    """With no commit, it is about what is staged or edited."""
    if commit is None:
        return Objection(rule, hint, scope, path=path)
    return Objection(rule, hint, scope, commit.oid, commit.subject, path)


def _outside(commit: Commit | None, scope: str, path: str, rule: str, *remedy: str) -> Objection:
    pattern = "".join(character if character.isprintable() else "?" for character in escape(path))
    hint = [
        *remedy,
        "Widening a scope is a person's decision. An agent must ask, with git forge ask; a person runs:",
        f"  git forge amend {scope} --allow {shlex.quote(pattern)} --why '...'",
    ]
    return about(commit, f"outside the bounds of {scope} ({rule})", "\n".join(hint), scope, path)


def to_edit(scope: str, path: str, rule: str) -> Objection:
    """Nothing is written yet, so there is nothing to undo."""
    return _outside(None, scope, path, rule)


def to_stray(commit: Commit | None, scope: str, path: str, rule: str) -> Objection:
    return _outside(commit, scope, path, rule, "Undo the stray change: git revert, or git commit --amend.")


def to_exposure(commit: Commit, scope: str, path: str, rule: str, remote: str | None) -> Objection:
    """`remote` is the push's destination, where the command could take another."""
    option = f" --remote {shlex.quote(remote)}" if remote else ""
    remedy = "Even if undone, it would be pushed in the history. Take it out of there (your files stay):"
    return _outside(commit, scope, path, rule, remedy, f"  git forge drop {scope}{option}")


def describe(objections: Sequence[Objection]) -> str:
    """Each commit, path and rule. Then each scope's remedies, once each, by the first objection that has it."""
    lines = [f"  {objection}" for objection in objections[:MOST_SHOWN]]
    if len(objections) > MOST_SHOWN:
        lines.append(f"  and {len(objections) - MOST_SHOWN} more")
    hints: dict[tuple[str, str], str] = {}
    for objection in objections:
        remedy = objection.hint.partition("\n")[0]
        hints.setdefault((objection.scope, remedy), objection.hint)
    lines += filter(None, hints.values())
    return harmless("\n".join(lines))
