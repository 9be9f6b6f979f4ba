"""What a request says may not change. Words that restrict either bind, or become a question."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitforge.languages import mentions
from gitforge.model import names
from gitforge.steps import exclusions
from gitforge.steps.step import Context

NEAR = 4  # in words, between one that restricts and a path

_ONLY = re.compile(rf"(?i){mentions.ONLY_THESE}(?P<paths>.+)")
_TURNS_ROUND = re.compile(r"(?i)\b(except|unless|other than|but|apart from|besides|outside|save for)\b|除了|除非")
_RESTRICTS_WHAT_FOLLOWS = re.compile(
    r"(?i)\b(only|solely|except|never|don.?t|do not|must not|avoid|without|other than|apart from|outside|hands off|"
    r"nothing|no other|sauf|seulement|solo|sólo|excepto|apenas|nur|außer|только|кроме)\b|不要|请勿|禁止|只|仅|除了"
)
_RESTRICTS_WHAT_PRECEDES = re.compile(
    r"(?i)\b(only|alone)\W*$|\b(frozen|read.only|off.limits|untouched|unchanged|as (it )?is|nicht)\b"
    "|以外|だけ|のみ|しないで"
)
_END_OF_SENTENCE = re.compile(r"(?<=[.!?;])\s+|(?<=[。；])")


class Reading(NamedTuple):
    deny: Sequence[str] = ()
    only: Sequence[str] = ()
    is_clear: bool = True


def read(clause: str, context: Context) -> Reading:
    """Of a clause that the outline has as an exclusion."""
    only = _ONLY.search(clause)
    subject = only["paths"] if only else clause
    if _TURNS_ROUND.search(subject):
        return Reading(is_clear=False)
    patterns = exclusions.resolve(subject, context)
    is_all_found = not _unknown_paths(subject, context)
    if only:
        return Reading(only=patterns, is_clear=is_all_found and bool(patterns))
    return Reading(deny=patterns, is_clear=is_all_found)


def unclear(context: Context) -> list[str]:
    """The sentences that seem to restrict, and that do not bind. A spec's and a commit's are not orders to us."""
    if names.IMPORTED in context.files:
        return []
    plan = context.outline
    sentences = [clause for clause in plan.exclusions if not read(clause, context).is_clear]
    others = (sentence for sentence in _own_words(context) if sentence not in plan.exclusions)
    return list(dict.fromkeys([*sentences, *(each for each in others if _restricts_a_path(each, context))]))


def _own_words(context: Context) -> Iterator[str]:
    """A pasted report tells what happens "only" here or there."""
    plan = context.outline
    texts = [*plan.demands, *plan.expected]
    if not any(passage.code or passage.text.endswith(":") for passage in plan.background):
        texts += [passage.text for passage in plan.background]
    subjects = {commit.text for commit in context.document(names.ADOPTED).items("Commits")}
    for text in texts:
        if text not in subjects:
            yield from filter(None, _END_OF_SENTENCE.split(text))


def _restricts_a_path(sentence: str, context: Context) -> bool:
    for word in _known_paths(sentence, context):
        before, _, after = sentence.partition(word)
        if _RESTRICTS_WHAT_FOLLOWS.search(" ".join(before.split()[-NEAR:])):
            return True
        if _RESTRICTS_WHAT_PRECEDES.search(" ".join(after.split()[: NEAR + 2])):
            return True
    return False


def _known_paths(text: str, context: Context) -> list[str]:
    return [word for word in mentions.path_like(text) if context.facts.paths.resolve(word, context.folder)]


def _unknown_paths(text: str, context: Context) -> list[str]:
    """Words that are surely meant as paths, and name none."""
    paths = context.facts.paths
    known = _known_paths(text, context)
    unknown = []
    for word in mentions.path_like(text):
        is_meant = mentions.looks_like_file(word) or word.endswith("/") or word.partition("/")[0] in paths.folders
        if is_meant and "*" not in word and not any(each in word for each in known):
            unknown.append(word)
    return unknown
