"""Commands that draft a scope."""

import shlex
from typing import Annotated, Any

from typer import Argument, Option

from gitforge import markdown
from gitforge.agents import choosing
from gitforge.cli import sealing
from gitforge.cli.options import Agent, Base, Json, Model, Name, NoInput, Offline, Scope, opened, scoped
from gitforge.cli.terminal import Terminal
from gitforge.drafting import editing
from gitforge.drafting.outlining import MAX_PROMPT_BYTES, draw
from gitforge.drafting.pipeline import Pipeline, investigate
from gitforge.errors import ForgeError
from gitforge.files import read_file, write_file
from gitforge.model import outline
from gitforge.steps import Question, grill
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.text import one_line
from gitforge.views import drafts

Prompt = Annotated[str | None, Argument(help="What should change, in your own words.")]
PromptFile = Annotated[
    str | None, Option("--file", "-F", metavar="FILE", help="Read the prompt from a file; - is stdin.")
]
Until = Annotated[str | None, Option(metavar="STEP", help="Stop after this step.")]


def _text(prompt: str | None, file: str | None) -> str:
    if prompt is not None and file is not None:
        raise ForgeError("both a prompt and -F are given", "Give one of them.")
    return read_file(file, MAX_PROMPT_BYTES) if file is not None else prompt or ""


def _pipeline(store: Store, terminal: Terminal, model: str | None, agent: str | None, offline: bool) -> Pipeline:
    def ask(question: Question) -> str:
        terminal.note(f"\n{question.text}", "bold")
        terminal.note(f"Enter takes: {question.recommended}")
        return terminal.ask(">", question.recommended)

    author = choosing.choose(store.git, model, agent, offline, terminal.progress)
    return Pipeline(store, author=author, ask=ask if terminal.interactive else None, progress=terminal.progress)


def _present(pipeline: Pipeline, terminal: Terminal, scope: Snapshot) -> int:
    found, author, name = drafts.summary(pipeline.store, scope), pipeline.author, scope.name
    spent = (
        f", {author.tokens['input']:,} tokens in, {author.tokens['output']:,} out"
        if author and any(author.tokens.values())
        else ""
    )
    terminal.say(
        f"{found['branch']}   base {found['base'][:8] or 'none'}, {author.name if author else 'no model'}{spent}\n",
        "bold",
    )
    _fields(terminal, found)
    found |= {"tokens": author.tokens} if author else {}
    if found["due"]:
        return terminal.finish(found, f"git forge continue {name}")
    if found["review"] == "fail":
        return terminal.finish(found, f"git forge edit {name} FILE && git forge continue {name}", passed=False)
    if scope.run:
        return terminal.finish(found, f"git forge status {name}")
    if terminal.agrees("Seal it and start work?"):
        return sealing.seal_and_start(pipeline.store, terminal, scope)
    return terminal.finish(found, f"git forge run {name} && git forge start {name}")


def _fields(terminal: Terminal, found: dict[str, Any]) -> None:
    terminal.field("Goal", (one_line(f"{r['id']} {r['text']}", 240) for r in found["requirements"]), most=8)
    terminal.field("Leads", (text.replace("`", "") for text in found["leads"]), most=3)
    sealing.show_bounds(terminal, found["allow"], found["deny"])
    terminal.field("Unbound", (f"{text} (matches no path)" for text in found["unresolved"]), "wait", most=3)
    sealing.show_proofs(terminal, found["units"])
    passed_over = (
        f"{command} (no plain test; if it is yours, add it to issues.md)" for command in found["passed_over"]
    )
    terminal.field("Not run", passed_over, "wait", most=3)
    assumed = (
        f"done means {a['answer']}" if a["question"] == grill.DONE else f"{a['question']} {a['answer']}"
        for a in found["assumptions"]
    )
    terminal.field("Assumed", assumed)
    terminal.field("Unmapped", found["unmapped"], "wait", most=8)
    terminal.field(
        "Overlap", (f"{other}: {' '.join(shared)}" for other, shared in found["overlaps"].items()), "wait", most=3
    )
    terminal.field("Review", filter(None, [found["review"]]), "good" if found["review"] == "pass" else "bad")
    terminal.field("", found["findings"], "wait", most=6)


