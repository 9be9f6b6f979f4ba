"""Draws an outline from a prompt by rule: demands apart from symptoms, and what to leave alone."""

import re
from collections.abc import Iterator

from gitforge import markdown, secrets
from gitforge.errors import ForgeError
from gitforge.languages import mentions
from gitforge.model.outline import Outline, Passage, part_under
from gitforge.text import MIB, as_seen, decode, one_line

MAX_PROMPT_BYTES = MIB
MAX_SENTENCE = 2000
MAX_BLOCKS = 2000

_ACTIONS = (
    "add|allow|bump|create|delete|deprecate|disable|document|drop|enable|expose|extract|fix|implement|improve"
    "|introduce|make|mention|migrate|move|refactor|reject|remove|rename|replace|rewrite|show|support|update"
)
_VERBS = (
    f"{_ACTIONS}|accept|avoid|build|cache|change|check|clean|convert|correct|count|emit|ensure|export|give|handle"
    "|hide|ignore|include|keep|let|limit|log|merge|optimi[sz]e|parse|pass|prevent|print|raise|read|refuse|report"
    "|require|resolve|respect|retry|return|send|set|simplify|skip|sort|speed|split|stop|store|switch|test|throw"
    "|treat|turn|upgrade|use|validate|warn|write|don.t|do not|never"
)
_LEAD_IN = r"(?:(?:please|also|then|and|but|finally|now),? )*"
_IMPERATIVE = re.compile(rf"{_LEAD_IN}(?:{_VERBS}) (?!(?:is|are|was|fails|does)\b)", re.IGNORECASE)
_WISH = re.compile(r"\b(should|shall|must|ought|needs? to|expect(ed|s)?|would like|we want|i want)\b", re.IGNORECASE)
_NEXT_DEMAND = re.compile(rf"(?:[,;] (?:and |then |also )*| and (?:then |also )?)(?=(?:{_ACTIONS}) \S+ \S)")
_TOUCH = r"(?:touch|chang|modif|edit|alter|break)(?:e|y|ing|ying)?"
_EXCLUSION = re.compile(
    rf"(?:\b{_LEAD_IN}(?:(?:don.?t|do not|never|avoid|without|you must not) {_TOUCH}|no changes? (?:to|in)"
    rf"|stay (?:out of|away from)|(?:leave|keep)(?=(?: \S+){{1,8}} (?:alone|untouched|unchanged|as is)\b)"
    r"|n[aã]o (?:altere|mexa|toque)|no (?:toques|cambies|modifiques)|ne (?:touche|modifie)z? pas"
    r"|не (?:трогай|меняй)\w*)\b|(?:不要|请勿|别)(?:修改|改动|改|动))",
    re.IGNORECASE,
)
_PASSIVE_EXCLUSION = re.compile(
    r"\b(?:(?:must|should) (?:not be (?:touched|changed|modified|edited)|(?:stay|remain) (?:untouched|unchanged))"
    r"|(?:is|are) (?:off.limits|out of scope))\W*$",
    re.IGNORECASE,
)
_DONE_WHEN = re.compile(r"(?:it.s |it is )?done (?:when|means|if)\b|(?:verify|check|prove)(?: it)? (?:with|by)\b", re.I)
_PRONOUN = re.compile(r"(?:it|this|that|they|these|instead)\b", re.IGNORECASE)
_BOUNDARY = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<=[.!?]) +(?=\S)|(?<=[。！？])")
_FORM_LABEL = re.compile(
    r"(?i)\W*(?:prerequisites|checklist|check ?list|bug(?: report)?|(?:bug |issue |problem )?(?:description|summary)"
    r"|describe the \w+|what happened|problem|.{0,30}\bversion|environment)\W*"
)
_CODE_LINE = re.compile(r'(?m)^\s*(?:Traceback \(|File ".+", line \d|at .+:\d+|>>> |\$ |In \[\d+\]|panic: |thread \')')


