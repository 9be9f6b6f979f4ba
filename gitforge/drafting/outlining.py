"""Draws an outline from a prompt by rule: demands apart from symptoms, and what to leave alone.

The opening is all of the prompt up to the paragraph with its first demand. After the opening, a wish says when it
is done. In a pasted report, only the opening asks for anything.
"""

import re
from itertools import groupby

from gitforge import secrets
from gitforge.drafting import prompt_blocks, sentences
from gitforge.drafting.prompt_blocks import Block, Kind
from gitforge.errors import ForgeError
from gitforge.model.outline import MAX_TITLE, Outline, Part, Passage, part_under
from gitforge.text import MIB, as_seen, decode, one_line

MAX_PROMPT_BYTES = MIB
MAX_SENTENCE = 2000
MAX_LABEL_WORDS = 4

_FORM_LABEL = re.compile(
    r"""
    \W*(?:
        prerequisites | check[ ]?list
      | bug(?:[ ]report)? | problem | what[ ]happened | describe[ ]the[ ]\w+
      | (?:bug[ ]|issue[ ]|problem[ ])? (?:description|summary)
      | .{0,30}\bversion | environment
    )\W*
    """,
    re.IGNORECASE | re.VERBOSE,
)
_REPORT_LABEL = re.compile(
    "reproduc|actual|expected|describe the|environment|复现|重现|期望|预期|环境|再現|環境|재현", re.IGNORECASE
)
_TELLS_OF_THE_ISSUE = re.compile(
    r"^(?!.*(reproduc|expect|version|environment|additional|alternative|existing|复现|重现|期望|预期|再現|재현))"
    r".*(descri|summary|problem|bug|issue|feature|propos|solution|request|what is|happen"
    r"|描述|问题|需求|問題|概要|설명)",
    re.IGNORECASE,
)
_FORM_RANK = "h3"  # of the labels that GitHub writes
_NO_ANSWERS = ("no response", "none", "n/a", "na", "")
_KIND_OF_ISSUE = r"(?:bug(?: report)?|feature(?: request)?|enhancement|request)"
_TITLE_TAG = re.compile(rf"^\W*(?:\[{_KIND_OF_ISSUE}\]:?|{_KIND_OF_ISSUE}:) *", re.IGNORECASE)
_LINK_OR_TAG = re.compile(r"\[[^\[\]]*\]\([^()]*\)|<summary>[^<]*|<[^<>]*>")
_DEMANDS_LABEL = re.compile("requir|task|to.?do", re.IGNORECASE)


def clean(prompt: str) -> str:
    """The prompt as it is stored."""
    decoded = decode(prompt.encode("utf-8", "surrogateescape"), "the prompt", MAX_PROMPT_BYTES)
    text = as_seen(decoded).strip()
    if not text:
        raise ForgeError("the prompt is empty", 'Say what should change: git forge "Fix the typo in the README"')
    return secrets.redact(text)


def draw(prompt: str) -> Outline:
    blocks = prompt_blocks.split(prompt)
    is_form = _is_form(blocks)
    is_titled_form = not is_form and _is_titled_form(blocks)
    if is_form:
        blocks = _answered(blocks)
    elif is_titled_form:
        title_blocks = _issue_title(blocks[0])
        blocks = title_blocks + _answered(blocks[1:])
        is_form = not title_blocks
    sorter = _Sorter(is_form or is_titled_form or _is_report(blocks), is_form)
    for index, block in enumerate(blocks):
        is_before_item = index + 1 < len(blocks) and blocks[index + 1].kind is Kind.ITEM
        sorter.add(
            block, is_first=index == 0 and not is_form, introduces_list=is_before_item and block.text.endswith(":")
        )

    demands = _tidied(sorter.demands)
    exclusions = _tidied(sorter.exclusions)
    demands = demands or tuple(filter(sentences.confines, exclusions))
    if is_form and not demands:
        demands = _tidied(sorter.expected or sorter.answers)[:1]
    if is_form and not demands:
        blocks = [block for block in blocks if block.kind is Kind.CODE]
        if not blocks:
            raise ForgeError("the form does not say what is wrong", "Put the issue's title on the first line.")
    if not demands and not exclusions:
        # Only code, such as a traceback: its last line says most.
        ending = blocks[-1].text if blocks else prompt
        demands = (one_line(ending.strip().split("\n")[-1], 300),)

    title = None if is_form else _own_title(blocks)
    if title is None:
        title = demands[0] if demands else ""
    if is_form:
        title = " ".join(word for word in title.split() if "://" not in word) or title
    # A heading that only sums up the demands below it is not one of them.
    if len(demands) > 1 and demands[0] == title and blocks[0].kind is Kind.HEADING and not sorter.is_report:
        demands = demands[1:]
    return Outline(one_line(title, MAX_TITLE), demands, _tidied(sorter.expected), exclusions, tuple(sorter.background))


