"""Judges all that an agent leaves when it wants to stop, committed or not. It records no evidence."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from gitforge.agents import shield
from gitforge.agents.turns import Moment
from gitforge.auditing import auditor, reuse
from gitforge.files import fill
from gitforge.gates import asking, reports, validator
from gitforge.gates.outcomes import Validated
from gitforge.gates.run import Run
from gitforge.git import EMPTY_TREE, to_bytes
from gitforge.model.names import ASK_NOTE
from gitforge.pages import summary
from gitforge.store import policies
from gitforge.store.asks import Ask, open_asks
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.store.work import Work, newness
from gitforge.text import one_line, path_on_one_line, some
from gitforge.verdict import uncommitted
from gitforge.verdict.findings import Finding
from gitforge.verdict.shelf import Shelf

MOST_FAULTS = 5
MOST_TAIL_LINES = 12

_MEND_A_STRAY = "Undo your change to it. If the work needs it, ask. If the change is not yours, leave it and ask."


class Fault(NamedTuple):
    text: str
    remedy: str = ""
    tail: str = ""  # a runner's words

    def __str__(self) -> str:
        quoted = [f"  | {line}" for line in self.tail.splitlines()[-MOST_TAIL_LINES:]]
        return "\n".join([f"- {one_line(self.text, 400)}", *quoted, f"  {self.remedy}"]).rstrip()


class Word(NamedTuple):
    summary: str = ""  # for the person, if the agent may stop
    faults: Sequence[Fault] = ()  # what it has to mend first
    has_scope: bool = True

    @property
    def digest(self) -> str:
        return hashlib.sha256(to_bytes("\n".join(fault.text for fault in self.faults))).hexdigest()

    @property
    def for_the_agent(self) -> str:
        listed = [str(fault) for fault in self.faults[:MOST_FAULTS]]
        if more := self.faults[MOST_FAULTS:]:
            listed.append(f"- and {len(more):,} more")
        return fill("prompts/stop.md" if self.has_scope else "prompts/stop-audit.md", faults="\n".join(listed)).strip()


def judge(bindings: Bindings, began: Moment | None, moment: Moment) -> Word:
    """`began` is how the turn found the work tree, if that is known."""
    store = bindings.store
    if not moment.scope:
        return _of_audit(store)
    scope = asking.collect_note(store, store.require(moment.scope))
    earlier_asks = began.asks if began else ()
    if asks := [ask for ask in open_asks(scope) if ask.why not in earlier_asks]:
        return Word(_of_asks(scope, asks))
    left_out = {ASK_NOTE, *_not_the_agents(bindings, scope, began, moment)}
    with uncommitted.snapshot(store.git, moment.head or EMPTY_TREE, left_out) as files:
        if files.commit == EMPTY_TREE:
            return Word()
        run = Run.of(Store(files.git), Snapshot(files.git, scope.name, scope.tip))
        claimed = [files.commit] if files.paths else []
        work = Work(Bindings(run.store), run.scope, files.commit, store.git.head_branch(), claimed)
        return _of_work(run, work, is_committed=not files.paths)


def give_up(bindings: Bindings, moment: Moment, word: Word) -> str:
    """What to tell the person. Some programs do not show it, so with a scope it is an ask too."""
    why = f"The agent stopped with the work failing: {one_line(word.faults[0].text, 300)}"
    if not moment.scope:
        return f"{why}\nSee: git forge audit"
    asking.ask(bindings.store, bindings.store.require(moment.scope), why)
    return f"{why}\nSee: git forge status {moment.scope}"


def _of_asks(scope: Snapshot, asks: Sequence[Ask]) -> str:
    lines = [f"the agent asks: {ask.why}" for ask in asks]
    if patterns := [pattern for ask in asks for pattern in ask.allow]:
        lines.append(f"To allow {some(patterns)}: git forge amend {scope.name}")
    return "\n".join([*lines, "The work is not proven."])


def _not_the_agents(bindings: Bindings, scope: Snapshot, began: Moment | None, moment: Moment) -> list[str]:
    """Uncommitted strays that were there before the turn, and the settings that its program writes.

    Told to undo those, an agent would destroy a person's work.
    """
    earlier = began.stamps if began else {}
    untouched = [path for path, stamp in moment.stamps.items() if earlier.get(path) == stamp]
    settings = [path for path in moment.stamps if path.partition("/")[0].casefold() in shield.SETTINGS]
    is_new = newness(bindings, scope, moment.head or None)
    return [path for path in (*untouched, *settings) if scope.seal().bounds.objection(path, is_new)]


def _of_work(run: Run, work: Work, is_committed: bool) -> Word:
    name = run.scope.name
    if strays := {stray.path: stray.rule for stray in work.strays()}:
        texts = [f"{path_on_one_line(path)} is outside the bounds ({rule})" for path, rule in strays.items()]
        return Word(faults=[Fault(text, _MEND_A_STRAY) for text in texts])
    if not work.changes:
        return Word(f"{name} has no work yet, so nothing is proven")
    validated = _validated(run, work)
    if faults := [*_faults(validated.findings), *map(Fault, validated.problems)]:
        return Word(faults=faults)
    following = f"Next: {'' if is_committed else 'commit it, then '}git forge publish {name}"
    if validated.passed:
        return Word(f"{name} is proven. {summary.conclusion(validated.judgement)}\n{following}")
    return Word(f"{name} waits for you:\n{_listed(validated.waiting)}\n{following}")


def _validated(run: Run, work: Work) -> Validated:
    """An agent that has validated its work, or has changed nothing since it was sent back, is answered at once."""
    run.require_go()
    recorded = reports.recorded(run, work.tree)
    if recorded and (run.reaches("proven", work).passed or reports.waiting(run, work)):
        return recorded
    surroundings = reuse.surroundings(work.git, policies.for_work(work))
    shelf = Shelf(work.git, Validated, (run.scope.tip, work.before, work.tree, surroundings))
    validated = shelf.take() or validator.try_out(run, work)
    shelf.put(validated)
    return validated


def _of_audit(store: Store) -> Word:
    audit = auditor.audit(path=store.git.cwd, maps=False)
    if faults := _faults(audit.findings):
        return Word(faults=faults, has_scope=False)
    waiting = [finding for finding in audit.findings if finding.waits]
    return Word(f"{summary.conclusion(audit.judgement)}\n{_listed(waiting)}".strip() if audit.files else "")


def _faults(findings: Sequence[Finding]) -> list[Fault]:
    return [Fault(finding.text, finding.remedy, finding.tail) for finding in findings if finding.fails]


def _listed(waiting: Sequence[Finding]) -> str:
    return "\n".join(f"  {finding.id} {one_line(finding.text, 200)}" for finding in waiting[:MOST_FAULTS])
