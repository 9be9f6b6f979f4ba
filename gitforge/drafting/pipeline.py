"""Runs the steps: gathers facts, asks questions, calls the author and commits."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from types import MappingProxyType

from gitforge import markdown, secrets
from gitforge.drafting import outlining, staleness
from gitforge.drafting.author import MAX_FAULTS, Author
from gitforge.drafting.step_commits import Conflict, StepCommits, by_hand
from gitforge.errors import ForgeError
from gitforge.model import brief, outline
from gitforge.model.facts import Facts
from gitforge.model.names import AUTHOR_TRAILER, BY_HAND, BY_RULE, CLOSED, GOAL, OUTLINE, SPIKE, STEP_TRAILER
from gitforge.model.outline import Outline
from gitforge.steps import DEFAULT_STEPS, format_1, grill
from gitforge.steps.step import Context, Question, Step
from gitforge.store import new_scope
from gitforge.store.branch import Branch, Draft
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.survey import Survey
from gitforge.text import Progress, as_seen, quiet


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
        self._steps_until(until)  # refuses an unknown step before anything is written
        prompt = outlining.clean(prompt)
        page = secrets.redact(as_seen(page)) if page else ""
        if secrets.REDACTED in prompt or secrets.REDACTED in page:
            self.progress(f"a key or a password is left out of the scope; {secrets.REDACTED} stands for it")
        given = {path: secrets.redact(content) for path, content in files.items()}
        if page:
            given[OUTLINE] = page
        drawn = outline.extract(page) if page else outlining.draw(prompt)

        root_commit = partial(self._root_commit, prompt, drawn, given)
        scope = new_scope.open_scope(self.store, prompt, drawn.title, root_commit, name, base)
        if scope.closed or any(scope.text(path) != content for path, content in given.items()):
            reopening = Draft(f"reopen: {drawn.title}", {**given, CLOSED: None}, {AUTHOR_TRAILER: BY_HAND})
            scope = Branch(self.store, scope.name).update(lambda _: [reopening])
        return self.resume(scope, until=until)

    def resume(self, scope: Snapshot, *, until: str | None = None, conflict: Conflict | None = None) -> Snapshot:
        """Runs the steps that are missing or stale. The first failure stops the rest."""
        steps = self._steps_until(until)
        if not staleness.has_steps(scope):
            return scope
        last_runs = staleness.last_runs(scope)
        if not any(staleness.is_due(step, scope, last_runs.get(step.name)) for step in self.steps):
            return scope

        branch = Branch(self.store, scope.name)
        facts = Survey(self.store.git, scope.header.base, self.progress)
        for step in steps:
            last_run = last_runs.get(step.name) if scope.entry(step.output) else None
            if staleness.is_due(step, scope, last_run):
                output = self._run(step, scope, facts, last_run)
                commits = StepCommits(branch, step, output, scope, last_run, conflict)
                scope = commits.write()
                self.progress(output.subject)
                if commits.was_overtaken:  # the other command may have run later steps too
                    last_runs = staleness.last_runs(scope)
            # A plain commit or a merged edit has passed no check yet, and later steps read it.
            if last_run and scope.entry(step.output) != last_run.entry(step.output):
                hint = f"Mend it: git forge edit {scope.name} {step.output}"
                check_output(step, scope.text(step.output) or "", context_for(step, scope, facts), hint)
            if last_run and step.data:
                newest = self._with_goal_in_step(branch, step)
                if newest.tip != scope.tip:  # it may hold another command's steps too
                    last_runs = staleness.last_runs(newest)
                scope = newest
        return scope

    def _with_goal_in_step(self, branch: Branch, step: Step) -> Snapshot:
        """A plain commit may have changed one file of the trio alone."""

        def drafts(now: Snapshot) -> list[Draft]:
            trio = now.trio()
            goal = brief.in_step(trio).goal
            if goal == trio.goal:
                return []
            self.progress(f"{GOAL} now says what the contract and the plan say")
            return [Draft("goal: follow the contract and the plan", {GOAL: goal}, by_hand(step))]

        return branch.update(drafts)

    def with_edits(self, scope: Snapshot, files: Mapping[str, str], reader: Step) -> list[Draft]:
        """The commits of some edits, and of a rerun by rule of the step that reads them. None is made yet."""
        context = context_for(reader, scope, Survey(self.store.git, scope.header.base))
        context = replace(context, files=MappingProxyType({**context.files, **files}))
        rerun = _commit_of(reader, context, reader.draft(context), BY_RULE)
        return [Draft(f"edit: {', '.join(files)}", files, {AUTHOR_TRAILER: BY_HAND}), rerun]

    @property
    def _author_name(self) -> str:
        return self.author.name if self.author else BY_RULE

    def _steps_until(self, until: str | None) -> Sequence[Step]:
        if until is None:
            return self.steps
        names = [step.name for step in self.steps]
        if until not in names:
            raise ForgeError(f"no step is named {until!r}", f"The steps are {', '.join(names)}.")
        return self.steps[: names.index(until) + 1]

    def _root_commit(self, prompt: str, drawn: Outline, given: Mapping[str, str], base: str) -> Draft:
        subject = f"open: {drawn.title}"
        if OUTLINE in given:
            return Draft(subject, given, {AUTHOR_TRAILER: BY_HAND})
        improved = self.author.outline(prompt, drawn, base) if self.author else drawn
        return Draft(subject, {OUTLINE: outline.render(improved), **given}, {AUTHOR_TRAILER: self._author_name})

    def _run(self, step: Step, scope: Snapshot, facts: Facts, last_run: Snapshot | None) -> Draft:
        context = context_for(step, scope, facts)
        last_output = last_run.text(step.output) if last_run else None
        before = markdown.read(last_output or "")
        context = replace(context, answers=MappingProxyType(self._answers(step, context, before)))
        files = {}
        patch = self.author.spike(scope) if self.author and SPIKE in step.inputs else None
        if patch:
            files[SPIKE] = patch
            context = replace(context, files=MappingProxyType({**context.files, SPIKE: patch}))

        document = format_1.in_format_of(before, step.draft(context))
        check_output(step, markdown.write(document), context)
        if self.author:
            document = self.author.improve(step, context, document, scope.header.base)

        commit = _commit_of(step, context, document, self._author_name)
        return commit._replace(files={**files, **commit.files})

    def _answers(self, step: Step, context: Context, before: markdown.Document) -> dict[str, str]:
        """What was settled in the last run stands; only new questions are asked."""
        answers = {entry.text: entry.value("answer") for entry in before.items("Decisions")}
        if self.ask:
            for question in step.questions(context):
                if question.text not in grill.answers(before):
                    answers[question.text] = secrets.redact(self.ask(question))
        return answers


def _commit_of(step: Step, context: Context, document: markdown.Document, author: str) -> Draft:
    files = {step.output: markdown.write(document)}
    for path, make in step.data.items():
        files[path] = make(context)
    return Draft(f"{step.name}: {step.subject(document)}", files, {STEP_TRAILER: step.name, AUTHOR_TRAILER: author})


def context_for(step: Step, scope: Snapshot, facts: Facts) -> Context:
    texts = {name: scope.text(name) for name in step.inputs}
    files = {name: text for name, text in texts.items() if text is not None}
    return Context(MappingProxyType(files), facts, scope.header.folder)


def check_output(step: Step, text: str, context: Context, hint: str = "") -> None:
    if problems := step.problems(markdown.read(text, step.output), context):
        raise ForgeError("\n".join(problems[:MAX_FAULTS]), hint)