def _is_form(blocks: list[Block]) -> bool:
    """The body of an issue, with no title: it starts with one of several headings of the same rank."""
    if not blocks or blocks[0].kind is not Kind.HEADING:
        return False
    labels = [block.text for block in blocks if block.kind is Kind.HEADING and block.rank == blocks[0].rank]
    is_label = blocks[0].rank not in ("", "h1") or blocks[0].text.endswith("?")
    if not is_label or len(labels) < 2:
        return False
    if any(_REPORT_LABEL.search(label) or label.endswith("?") for label in labels):
        return True
    has_mark = any(block.kind is Kind.TICKED or block.text == "_No response_" for block in blocks)
    return blocks[0].rank == _FORM_RANK and has_mark


def _is_titled_form(blocks: list[Block]) -> bool:
    """A plan may have questions for headings too, so it must be a report or have a form's rank."""
    if not _is_form(blocks[1:]) or blocks[0].kind not in (Kind.HEADING, Kind.TEXT):
        return False
    return blocks[1].rank == _FORM_RANK or _is_report(blocks)


def _issue_title(block: Block) -> list[Block]:
    """Without a tag such as "[Bug]:". Empty if that is all it says."""
    text = _TITLE_TAG.sub("", block.text)
    if not text or _FORM_LABEL.fullmatch(text):
        return []
    return [block._replace(text=text)]


def _answered(form: list[Block]) -> list[Block]:
    """A form without its own boxes and empty answers. What is not prose stays, but can ask for nothing."""
    kept: list[Block] = []
    label = ""
    for is_heading, group in groupby(form, lambda block: block.kind is Kind.HEADING):
        blocks = list(group)
        if is_heading:
            label = blocks[-1].text
            kept += blocks
            continue
        if _is_consent(label, blocks):
            blocks = [block for block in blocks if block.kind not in (Kind.ITEM, Kind.TICKED)]
        for block in blocks:
            if block.kind is Kind.TEXT and block.text.strip("_*.- ").casefold() in _NO_ANSWERS:
                continue
            is_aside = block.kind is Kind.TEXT and not _is_prose(block.text)
            kept.append(block._replace(kind=Kind.PICTURE) if is_aside else block)
    return kept


def _is_consent(label: str, answer: list[Block]) -> bool:
    """Boxes that the form has its author tick, unlike a list of tasks of which some are done."""
    items = [block for block in answer if block.kind in (Kind.ITEM, Kind.TICKED)]
    lists_work = part_under(label) in (Part.EXPECTED, Part.EXCLUSIONS) or _DEMANDS_LABEL.search(label)
    if lists_work:
        return all(item.is_ticked for item in items) and any(item.kind is Kind.TICKED for item in items)
    if _TELLS_OF_THE_ISSUE.search(label):
        return all(item.is_ticked for item in items)
    return any(item.is_ticked for item in items)


def _is_prose(text: str) -> bool:
    """Not a table, nor only links and HTML."""
    return not text.startswith("|") and any(letter.isalnum() for letter in _LINK_OR_TAG.sub("", text))


def _is_report(blocks: list[Block]) -> bool:
    if any(block.kind is Kind.CODE for block in blocks):
        return True
    labels = (block.text for block in blocks[1:] if block.kind is Kind.HEADING or block.text.endswith(":"))
    return any(map(_REPORT_LABEL.search, labels))


def _own_title(blocks: list[Block]) -> str | None:
    """The heading that the prompt starts with, if it says enough."""
    if not blocks:
        return None
    kind = blocks[0].kind
    text = blocks[0].text
    is_heading = kind is Kind.HEADING or (kind is Kind.TEXT and text.endswith(":"))
    if is_heading and len(text.split()) > 2 and not _FORM_LABEL.fullmatch(text):
        return text.rstrip(":")
    return None


def _starts_section(block: Block, is_first: bool, introduces_list: bool) -> bool:
    """A heading, or a label such as "Expected:". The prompt's first block is more often its title."""
    if block.kind is Kind.HEADING:
        return not is_first or bool(_FORM_LABEL.fullmatch(block.text))
    is_label = block.kind is Kind.TEXT and block.text.endswith(":") and len(block.text.split()) <= MAX_LABEL_WORDS
    return is_label and (not is_first or introduces_list)


def _tidied(texts: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(sentences.tidy, texts)))


