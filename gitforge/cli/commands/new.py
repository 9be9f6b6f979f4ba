"""`git forge new`"""

from typing import Annotated

from typer import Option

from gitforge.cli import drafting
from gitforge.cli.options import (
    Agent,
    Base,
    Json,
    Model,
    Name,
    NoInput,
    Offline,
    Prompt,
    PromptFile,
    Until,
    opened,
)
from gitforge.cli.prompt_input import prompt_text
from gitforge.drafting import outlining
from gitforge.files import read_file
from gitforge.model import outline

Outline = Annotated[
    str | None, Option("--outline", metavar="FILE", help="Start from your own outline, in HTML or Markdown.")
]


def command(
    prompt: Prompt = None,
    file: PromptFile = None,
    name: Name = None,
    base: Base = None,
    until: Until = None,
    outline_file: Outline = None,
    no_input: NoInput = False,
    offline: Offline = False,
    model: Model = None,
    agent: Agent = None,
    as_json: Json = False,
) -> int:
    """Draft a scope from a prompt: seven steps, a commit each."""
    store, terminal = opened(as_json, no_input)
    text = prompt_text(prompt, file)
    page = None
    if outline_file:
        page = _as_page(read_file(outline_file, outlining.MAX_PROMPT_BYTES))
        text = text or outline.extract(page).title
    pipeline = drafting.pipeline_for(store, terminal, model, agent, offline)
    scope = pipeline.new(text, name=name, base=base, until=until, page=page)
    return drafting.present(pipeline, terminal, scope)


def _as_page(own_outline: str) -> str:
    is_html = own_outline.lstrip().startswith("<")
    return own_outline if is_html else outline.render(outlining.draw(own_outline))
