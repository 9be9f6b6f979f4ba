"""What an author is sent: the templates in `data/prompts/`, filled in and cut to size."""

import json
from collections.abc import Iterator
from typing import Any

from gitforge import markdown
from gitforge.files import data_file, data_text, fill
from gitforge.markdown import Document
from gitforge.model import bounds
from gitforge.model.names import OUTLINE, RESEARCH
from gitforge.model.seal import Seal
from gitforge.steps import research
from gitforge.steps.step import Context, Step

MAX_INPUT_CHARACTERS = 8000
MAX_REFUSED_CHARACTERS = 2000
MAX_EXCERPTS = 4
EXCERPT_LINES = 50
LINES_BEFORE_CITED = 10
EXCERPT_WIDTH = 160


def framed(request: str, schema: dict[str, Any]) -> str:
    """A request between the standing instructions and the shape of the answer."""
    return "\n".join([data_text("prompts/author.md"), request, fill("prompts/answer.md", schema=json.dumps(schema))])


def retry(refused_answer: str, faults: str) -> str:
    return fill("prompts/retry.md", answer=_clipped(refused_answer, MAX_REFUSED_CHARACTERS), faults=faults)


def for_outline(prompt: str, draft_json: str) -> str:
    return fill("prompts/outline.md", prompt=_quoted(prompt), draft=draft_json)


def for_step(step: Step, context: Context, draft: Document, draft_json: str) -> str:
    task = data_file(f"prompts/{step.name}.md")
    return fill(
        "prompts/step.md",
        task=task.read_text(encoding="utf-8") if task.exists() else f"Improve {step.output}.",
        inputs="\n\n".join(_inputs(context)),
        excerpts="\n\n".join(_excerpts(context, draft)) or "None.",
        draft=draft_json,
    )


def for_vote(seal: Seal) -> str:
    terms = json.dumps({"contract": seal.contract, "plan": seal.plan}, ensure_ascii=False)
    return fill("prompts/council.md", goal=_quoted(seal.goal), terms=_quoted(terms))


def _clipped(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    return f"{text[: most // 2]}\n[…]\n{text[-most // 2 :]}"


def _quoted(text: str) -> str:
    return markdown.fenced(_clipped(text, MAX_INPUT_CHARACTERS))


def _inputs(context: Context) -> Iterator[str]:
    for name, text in context.files.items():
        content = text.rpartition("</style>")[2] if name == OUTLINE else text
        yield f"{name}:\n{_quoted(content)}"


def _excerpts(context: Context, draft: Document) -> Iterator[str]:
    """Numbered lines around what the research cites, from the base commit."""
    leads = (*draft.items("Leads"), *context.document(RESEARCH).items("Leads", "Tests"))
    places = list(dict.fromkeys(map(research.cited, leads)))
    for path, cited_line in places[:MAX_EXCERPTS]:
        lines = context.facts.text(bounds.named_path(path) or path).split("\n")
        if cited_line and any(lines):
            yield f"{path}:\n{markdown.fenced(_around(cited_line, lines))}"


def _around(cited_line: int, lines: list[str]) -> str:
    first = max(cited_line - LINES_BEFORE_CITED, 1)
    shown = lines[first - 1 : first - 1 + EXCERPT_LINES]
    return "\n".join(f"{number} {line[:EXCERPT_WIDTH]}" for number, line in enumerate(shown, first))
