"""Splits text into sentences, and tells by their words which give an order, wish for something or exclude it."""

import re
import unicodedata
from typing import NamedTuple

from gitforge.languages import mentions


def _either(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


# These verbs also start a further demand in the middle of a sentence: "Add a flag and document it".
_ACTION = _either(
    "add|allow|bump|create|delete|deprecate|disable|document|drop|enable|expose|extract|fix|implement|improve",
    "introduce|make|mention|migrate|move|refactor|reject|remove|rename|replace|rewrite|show|support|update",
)
_VERB = _either(
    _ACTION,
    "accept|avoid|build|cache|change|check|clean|convert|correct|count|emit|ensure|export|give|handle",
    "hide|ignore|include|keep|let|limit|log|merge|optimi[sz]e|parse|pass|prevent|print|raise|read|refuse|report",
    "require|resolve|respect|retry|return|send|set|simplify|skip|sort|speed|split|stop|store|switch|test|throw",
    "treat|turn|upgrade|use|validate|warn|write|don.t|do not|never",
)
_LEAD_IN = r"(?:(?:please|also|then|and|but|finally|now),? )*"
_AFTER_A_NOUN = r"(?:is|are|was|fails|does)\b"  # "Export fails" is no order to export
_ORDER = re.compile(rf"{_LEAD_IN}{_VERB} (?!{_AFTER_A_NOUN})", re.IGNORECASE)
_WISH = re.compile(r"\b(should|shall|must|ought|needs? to|expect(ed|s)?|would like|we want|i want)\b", re.IGNORECASE)
_PRONOUN = re.compile(r"(?:it|this|that|they|these|instead)\b", re.IGNORECASE)

_COURTESY = re.compile(r"(?:hi|hey|hello|dear|good (?:morning|day)|(?P<thanks>thanks|thank you))\b", re.IGNORECASE)
_MAX_GREETING_WORDS = 3

_JOINT = _either("[,;] (?:and |then |also )*", " and (?:then |also )?")
_BEFORE_NEXT_DEMAND = re.compile(rf"{_JOINT}(?={_ACTION} \S+ \S)")
_BETWEEN_SENTENCES = re.compile(
    r"""
      (?<!\be\.g\.) (?<!\bi\.e\.) (?<!\bvs\.) (?<!\betc\.)   # not after an abbreviation,
      (?<=[.!?]) [ ]+ (?=\S)                                 # the spaces after a stop
    | (?<=[。！？])                                          # a full-width stop has none
    """,
    re.VERBOSE,
)
_CODE_OR_QUOTE = re.compile(r'`[^`]*`|"[^"]{0,300}"')

_TOUCH = r"(?:touch|chang|modif|edit|alter|break)(?:e|y|ing|ying)?"
_HANDS_OFF = _either(
    rf"(?:don.?t|do not|never|avoid|without|you must not) {_TOUCH}",
    r"no changes? (?:to|in)",
    r"stay (?:out of|away from)",
    r"(?:leave|keep)(?=(?: \S+){1,8} (?:alone|untouched|unchanged|as is)\b)",
    r"n[aã]o (?:altere|mexa|toque)",  # Portuguese
    r"no (?:toques|cambies|modifiques)",  # Spanish
    r"ne (?:touche|modifie)z? pas",  # French
    r"не (?:трогай|меняй)\w*",  # Russian
)
_HANDS_OFF_IN_CHINESE = "(?:不要|请勿|别)(?:修改|改动|改|动)"  # which has no spaces to mark where a word ends
_EXCLUSION = re.compile(_either(rf"\b{_LEAD_IN}{_HANDS_OFF}\b", _HANDS_OFF_IN_CHINESE), re.IGNORECASE)
_CONFINEMENT = re.compile(rf"{_LEAD_IN}{mentions.ONLY_THESE}", re.IGNORECASE)
_WORDS_TO_A_PATH = 4
_IS_OFF_LIMITS = _either(
    "(?:must|should) not be (?:touched|changed|modified|edited)",
    "(?:must|should) (?:stay|remain) (?:untouched|unchanged)",
    "(?:is|are) (?:off.limits|out of scope)",
)
_PASSIVE_EXCLUSION = re.compile(rf"\b{_IS_OFF_LIMITS}\W*$", re.IGNORECASE)
_CLAUSE_MARKS = ",;:(，；-—"
_CONJUNCTION = re.compile("without|and|but", re.IGNORECASE)

_DONE_WHEN = re.compile(
    _either(r"(?:it.s |it is )?done (?:when|means|if)\b", r"(?:verify|check|prove)(?: it)? (?:with|by)\b"),
    re.IGNORECASE,
)
_ENDS_IN_PASSING = re.compile(r"\b(pass(es)?|succeeds?|green)\W*$")
_OPENING_LEAD_IN = re.compile(f"^{_LEAD_IN}", re.IGNORECASE)
_FINAL_STOP = re.compile(r"(?<!\.)[.。]$")


class Separated(NamedTuple):
    """A sentence, taken apart. The rest is empty if it only excludes."""

    exclusion: str | None
    rest: str


def split(text: str) -> list[str]:
    return _split_at(_BETWEEN_SENTENCES, text)


def demands_in(sentence: str) -> list[str]:
    """One order may hold several."""
    return _split_at(_BEFORE_NEXT_DEMAND, sentence) if is_order(sentence) else [sentence]


def is_order(sentence: str) -> bool:
    return bool(_ORDER.match(sentence))


def has_wish(sentence: str) -> bool:
    return bool(_WISH.search(sentence))


def asks(sentence: str) -> bool:
    return is_order(sentence) or has_wish(_masked(sentence))


def refers_back(sentence: str) -> bool:
    return bool(_PRONOUN.match(sentence))


def is_courtesy(sentence: str) -> bool:
    """A greeting or thanks, with nothing else to say."""
    opening = _COURTESY.match(sentence)
    if opening is None:
        return False
    if opening["thanks"]:
        return "," not in sentence and not has_wish(sentence)
    words = [word for word in sentence.split() if not word.startswith("@")]
    return len(words) <= _MAX_GREETING_WORDS


def says_enough(text: str) -> bool:
    """More than three words. In a script with wide letters, which may have no spaces, two letters count as a word."""
    wide_letters = sum(letter.isalpha() and unicodedata.east_asian_width(letter) == "W" for letter in text)
    return len(text.split()) + wide_letters // 2 > 3


def states_proof(sentence: str) -> bool:
    """Such as "Done when the page loads", or "`make check` passes"."""
    if _DONE_WHEN.match(sentence):
        return True
    return bool(_ENDS_IN_PASSING.search(sentence) and mentions.test_commands(sentence))


def starts_with_restriction(line: str) -> bool:
    return bool(_EXCLUSION.match(line) or (_CONFINEMENT.match(line) and confines(line)))


def separate_exclusion(sentence: str) -> Separated:
    start = _exclusion_start(sentence)
    if start is None:
        return Separated(None, sentence)
    before = sentence[:start].rstrip(" " + _CLAUSE_MARKS)
    exclusion, *after = _split_at(_BEFORE_NEXT_DEMAND, sentence[start:])
    return Separated(tidy(exclusion.rstrip(")")), ", ".join(filter(None, [before, *after])))


def tidy(sentence: str) -> str:
    """Without "please" and the final stop, and with a capital if it is an order."""
    sentence = _OPENING_LEAD_IN.sub("", sentence) or sentence
    sentence = _FINAL_STOP.sub("", sentence) or sentence
    if is_order(sentence) or starts_with_restriction(sentence):
        return sentence[0].upper() + sentence[1:]
    return sentence


def confines(sentence: str) -> bool:
    """Whether it names the only paths that may change. "Only change the colour on hover" is a demand."""
    words = _CONFINEMENT.search(_masked(sentence))
    following = mentions.path_like(" ".join(sentence[words.end() :].split()[:_WORDS_TO_A_PATH])) if words else []
    return any("/" in word or mentions.looks_like_file(word) or word.isupper() for word in following)


def _exclusion_start(sentence: str) -> int | None:
    masked = _masked(sentence)
    if words := (_CONFINEMENT if confines(sentence) else _EXCLUSION).search(masked):
        # "The flags don't change" is a symptom; an order starts its clause.
        before = masked[: words.start()].rstrip()
        if not before or before[-1] in _CLAUSE_MARKS or _CONJUNCTION.match(words[0]):
            return words.start()
    return 0 if _PASSIVE_EXCLUSION.search(masked) else None


def _masked(text: str) -> str:
    """The text with code spans and quotes blanked out, so that no rule looks inside them."""
    return _CODE_OR_QUOTE.sub(lambda match: "X" * len(match[0]), text)


def _split_at(boundary: re.Pattern[str], text: str) -> list[str]:
    pieces = []
    start = 0
    for match in boundary.finditer(_masked(text)):
        pieces.append(text[start : match.start()].strip())
        start = match.end()
    pieces.append(text[start:].strip())
    return [piece for piece in pieces if piece]
