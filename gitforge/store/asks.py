"""What an agent has asked of a person. An ask is about one run, so an amendment answers it."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from gitforge import secrets
from gitforge.errors import ForgeError
from gitforge.model import bounds, names
from gitforge.model.seal import pretty
from gitforge.store.branch import Branch, Draft
from gitforge.store.evidence import Evidence
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.text import one_line

MOST_CHARACTERS = 2000


class Ask(NamedTuple):
    why: str
    allow: list[str]  # the patterns that it wants admitted; none if the agent is stuck


def _folder(evidence: Evidence) -> str:
    return f"{evidence.folder}/{names.PARK_DRAWER}/{names.ASKS}"


def open_asks(scope: Snapshot) -> list[Ask]:
    """A fetched record may hold anything."""
    evidence = Evidence(scope)
    asks = []
    for name in scope.entries(_folder(evidence)):
        match evidence.read(f"{_folder(evidence)}/{name}"):
            case {"why": str(why), "allow": list(allow)}:
                patterns = [each for each in allow if isinstance(each, str) and not bounds.problem(each)]
                asks.append(Ask(one_line(why, MOST_CHARACTERS), patterns))
    return asks


def ask(store: Store, scope: Snapshot, why: str, allow: Sequence[str] = ()) -> Ask:
    if not why.strip():
        raise ForgeError("an ask needs a reason", "Say what you need: git forge ask 'the fix belongs in the parser'")
    for pattern in allow:
        if problem := bounds.problem(pattern):
            raise ForgeError(problem)
    asked = Ask(one_line(secrets.redact(why), MOST_CHARACTERS), list(allow))
    text = pretty(asked._asdict())

    def drafts(now: Snapshot) -> list[Draft]:
        evidence = Evidence(now)
        path = f"{_folder(evidence)}/{hashlib.sha256(text.encode()).hexdigest()[:12]}.json"
        subject = f"ask: {asked.why}"
        return [] if now.entry(path) else [Draft(subject, {path: text} | evidence.logged(subject))]

    Branch(store, scope.name).update(drafts)
    return asked


def withdraw(store: Store, scope: Snapshot) -> None:
    """Closes every ask, and amends nothing."""

    def drafts(now: Snapshot) -> list[Draft]:
        evidence = Evidence(now)
        paths = [f"{_folder(evidence)}/{name}" for name in now.entries(_folder(evidence))]
        subject = "ask: closed"
        return [Draft(subject, {**dict.fromkeys(paths), **evidence.logged(subject)})] if paths else []

    Branch(store, scope.name).update(drafts)
