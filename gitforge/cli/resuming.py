"""`run --resume` and `run --agent`: every gate not yet passed, up to a person's approval."""

from gitforge.agents import loop
from gitforge.agents.driver import AgentAuthor
from gitforge.cli import proving
from gitforge.cli.terminal import Terminal
from gitforge.gates import flow
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.store.work import find_work


def go_on(store: Store, terminal: Terminal, scope: Snapshot, agent: str | None, jobs: int, yes: bool) -> int:
    run = proving.offer_run(store, terminal, scope, yes)
    if agent:
        worker = AgentAuthor(store.git, agent, terminal.progress)
        run = loop.build(run, worker, terminal.progress, jobs)
        if worker.tokens:
            terminal.row("Used", str(worker.tokens))
    work = find_work(Bindings(store), run.scope)
    if work is None:
        return terminal.finish(proving.result_of(run), f"git forge start {scope.name}")
    if not work.commits:
        return terminal.finish(proving.result_of(run), "commit the work")
    case = flow.resume(run, work, proving.PersonAtTerminal(terminal), terminal.progress)
    following = proving.show_stop(terminal, case)
    return terminal.finish(proving.result_of(run, case.validated), following, case.parked or not case.stopped_by)