def clean(prompt: str) -> str:
    """The prompt as it is stored."""
    text = as_seen(decode(prompt.encode("utf-8", "surrogateescape"), "the prompt", MAX_PROMPT_BYTES)).strip()
    if not text:
        raise ForgeError("the prompt is empty", 'Say what should change: git forge "Fix the typo in the README"')
    return secrets.redact(text)


def _masked(text: str) -> str:
    """The text with code spans and quotes blanked out, so that no rule looks inside them."""
    return re.sub(r'`[^`]*`|"[^"]{0,300}"', lambda match: "X" * len(match[0]), text)


def _split(text: str, boundary: re.Pattern[str]) -> list[str]:
    cuts = [0, *(edge for match in boundary.finditer(_masked(text)) for edge in match.span()), len(text)]
    return [piece for start, end in zip(cuts[::2], cuts[1::2], strict=True) if (piece := text[start:end].strip())]


def _blocks(prompt: str) -> Iterator[tuple[str, str]]:
    """(kind, text), where kind is heading, item, ticked, text or code."""
    tokens = markdown.blocks(markdown.without_comments(prompt))
    for at, token in enumerate(tokens):
        if token.type in ("fence", "code_block") and token.content.strip():
            yield "code", token.content.strip("\n")
        elif token.type == "inline" and (text := token.content).strip():
            if _CODE_LINE.search(text):
                yield "code", text
            elif tokens[at - 1].type == "heading_open" or re.fullmatch(r"\*\*[^*\n]+\*\*:?", text):
                yield "heading", one_line(text).strip("*: ")
            elif tokens[at - 2].type == "list_item_open":
                yield "ticked" if re.match(r"(?i)\[x\] I\b", text) else "item", re.sub(r"^\[.\] ", "", one_line(text))
            else:
                # A line that ends without punctuation, before a capital, is a sentence of its own.
                yield from (("text", one_line(line)) for line in re.split(r"(?<![,:(\n])\n(?=[A-Z][a-z]* )", text))


class _Reader:
    def __init__(self, report: bool) -> None:
        self.report = report
        self.parts: dict[str, list[str]] = {"demands": [], "expected": [], "exclusions": []}
        self.background: list[Passage] = []

    def paragraph(self, text: str, part: str | None, first: bool) -> None:
        symptoms: list[str] = []
        sentences = _split(text, _BOUNDARY)
        # What is too long for a sentence is pasted data: it is kept whole, and only its start is read.
        self.background += [Passage(long, code=True) for long in sentences if len(long) > MAX_SENTENCE]
        starts = (f"{s[:200]}…" if len(s) > MAX_SENTENCE else s for s in sentences)
        for sentence in filter(None, map(self._less_exclusion, starts)):
            asks = _IMPERATIVE.match(sentence) or _WISH.search(_masked(sentence))
            if part == "expected" or (self.parts["demands"] and _states_proof(sentence)):
                self.parts["expected"].append(sentence)
            elif part == "demands" and not symptoms:
                self.parts["demands"].append(sentence)
                part = None
            elif not asks or (self.report and not first and not _WISH.search(sentence)):
                symptoms.append(sentence)
            else:
                # "It should show…" means nothing without the sentence before it.
                subject = [symptoms.pop()] if symptoms and _PRONOUN.match(sentence) else []
                whole = " ".join([*subject, sentence])
                if not first and (self.report or not _IMPERATIVE.match(sentence)):
                    self.parts["expected"].append(whole)
                else:
                    self.parts["demands"] += _split(whole, _NEXT_DEMAND) if _IMPERATIVE.match(whole) else [whole]
        if first and symptoms and not self.parts["demands"]:
            self.parts["demands"].append(symptoms.pop(0))
        if symptoms:
            self.background.append(Passage(" ".join(symptoms)))

    def _less_exclusion(self, sentence: str) -> str:
        masked = _masked(sentence)
        found = _EXCLUSION.search(masked)
        before = masked[: found.start()].rstrip() if found else ""
        # "The flags don't change" is a symptom; an order starts its clause.
        is_order = found and (not before or before[-1] in ",;:(，；-—" or re.match(r"(?i)without|and|but", found[0]))
        if not (is_order or _PASSIVE_EXCLUSION.search(masked)):
            return sentence
        start = found.start() if found and is_order else 0
        clause, *rest = _split(sentence[start:], _NEXT_DEMAND)
        self.parts["exclusions"].append(_tidy(clause.rstrip(")")))
        return ", ".join(filter(None, [sentence[:start].rstrip(" ,;:(，；-—"), *rest]))