def new(
    prompt: Prompt = None,
    file: PromptFile = None,
    name: Name = None,
    base: Base = None,
    until: Until = None,
    own: Annotated[
        str | None, Option("--outline", metavar="FILE", help="Start from your own outline, in HTML or Markdown.")
    ] = None,
    no_input: NoInput = False,
    offline: Offline = False,
    model: Model = None,
    agent: Agent = None,
    as_json: Json = False,
) -> int:
    """Draft a scope from a prompt: seven steps, a commit each."""
    store, terminal = opened(as_json, no_input)
    text, page = _text(prompt, file), read_file(own, MAX_PROMPT_BYTES) if own else None
    if page is not None:
        page = page if page.lstrip().startswith("<") else outline.render(draw(page))
        text = text or outline.extract(page).title
    pipeline = _pipeline(store, terminal, model, agent, offline)
    return _present(pipeline, terminal, pipeline.new(text, name=name, base=base, until=until, page=page))


def continue_(
    scope: Scope = None,
    until: Until = None,
    keep: Annotated[
        bool, Option("--keep", help="Where an edit conflicts with a step's new output, keep the edit.")
    ] = False,
    regenerate: Annotated[
        bool, Option("--regenerate", help="Where they conflict, take the step's new output.")
    ] = False,
    no_input: NoInput = False,
    offline: Offline = False,
    model: Model = None,
    agent: Agent = None,
    as_json: Json = False,
) -> int:
    """Run the steps that are missing or stale."""
    if keep and regenerate:
        raise ForgeError("--keep and --regenerate exclude each other", "Give one of them.")
    store, terminal, found = scoped(scope, as_json, no_input)
    pipeline = _pipeline(store, terminal, model, agent, offline)
    resumed = pipeline.resume(found, until=until, conflict="keep" if keep else "regenerate" if regenerate else None)
    return _present(pipeline, terminal, resumed)


def edit(
    scope: Annotated[str, Argument(help="The scope; or the file, on a bound branch.")],
    file: Annotated[str | None, Argument(help="Such as prd.md or contract.toml.")] = None,
    source: Annotated[
        str | None, Option("--file", "-F", metavar="PATH", help="Take the new text from a file; - is stdin.")
    ] = None,
    as_json: Json = False,
) -> int:
    """Commit a checked edit of one of a scope's files, by default in git's editor."""
    store, terminal, found = scoped(scope if file else None, as_json)
    path = editing.editable(found, file or scope)
    kept = editing.draft_path(found, path)
    if source is None:
        write_file(kept, found.text(path) or "")
        terminal.edit(kept)
    text = read_file(source or kept)
    try:
        edited = editing.edit(store, found, path, text)
    except ForgeError as error:
        if source in (None, "-"):
            write_file(source := f"{kept}.rejected", text)
        again = f"Your text is kept. Mend it, then: git forge edit {found.name} {path} -F {shlex.quote(source or kept)}"
        raise ForgeError(error.message, f"{error.hint}\n{again}".strip()) from None
    terminal.say(f"{path} is {'unchanged' if edited.tip == found.tip else 'committed'}")
    following = f"git forge amend {found.name} --why '...'" if found.run else f"git forge continue {found.name}"
    return terminal.finish({"scope": found.name, "file": path, "changed": edited.tip != found.tip}, following)


def research(prompt: Prompt = None, file: PromptFile = None, base: Base = None, as_json: Json = False) -> int:
    """Run the research step alone. Commits nothing."""
    store, terminal = opened(as_json)
    found = investigate(store, _text(prompt, file), base, terminal.progress)
    terminal.say(markdown.write(found.document).rstrip())
    return terminal.finish(drafts.findings(found), None if as_json else 'git forge "<prompt>"')


def import_(
    path: Annotated[
        str, Argument(help="A Spec Kit feature, an OpenSpec change, a Kiro spec or a Task Master tasks.json.")
    ],
    name: Name = None,
    base: Base = None,
    no_input: NoInput = False,
    as_json: Json = False,
) -> int:
    """Adopt another tool's spec as a scope."""
    from gitforge.drafting import importers

    store, terminal = opened(as_json, no_input)
    pipeline = _pipeline(store, terminal, None, None, offline=True)
    return _present(pipeline, terminal, importers.adopt(pipeline, path, name, base))
