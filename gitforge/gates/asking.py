"""Records and closes an agent's asks."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from gitforge import secrets
from gitforge.errors import ForgeError
from gitforge.files import read_file, write_file
from gitforge.git import Git
from gitforge.languages import manifests
from gitforge.model import bounds, names
from gitforge.model.seal import pretty
from gitforge.store.asks import MOST_CHARACTERS, Ask, as_ask, folder_of
from gitforge.store.branch import Branch, Draft
from gitforge.store.evidence import Evidence
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.text import one_line


def _checked(why: str, allow: Sequence[str]) -> Ask:
    if not why.strip():
        raise ForgeError("an ask needs a reason", "Say what you need: git forge ask 'the fix belongs in the parser'")
    bounds.require_sound(allow)
    return Ask(one_line(secrets.redact(why), MOST_CHARACTERS), list(allow))


def must_leave_note(git: Git) -> bool:
    """A worker's checkout has no scope, and an agent's sandbox may keep it from writing one."""
    return git.layout.top is not None and (git.flag(names.WORKER_SETTING) or not git.is_writable)


def leave_note(git: Git, why: str, allow: Sequence[str]) -> Ask:
    asked = _checked(why, allow)
    note = Path(git.layout.top or "", names.ASK_NOTE)
    note.unlink(missing_ok=True)  # it might be a link
    write_file(note, pretty(asked._asdict()))
    return asked


def take_note(folder: Path) -> Ask | None:
    """Reads and removes it. An agent may have written it by hand."""
    note = folder / names.ASK_NOTE
    if note.is_symlink() or not note.is_file():
        return None
    text = read_file(note)
    note.unlink()
    asked = as_ask({"allow": []} | manifests.from_json(text))
    return asked if asked and asked.why else _checked(text.strip() or "The agent is stuck", ())


def collect_note(store: Store, scope: Snapshot) -> Snapshot:
    """The scope, with the ask that was left in the work tree, if one was."""
    top = store.git.layout.top
    asked = take_note(Path(top)) if top else None
    if asked is None:
        return scope
    ask(store, scope, asked.why, asked.allow)
    return store.require(scope.name)


def ask(store: Store, scope: Snapshot, why: str, allow: Sequence[str] = (), name: str = "") -> Ask:
    """It takes the place of an earlier ask of that name, or else of one that says the same."""
    asked = _checked(why, allow)
    name = name or hashlib.sha256(pretty(asked._asdict()).encode()).hexdigest()[:12]

    def drafts(now: Snapshot) -> list[Draft]:
        evidence = Evidence(now)
        path = f"{folder_of(evidence)}/{name}.json"
        record = asked._asdict()
        if earlier := now.entry(path):
            record["after"] = earlier.oid
        subject = f"ask: {asked.why}"
        return [Draft(subject, {path: pretty(record)} | evidence.logged(subject))]

    Branch(store, scope.name).update(drafts)
    return asked


def withdraw(store: Store, scope: Snapshot, name: str = "") -> None:
    """Closes the ask of that name, or else every one. It amends nothing."""

    def drafts(now: Snapshot) -> list[Draft]:
        evidence = Evidence(now)
        files = [file for file in now.entries(folder_of(evidence)) if not name or file == f"{name}.json"]
        paths = [f"{folder_of(evidence)}/{file}" for file in files]
        subject = "ask: closed"
        return [Draft(subject, {**dict.fromkeys(paths), **evidence.logged(subject)})] if paths else []

    Branch(store, scope.name).update(drafts)
