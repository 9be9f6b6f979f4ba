"""What an agent has asked of a person. An ask is about one run, so an amendment answers it."""

from typing import NamedTuple

from gitforge.model import bounds, names
from gitforge.store.evidence import Evidence
from gitforge.store.snapshot import Snapshot
from gitforge.text import one_line

MOST_CHARACTERS = 2000


class Ask(NamedTuple):
    why: str
    allow: list[str]  # the patterns that it wants admitted; none if the agent is stuck


def folder_of(evidence: Evidence) -> str:
    return f"{evidence.folder}/{names.PARK_DRAWER}/{names.ASKS}"


def open_asks(scope: Snapshot) -> list[Ask]:
    """A fetched record may hold anything."""
    evidence = Evidence(scope)
    asks = []
    for name in scope.entries(folder_of(evidence)):
        match evidence.read(f"{folder_of(evidence)}/{name}"):
            case {"why": str(why), "allow": list(allow)}:
                patterns = [each for each in allow if isinstance(each, str) and not bounds.problem(each)]
                asks.append(Ask(one_line(why, MOST_CHARACTERS), patterns))
    return asks
