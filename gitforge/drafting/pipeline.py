"""Runs the steps: gathers facts, asks questions, calls the author and commits."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from types import MappingProxyType
from typing import Literal, NamedTuple

from gitforge import markdown, secrets
from gitforge.drafting import outlining, staleness
from gitforge.drafting.author import Author
from gitforge.errors import ForgeError, Refusal
from gitforge.model import outline
from gitforge.model.facts import Facts, Ranking
from gitforge.model.names import AUTHOR_TRAILER, BY_HAND, BY_RULE, SPIKE, STEP_TRAILER
from gitforge.steps import DEFAULT_STEPS, Context, Question, Step, grill, research
from gitforge.store import new_scope
from gitforge.store.branch import Branch, Draft
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.survey import Survey
from gitforge.text import Progress, as_seen, quiet


def context_for(step: Step, scope: Snapshot, facts: Facts) -> Context:
    files = {name: text for name in step.inputs if (text := scope.text(name)) is not None}
    return Context(MappingProxyType(files), facts, scope.header.folder)


def check_output(step: Step, text: str, context: Context, hint: str = "") -> markdown.Document:
    document = markdown.read(text, step.output)
    if problems := step.problems(document, context):
        raise ForgeError("\n".join(problems[:10]), hint)
    return document


@dataclass(frozen=True)
class Pipeline:
    store: Store
    steps: Sequence[Step] = DEFAULT_STEPS
    author: Author | None = None
    ask: Callable[[Question], str] | None = None  # with none, recommendations are recorded as assumptions
    progress: Progress = quiet

    def new(
        self,
        prompt: str,
        *,
        name: str | None = None,
        base: str | None = None,
        until: str | None = None,
        page: str | None = None,
        files: Mapping[str, str] = MappingProxyType({}),
    ) -> Snapshot:
        """Opens the prompt's scope, or finds it, and runs its steps. `page` is the user's own outline."""
        self._up_to(until)
        text = outlining.clean(prompt)
        page = page and secrets.redact(as_seen(page))
        files = {path: secrets.redact(content) for path, content in files.items()}
        if secrets.REDACTED in f"{text}{page}":
            self.progress(f"a key or a password is left out of the scope; {secrets.REDACTED} stands for it")
        drawn = outline.extract(page) if page else outlining.draw(text)

        def first(commit: str) -> Draft:
            author = None if page else self.author
            improved = author.outline(text, drawn, commit) if author else drawn
            by = BY_HAND if page else author.name if author else BY_RULE
            return Draft(
                f"open: {drawn.title}", {outline.FILE: page or outline.render(improved), **files}, {AUTHOR_TRAILER: by}
            )

        scope = new_scope.open_scope(self.store, text, drawn.title, first, name, base)
        renewed = {**files, **({outline.FILE: page} if page else {})}
        if scope.closed or any(scope.text(path) != content for path, content in renewed.items()):
            again = Draft(f"reopen: {drawn.title}", {**renewed, "CLOSED": None}, {AUTHOR_TRAILER: BY_HAND})
            scope = Branch(self.store, scope.name).update(lambda _: [again])
        return self.resume(scope, until=until)

    def resume(
        self, scope: Snapshot, *, until: str | None = None, conflict: Literal["keep", "regenerate"] | None = None
    ) -> Snapshot:
        """Runs the steps that are missing or stale. The first failure stops the rest."""
        steps = self._up_to(until)
        if not staleness.due(steps, scope):
            return scope
        branch, facts = Branch(self.store, scope.name), Survey(self.store.git, scope.header.base, self.progress)
        for step in steps:
            # Read afresh, since another command may have run this step meanwhile.
            last = staleness.last_runs(scope).get(step.name) if scope.entry(step.output) else None
            if staleness.is_due(step, scope, last):
                made = self._make(step, scope, facts, last)
                scope = branch.update(partial(_commits, branch, step, scope, made, last, conflict))
                self.progress(made.subject)
            if last and scope.entry(step.output) != last.entry(step.output):
                mend = f"Mend it: git forge edit {scope.name} {step.output}"
                check_output(step, scope.text(step.output) or "", context_for(step, scope, facts), mend)
        return scope

    def _up_to(self, until: str | None) -> Sequence[Step]:
        names = [step.name for step in self.steps]
        if until is not None and until not in names:
            raise ForgeError(f"no step is named {until!r}", f"The steps are {', '.join(names)}.")
        return self.steps[: names.index(until) + 1] if until else self.steps

    def _make(self, step: Step, scope: Snapshot, facts: Facts, last: Snapshot | None) -> Draft:
        context = context_for(step, scope, facts)
        context = replace(context, answers=MappingProxyType(self._answers(step, context, last)))
        files = {}
        if self.author and SPIKE in step.inputs and (patch := self.author.spike(scope)):
            files[SPIKE] = patch
            context = replace(context, files=MappingProxyType({**context.files, SPIKE: patch}))
        document = step.draft(context)
        check_output(step, markdown.write(document), context)
        if self.author:
            document = self.author.improve(step, context, document, scope.header.base)
        files |= {step.output: markdown.write(document)} | {name: make(context) for name, make in step.data.items()}
        trailers = {STEP_TRAILER: step.name, AUTHOR_TRAILER: self.author.name if self.author else BY_RULE}
        return Draft(f"{step.name}: {step.subject(document)}", files, trailers)

    def _answers(self, step: Step, context: Context, last: Snapshot | None) -> dict[str, str]:
        """What was settled in the last run stands; only new questions are asked."""
        before = markdown.read((last and last.text(step.output)) or "")
        answers = {entry.text: entry.value("answer") for entry in before.items("Decisions")}
        for question in step.questions(context) if self.ask else ():
            if self.ask and question.text not in grill.answers(before):
                answers[question.text] = secrets.redact(self.ask(question))
        return answers


def _commits(
    branch: Branch,
    step: Step,
    read: Snapshot,
    made: Draft,
    last: Snapshot | None,
    conflict: str | None,
    scope: Snapshot,
) -> list[Draft]:
    """The step's own output and then, if a person had edited it, their edit on top.

    Keeping the two apart lets the next rerun tell them apart again.
    """
    if scope.tip != read.tip:
        last = staleness.last_runs(scope).get(step.name)
        if not staleness.is_due(step, scope, last):
            return []
        if any(scope.entry(name) != read.entry(name) for name in step.inputs):
            raise ForgeError(f"{scope.name} changed while {step.name} ran", f"Run: git forge continue {scope.name}")
    kept = {}
    for name, fresh in made.files.items():
        edited, before = scope.text(name), (last and last.text(name)) or ""
        if edited is None or edited == before or name in step.inputs:
            continue
        merged = branch.objects.merge(before, edited, str(fresh))
        if merged is None and conflict is None:
            raise Refusal(
                f"{name} was edited where {step.name} now has something new to say",
                f"Keep the edit: git forge continue {scope.name} --keep\n"
                f"Or drop it: git forge continue {scope.name} --regenerate",
            )
        if (text := merged if merged is not None else edited if conflict == "keep" else fresh) != fresh:
            kept[name] = text
    again = Draft(
        f"edit: keep the changes to {', '.join(kept)}", kept, {STEP_TRAILER: step.name, AUTHOR_TRAILER: BY_HAND}
    )
    return [made, again] if kept else [made]


class Research(NamedTuple):
    ranking: Ranking
    allow: list[str]
    deny: list[str]
    document: markdown.Document


def investigate(store: Store, text: str, base: str | None = None, progress: Progress = quiet) -> Research:
    """The research step alone. Commits nothing."""
    files = {outline.FILE: outline.render(outlining.draw(outlining.clean(text)))}
    facts = Survey(store.git, new_scope.base_commit(store, base), progress)
    decisions = grill.draft(Context(files, facts, store.git.layout.prefix))
    context = Context(files | {grill.FILE: markdown.write(decisions)}, facts, store.git.layout.prefix)
    found = research.draft(context)
    return Research(research.ranking(context), research.allowed(found), grill.denied(decisions), found)
