"""Records and closes an agent's asks."""

import hashlib
from collections.abc import Sequence

from gitforge import secrets
from gitforge.errors import ForgeError
from gitforge.model import bounds
from gitforge.model.seal import pretty
from gitforge.store.asks import MOST_CHARACTERS, Ask, folder_of
from gitforge.store.branch import Branch, Draft
from gitforge.store.evidence import Evidence
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.text import one_line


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
        path = f"{folder_of(evidence)}/{hashlib.sha256(text.encode()).hexdigest()[:12]}.json"
        subject = f"ask: {asked.why}"
        return [] if now.entry(path) else [Draft(subject, {path: text} | evidence.logged(subject))]

    Branch(store, scope.name).update(drafts)
    return asked


def withdraw(store: Store, scope: Snapshot) -> None:
    """Closes every ask, and amends nothing."""

    def drafts(now: Snapshot) -> list[Draft]:
        evidence = Evidence(now)
        paths = [f"{folder_of(evidence)}/{name}" for name in now.entries(folder_of(evidence))]
        subject = "ask: closed"
        return [Draft(subject, {**dict.fromkeys(paths), **evidence.logged(subject)})] if paths else []

    Branch(store, scope.name).update(drafts)
