"""Which of the repository's files a demand is about."""

import re
from collections.abc import Sequence

from gitforge.languages import file_kinds, mentions
from gitforge.model import bounds, names
from gitforge.model.facts import Lead, Ranking, Request
from gitforge.model.outline import Outline
from gitforge.steps.step import Context

MOST_NAMES = 20
_MOST_BEHIND_A_SPEC = 3

_MAKES_A_FILE = re.compile(r"(?i)\b(add|create|new|write|implement|move|extract|split|build|rename)\b")


def request(demands: Sequence[str], plan: Outline, folder: str) -> Request:
    """What to search for. Exclusions are left out, or they would draw the search to the wrong files."""
    details = [*demands[1:], *plan.expected, *(passage.text for passage in plan.background)]
    return Request(demands[0], "\n".join(details), folder)


def ranking(demands: Sequence[str], context: Context) -> Ranking:
    return ranked(request(demands, context.outline, context.folder), context)


def ranked(wanted: Request, context: Context) -> Ranking:
    """An imported spec may lie in the repository, where nothing matches it better than its own pages."""
    found = context.facts.rank(wanted)
    if names.IMPORTED not in context.files or all(map(_is_code, found.likely)):
        return found
    files = list(filter(_is_code, found.files))
    return Ranking(files, found.tests, list(filter(_is_code, found.likely)) or files[:_MOST_BEHIND_A_SPEC])


def _is_code(lead: Lead) -> bool:
    return file_kinds.kind(lead.place.path) != "doc"


def of(demand: str, context: Context) -> dict[str, list[str]]:
    """Each path or name that a demand mentions, and the paths that it may mean."""
    meanings = {}
    for word in mentions.path_like(demand):
        if "*" in word:
            continue
        if paths := context.facts.paths.resolve(word, context.folder):
            meanings[word] = paths
        elif _is_new_file(word, demand):
            meanings[word] = [_from_root(word, context)]
    for name in mentions.code_names(demand)[:MOST_NAMES]:
        if paths := _defining_files(name, context):
            meanings.setdefault(name, paths)
    return meanings


def _is_new_file(word: str, demand: str) -> bool:
    """A file that the demand wants made, as opposed to "Node.js" or a user's own file in a bug report."""
    if not _MAKES_A_FILE.search(demand):
        return False
    return mentions.looks_like_file(word) and not bounds.problem(bounds.escape(word))


def _from_root(path: str, context: Context) -> str:
    starts_at_root = "/" in path and path.partition("/")[0] in context.facts.paths.folders
    if starts_at_root or not context.folder:
        return path
    return f"{context.folder}/{path}"


def _defining_files(name: str, context: Context) -> list[str]:
    paths = list(dict.fromkeys(place.path for place in context.facts.definitions(name)))
    nearby = [path for path in paths if path.startswith(f"{context.folder}/")]
    return nearby or paths
