"""Judges all that an agent leaves when it wants to stop, committed or not. It records no evidence."""

import hashlib
import textwrap
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from gitforge.agents import HOOKS, shield
from gitforge.agents.turns import Moment, Turn
from gitforge.auditing import auditor, reuse
from gitforge.files import fill
from gitforge.gates import asking, reports, validator
from gitforge.gates.outcomes import Validated
from gitforge.gates.push import Receiver
from gitforge.gates.run import Run
from gitforge.git import EMPTY_TREE, to_bytes
from gitforge.model.names import ASK_NOTE
from gitforge.pages import summary
from gitforge.store import policies, remotes
from gitforge.store.asks import Ask, asks_by_id, open_asks
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.store.work import Work, newness
from gitforge.text import one_line, path_on_one_line, some
from gitforge.verdict import uncommitted
from gitforge.verdict.findings import Finding
from gitforge.verdict.shelf import Shelf

MOST_FAULTS = 5
MOST_TAIL_LINES = 20

_GAVE_UP = "gave-up"  # the name of the ask that says so
# A person may have saved the file meanwhile.
_UNDO_A_STRAY = (
    "If you did not write all of that change, leave it as it is and ask. If you did, undo it, or ask for it."
)
_DROP_A_STRAY = (
    "It is committed. Take it out of the history with `git forge drop`, which keeps the file; or ask for it."
)


class Fault(NamedTuple):
    text: str
    remedy: str = ""
    tail: str = ""  # a runner's words

    def __str__(self) -> str:
        quoted = [f"  | {line}" for line in self.tail.splitlines()[-MOST_TAIL_LINES:]]
        return "\n".join([f"- {one_line(self.text, 400)}", *quoted, textwrap.indent(self.remedy, "  ")]).rstrip()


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


def judge(bindings: Bindings, turn: Turn, moment: Moment) -> Word:
    store = bindings.store
    if not moment.scope:
        return _of_audit(store)
    scope = asking.collect_note(store, store.require(moment.scope))
    earlier_asks = turn.began.asks if turn.began else ()
    if asks := [ask for oid, ask in asks_by_id(scope).items() if oid not in earlier_asks]:
        return Word(_of_asks(scope, asks))
    settings = [path for path in moment.stamps if _is_an_agents_setting(path)]
    persons_strays = _strays_among(turn.persons_files(moment).difference(settings), bindings, scope, moment)
    left_out = {ASK_NOTE, *persons_strays, *_strays_among(settings, bindings, scope, moment)}
    with uncommitted.snapshot(store.git, moment.head or EMPTY_TREE, left_out) as files:
        if files.commit == EMPTY_TREE:
            return Word()
        run = Run.of(Store(files.git), Snapshot(files.git, scope.name, scope.tip))
        claimed = [files.commit] if files.commit != moment.head else []
        work = Work(Bindings(run.store), run.scope, files.commit, store.git.head_branch(), claimed)
        word = Word(faults=_strays(run, work, claimed))
        if not word.faults:
            word = _of_work(run, work, is_committed=not claimed)
    if not word.faults and open_asks(scope):
        asking.withdraw(store, scope, _GAVE_UP)
    if persons_strays:
        named = some(map(path_on_one_line, persons_strays))
        return word._replace(summary=f"{word.summary}\nNot judged, as uncommitted and outside the bounds: {named}")
    return word


def give_up(bindings: Bindings, moment: Moment, word: Word) -> str:
    """What to tell the person. Some programs do not show it, so with a scope it is an ask too."""
    why = f"The agent stopped with the work failing: {one_line(word.faults[0].text, 300)}"
    if not moment.scope:
        return f"{why}\nSee: git forge audit"
    asking.ask(bindings.store, bindings.store.require(moment.scope), why, name=_GAVE_UP)
    return f"{why}\nSee: git forge status {moment.scope}"


def _of_asks(scope: Snapshot, asks: Sequence[Ask]) -> str:
    lines = [f"the agent asks: {ask.why}" for ask in asks]
    if patterns := [pattern for ask in asks for pattern in ask.allow]:
        lines.append(f"To allow {some(patterns)}: git forge amend {scope.name}")
    return "\n".join([*lines, "The work is not proven."])


def _is_an_agents_setting(path: str) -> bool:
    """Its program writes those, and so does `install`."""
    return path.partition("/")[0].casefold() in shield.SETTINGS or any(path == each.file for each in HOOKS.values())


def _strays_among(paths: Iterable[str], bindings: Bindings, scope: Snapshot, moment: Moment) -> list[str]:
    """What an unfinished merge brings is nobody's."""
    git = bindings.git
    is_merging = git.commit("MERGE_HEAD") is not None
    brought = git.fields("diff", "-z", "--name-only", "--no-renames", "HEAD...MERGE_HEAD") if is_merging else []
    is_new = newness(bindings, scope, moment.head or None)
    return sorted(path for path in set(paths).difference(brought) if scope.seal().bounds.objection(path, is_new))


def _strays(run: Run, work: Work, not_committed: Collection[str]) -> list[Fault]:
    """As the push gate will see them."""
    receiver = Receiver.of(run.store, remotes.default(work.git, work.branch))
    exposures = [stray for stray in work.exposures(receiver.has) if stray.commit.oid not in not_committed]
    faults = {}
    for strays, remedy in ((work.strays(), _UNDO_A_STRAY), (exposures, _DROP_A_STRAY)):
        for stray in strays:
            faults[stray.path] = Fault(f"{path_on_one_line(stray.path)} is outside the bounds ({stray.rule})", remedy)
    return list(faults.values())


def _of_work(run: Run, work: Work, is_committed: bool) -> Word:
    name = run.scope.name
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