def _states_proof(sentence: str) -> bool:
    passes = re.search(r"\b(pass(es)?|succeeds?|green)\W*$", sentence) and mentions.test_commands(sentence)
    return bool(_DONE_WHEN.match(sentence) or passes)


def _tidy(text: str) -> str:
    text = re.sub(rf"(?i)^{_LEAD_IN}", "", text) or text
    text = re.sub(r"(?<!\.)[.。]$", "", text) or text
    return text[0].upper() + text[1:] if _IMPERATIVE.match(text) or _EXCLUSION.match(text) else text


def draw(prompt: str) -> Outline:
    """After the opening, a wish says when it is done. In a pasted report only the opening asks for anything."""
    blocks = list(_blocks(prompt))
    if len(blocks) > MAX_BLOCKS:  # a pasted log
        blocks[MAX_BLOCKS:] = [("code", "\n".join(text for _, text in blocks[MAX_BLOCKS:]))]
    labels = (text for kind, text in blocks[1:] if kind == "heading" or text.endswith(":"))
    report = any(kind == "code" for kind, _ in blocks) or any(
        re.search(r"(?i)reproduc|actual|expected|describe the|environment", text) for text in labels
    )
    reader, part, announced = _Reader(report), None, None
    for at, (kind, text) in enumerate(blocks):
        first = not reader.parts["demands"]
        is_label = kind == "text" and text.endswith(":") and len(text.split()) <= 4
        introduces = text.endswith(":") and blocks[at + 1 : at + 2] != [] and blocks[at + 1][0] == "item"
        if kind == "code":
            reader.background.append(Passage(text, code=True))
        elif kind == "ticked" and report:
            continue  # a form's own questions
        elif (kind == "heading" and (at or _FORM_LABEL.fullmatch(text))) or (is_label and (at or introduces)):
            part = announced = part_under(text) or ("demands" if re.search(r"(?i)requir|task|to.?do", text) else None)
            if part in (None, "background") and report:
                reader.background.append(Passage(text.rstrip(":") + ":"))
        elif part == "exclusions":
            reader.parts["exclusions"].append(_tidy(text))
        elif kind == "item" and (announced == "demands" or (announced is None and not report)):
            reader.paragraph(text, "demands", first=True)
        elif announced == "background" and not (first and len(text.split()) > 3):
            reader.background.append(Passage(f"- {text}" if kind == "item" else text))
        elif introduces and not report:
            reader.background.append(Passage(text))
        else:
            reader.paragraph(text, part if part == "expected" and not first else None, first)
    return _outline(reader, blocks, prompt)


def _outline(reader: _Reader, blocks: list[tuple[str, str]], prompt: str) -> Outline:
    demands, expected, exclusions = (
        tuple(dict.fromkeys(map(_tidy, reader.parts[part]))) for part in ("demands", "expected", "exclusions")
    )
    if not demands and not exclusions:
        # Only code, such as a traceback: its last line says most.
        lines = (blocks[-1][1] if blocks else prompt).strip().split("\n")
        demands = (one_line(lines[-1], 300),)
    headed = blocks and (blocks[0][0] == "heading" or (blocks[0][0] == "text" and blocks[0][1].endswith(":")))
    headed = headed and not _FORM_LABEL.fullmatch(blocks[0][1])
    title = blocks[0][1].rstrip(":") if headed and len(blocks[0][1].split()) > 2 else "".join(demands[:1])
    if blocks and blocks[0][0] == "heading" and not reader.report and len(demands) > 1 and demands[0] == title:
        demands = demands[1:]
    return Outline(one_line(title, 120), demands, expected, exclusions, tuple(reader.background))
