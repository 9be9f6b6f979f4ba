"""The manifests and lock files of a request that adds, bumps or removes a dependency."""

import re
from collections.abc import Sequence

from gitforge.languages import file_kinds
from gitforge.languages.known import LANGUAGES, any_of
from gitforge.model.facts import Facts
from gitforge.model.paths import folder_of, is_at_or_above, name_of

MOST_MANIFESTS = 8
_MOST_READ = 200

_MANIFEST = re.compile(any_of(language.files.declaring for language in LANGUAGES))
_LOCK = re.compile(any_of(language.files.locking for language in LANGUAGES))
_NAME = r"`?(?P<name>@?[\w./-]*\w)`?"
_LABEL = r"\W*(?:\w+(?:\(.*\))?: )?"  # such as "chore(deps): "
_BUMP = re.compile(
    rf"(?i){_LABEL}(?:(?:bump|upgrade|downgrade|pin|unpin) (?:to )?|update (?=.* to \W?v?\d))(?:the )?{_NAME}"
)
_ONLY_DECLARES = re.compile(
    rf"(?i){_LABEL}(?:add|remove|drop|update) (?:(?:the|a|an|new|dev|unused|our) )*"
    rf"(?:{_NAME} )?(?:(?:as|to|from) (?:(?:the|a|an|new|dev|our) )*)?(?:dev.?)?dependenc(?:y|ies)(?: (?:on )?\S+)?$"
)
_NEEDS_ONE = re.compile(
    r"(?i)(?<!no )(?<!no new )\b(?:dev.?)?dependenc(?:y|ies)\b(?! injection)"
    r"|\b(?:us(?:e|ing)|with|on|by) the (?:\w+ )?\S+ (?:package|library|crate|gem)\b"
)


def is_their_file(path: str) -> bool:
    return bool(_MANIFEST.fullmatch(name_of(path)) or _LOCK.fullmatch(name_of(path)))


def is_all_of(demand: str) -> bool:
    """Whether it may ask for nothing else. The timeout can be bumped too, so its files must agree."""
    return bool(_BUMP.match(demand) or _ONLY_DECLARES.match(demand))


def files_alone(demand: str, folder: str, facts: Facts) -> list[str]:
    """For a demand that asks for nothing else. None if it is not about a dependency after all."""
    if bump := _BUMP.match(demand):
        is_general = re.search(r"(?i)\bdep(s|endenc\w+)\b", demand)
        declaring = _declaring(bump["name"], facts) or (_nearest(f"{folder}/_", facts) if is_general else [])
        return _with_locks(declaring, facts)
    if declared := _ONLY_DECLARES.match(demand):
        return _with_locks(_declaring(declared["name"] or "", facts) or _nearest(f"{folder}/_", facts), facts)
    return []


def files_beside(request: str, lead: str, facts: Facts) -> list[str]:
    """For a change of code that needs a new dependency."""
    return _with_locks(_nearest(lead, facts), facts) if _NEEDS_ONE.search(request) else []


def _manifests(facts: Facts) -> list[str]:
    paths = (path for path in facts.paths.files if _MANIFEST.fullmatch(name_of(path)))
    return [path for path in paths if file_kinds.kind(path) not in ("test", "skip")]


def _declaring(name: str, facts: Facts) -> list[str]:
    if not name:
        return []
    word = re.compile(rf"(?i)(?<![\w.-]){re.escape(name)}(?![\w-])")
    outermost_first = sorted(_manifests(facts), key=lambda path: path.count("/"))[:_MOST_READ]
    return [path for path in outermost_first if word.search(facts.text(path))][:MOST_MANIFESTS]


def _nearest(path: str, facts: Facts) -> list[str]:
    """Those of the nearest folder above it that has any."""
    folder = folder_of(path.lstrip("/"))
    above = [manifest for manifest in _manifests(facts) if is_at_or_above(manifest, folder)]
    depth = max((manifest.count("/") for manifest in above), default=0)
    return [manifest for manifest in above if manifest.count("/") == depth]


def _with_locks(manifests: Sequence[str], facts: Facts) -> list[str]:
    """A workspace has its lock file at its top."""
    locks = [path for path in facts.paths.files if _LOCK.fullmatch(name_of(path))] if manifests else []
    folders = [folder_of(manifest) for manifest in manifests]
    return [*manifests, *(lock for lock in locks if any(is_at_or_above(lock, folder) for folder in folders))]
