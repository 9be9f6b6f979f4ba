"""Where a change may add files, and the files that would register a new one."""

import re
from collections.abc import Sequence

from gitforge.languages import file_kinds
from gitforge.languages.known import ENTRY_STEMS, extension_of
from gitforge.model import bounds
from gitforge.model.facts import Facts
from gitforge.model.paths import folder_of, is_at_or_above, name_of, stem_of

MOST_HOMES = 5
FEWEST_LISTED = 3

_ADDS = re.compile(
    r"(?i)\b(add\w*|new|creat\w+|implement\w*|introduc\w+|support\w*|feat|build|provide|offer|expose"
    r"|extract\w*|split\w*|mov(e|ing)|renam\w+|refactor\w*|rewrit\w+|separate|reorgani\w+)\b"
)
_WORD = re.compile(r"[\w-]+")


def is_asked(request: str) -> bool:
    return _ADDS.search(request) is not None


def homes(sources: Sequence[str], facts: Facts) -> dict[str, str]:
    """Patterns for new files after those of these files' siblings, each with the file that it lies beside."""
    patterns: dict[str, str] = {}
    for path in sources[:MOST_HOMES]:
        folder = _home(path, facts)
        shape = f"*.{bounds.escape(extension_of(path))}"
        patterns.setdefault(f"{bounds.escape(folder)}/**/{shape}" if folder else shape, path)
    return {pattern: path for pattern, path in patterns.items() if not _is_covered(pattern, patterns)}


def _is_covered(pattern: str, patterns: dict[str, str]) -> bool:
    return any(other != pattern and bounds.matches(other, bounds.example(pattern)) for other in patterns)


def _home(path: str, facts: Facts) -> str:
    """A folder that holds one module, as `cors/index.ts` does, has other folders for siblings."""
    folder = folder_of(path)
    parent = folder_of(folder)
    if not parent or stem_of(path) not in ENTRY_STEMS:
        return folder
    namesakes = [other for other in facts.paths.named(name_of(path)) if folder_of(folder_of(other)) == parent]
    return parent if len(namesakes) >= FEWEST_LISTED else folder


def indexes(source: str, facts: Facts) -> list[str]:
    """The entry files and settings at or above its home that name most of its siblings."""
    home = _home(source, facts)
    siblings = _modules_in(home, facts)
    listing = []
    for path in facts.paths.files:
        if is_at_or_above(path, home) and _may_be_an_index(path):
            listed = siblings.intersection(_WORD.findall(facts.text(path)))
            needed = 1 if folder_of(path) == home and stem_of(path) in ENTRY_STEMS else FEWEST_LISTED
            if len(listed) >= max(needed, len(siblings) / 2):
                listing.append(path)
    return listing


def _may_be_an_index(path: str) -> bool:
    kind = file_kinds.kind(path)
    return kind == "config" or (kind == "source" and stem_of(path) in ENTRY_STEMS)


def _modules_in(folder: str, facts: Facts) -> set[str]:
    prefix = f"{folder}/" if folder else ""
    inside = (path for path in facts.paths.files if path.startswith(prefix) and file_kinds.kind(path) == "source")
    return {stem_of(path.removeprefix(prefix).partition("/")[0]) for path in inside} - ENTRY_STEMS