class _Sorter:
    """Takes a prompt's blocks in order, and sorts their sentences into the parts of an outline."""

    def __init__(self, is_report: bool, is_form: bool) -> None:
        self.is_report = is_report
        self._is_form = is_form
        self._may_ask = True  # whether the present section may hold the first demand
        self.answers: list[str] = []  # the sentences of a form's other sections
        self.demands: list[str] = []
        self.expected: list[str] = []
        self.exclusions: list[str] = []
        self.background: list[Passage] = []
        self._section: Part | None = None  # what the last heading announced

    def add(self, block: Block, is_first: bool, introduces_list: bool) -> None:
        if block.kind is Kind.TICKED and self.is_report:
            return  # a form's own questions
        if block.kind is Kind.CODE:
            self.background.append(Passage(block.text, code=True))
        elif block.kind is Kind.PICTURE:
            self.background.append(Passage(block.text))
        elif _starts_section(block, is_first, introduces_list):
            self._start_section(block.text)
        else:
            self._add_to_section(block, introduces_list)

    def _start_section(self, heading: str) -> None:
        self._section = part_under(heading)
        self._may_ask = not self._is_form or _TELLS_OF_THE_ISSUE.search(heading) is not None
        if self._section is None and _DEMANDS_LABEL.search(heading):
            self._section = Part.DEMANDS
        if self.is_report and self._section in (None, Part.BACKGROUND):
            self.background.append(Passage(heading.rstrip(":") + ":"))

    def _add_to_section(self, block: Block, introduces_list: bool) -> None:
        text = block.text
        is_item = block.kind is Kind.ITEM
        in_opening = not self.demands and self._may_ask
        items_are_demands = self._section is Part.DEMANDS or (self._section is None and not self.is_report)
        may_be_first_demand = in_opening and sentences.says_enough(text)
        if self._section is Part.EXCLUSIONS:
            self.exclusions.append(sentences.tidy(text))
        elif is_item and items_are_demands:
            self._add_paragraph(text, in_opening=True, starts_with_demand=True)
        elif self._section is not Part.EXPECTED and not self._may_ask and not self.demands:
            self.background.append(Passage(f"- {text}" if is_item else text))
            self.answers += [sentence for sentence in self._sift(text) if sentences.says_enough(sentence)]
        elif self._section is Part.BACKGROUND and not may_be_first_demand:
            self.background.append(Passage(f"- {text}" if is_item else text))
        elif introduces_list and not self.is_report:
            self.background.append(Passage(text))
        elif self._section is Part.EXPECTED and not in_opening:
            self.expected += self._sift(text)
        else:
            self._add_paragraph(text, in_opening)

    def _sift(self, paragraph: str) -> list[str]:
        """Files a paragraph's exclusions and pasted data, and returns the sentences that are left."""
        left = []
        for sentence in sentences.split(paragraph):
            # What is too long for a sentence is pasted data: it is kept whole, and only its start is read.
            if len(sentence) > MAX_SENTENCE:
                self.background.append(Passage(sentence, code=True))
                sentence = f"{sentence[:200]}…"
            if self.is_report and sentences.is_courtesy(sentence):
                self.background.append(Passage(sentence))
                continue
            exclusion, rest = sentences.separate_exclusion(sentence)
            if exclusion is not None:
                self.exclusions.append(exclusion)
            if rest:
                left.append(rest)
        return left

    def _add_paragraph(self, paragraph: str, in_opening: bool, starts_with_demand: bool = False) -> None:
        symptoms: list[str] = []
        for sentence in self._sift(paragraph):
            if self.demands and sentences.states_proof(sentence):
                self.expected.append(sentence)
            elif starts_with_demand:
                self.demands.append(sentence)
                starts_with_demand = False
            elif self._is_symptom(sentence, in_opening):
                symptoms.append(sentence)
            else:
                whole = sentence
                # "It should show…" means nothing without the sentence before it.
                if symptoms and sentences.refers_back(sentence):
                    whole = f"{symptoms.pop()} {sentence}"
                if in_opening or (sentences.is_order(sentence) and not self.is_report):
                    self.demands += sentences.demands_in(whole)
                else:
                    self.expected.append(whole)
        # Where nothing is asked for, the first symptom is what to mend.
        if symptoms and not self.demands:
            self.demands.append(symptoms.pop(0))
        if symptoms:
            self.background.append(Passage(" ".join(symptoms)))

    def _is_symptom(self, sentence: str, in_opening: bool) -> bool:
        if not sentences.asks(sentence):
            return True
        # The orders in a report's body are steps to reproduce it.
        return self.is_report and not in_opening and not sentences.has_wish(sentence)
