"""What an agent has asked of a person. An ask is about one run, so an amendment answers it."""

from typing import NamedTuple

from gitforge.model import bounds, names
from gitforge.store.evidence import Evidence, Record
from gitforge.store.snapshot import Snapshot
from gitforge.text import one_line

MOST_CHARACTERS = 2000


class Ask(NamedTuple):
    why: str
    allow: list[str]  # the patterns that it wants admitted; none if the agent is stuck

    def next_command(self, scope: str) -> str:
        """What a person runs to answer it."""
        return f"git forge amend {scope}" if self.allow else f"git forge status {scope}"


def folder_of(evidence: Evidence) -> str:
    return f"{evidence.folder}/{names.PARK_DRAWER}/{names.ASKS}"


def as_ask(record: Record) -> Ask | None:
    """A fetched record may hold anything."""
    match record:
        case {"why": str(why), "allow": list(allow)}:
            patterns = [each for each in allow if isinstance(each, str) and not bounds.problem(each)]
            return Ask(one_line(why, MOST_CHARACTERS), patterns)
    return None


def asks_by_id(scope: Snapshot) -> dict[str, Ask]:
    """The open ones. An ask that is made again gets a new id."""
    evidence = Evidence(scope)
    folder = folder_of(evidence)
    asks = {entry.oid: as_ask(evidence.read(f"{folder}/{name}")) for name, entry in scope.entries(folder).items()}
    return {oid: ask for oid, ask in asks.items() if ask}


def open_asks(scope: Snapshot) -> list[Ask]:
    return list(asks_by_id(scope).values())
