"""`git forge new`"""

from typing import Annotated

from typer import Option

from gitforge import hosts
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
from gitforge.errors import ForgeError
from gitforge.files import fill, read_file
from gitforge.git import Git
from gitforge.model import names, outline
from gitforge.store import remotes
from gitforge.text import one_line

Outline = Annotated[
    str | None, Option("--outline", metavar="FILE", help="Start from your own outline, in HTML or Markdown.")
]
Issue = Annotated[
    str | None, Option(metavar="REF", help="Draft from an issue, by its number or URL, through gh or glab.")
]


def command(
    prompt: Prompt = None,
    file: PromptFile = None,
    issue: Issue = None,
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
    files = {}
    if issue:
        if text:
            raise ForgeError("both a prompt and --issue are given", "Give one of them.")
        text, files[names.ISSUE] = _of_issue(store.git, issue)
    page = None
    if outline_file:
        page = _as_page(read_file(outline_file, outlining.MAX_PROMPT_BYTES))
        text = text or outline.extract(page).title
    pipeline = drafting.pipeline_for(store, terminal, model, agent, offline)
    scope = pipeline.new(text, name=name, base=base, until=until, page=page, files=files)
    return drafting.present(pipeline, terminal, scope)


def _of_issue(git: Git, reference: str) -> tuple[str, str]:
    """Its prompt and its URL. The last line is background, which marks the prompt as a stranger's."""
    found = hosts.issue(git, reference, remotes.url_of(git, remotes.default(git, git.head_branch())))
    return fill("issue.md", title=one_line(found.title), body=found.body, url=found.url), f"{found.url}\n"


def _as_page(own_outline: str) -> str:
    is_html = own_outline.lstrip().startswith("<")
    return own_outline if is_html else outline.render(outlining.draw(own_outline))
