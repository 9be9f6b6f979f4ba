"""An agent's hooks around a turn. At its end the work is judged, and nothing here may trap the agent."""

import contextlib
import json
import os
import signal

from gitforge.agents import HOOKS, turns
from gitforge.agents.agent import Hooks, Json
from gitforge.agents.turns import Journal, Moment, Turn
from gitforge.errors import ForgeError
from gitforge.git import rebasing
from gitforge.hooks import agent_call
from gitforge.hooks.agent_call import Call
from gitforge.model.names import STOP_SECONDS
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store
from gitforge.text import explain, harmless

MOST_ALIKE = 3
MOST_REFUSALS = 5  # Cursor sends an agent back five times a turn, and the others eight
_SECONDS_TO_CLEAR_UP = 60
_BY_HAND = "Run git forge validate, or git forge audit."


class _OutOfTime(KeyboardInterrupt):
    """It ends what is running as Ctrl-C would."""


def on_prompt(hook_input: bytes) -> int:
    call = agent_call.read(hook_input)
    bindings = _bindings(call)
    if bindings and (os.path.isdir(bindings.git.local_path()) or _is_watched(bindings)):
        journal = Journal(bindings.git, call.session)
        journal.forget_old_sessions()
        journal.write(journal.read().at_prompt(turns.now(bindings)))
    return 0


def on_stop(hook_input: bytes, agent: str) -> int:
    hooks = HOOKS[agent]
    try:
        answer = _answer(agent_call.read(hook_input), hooks)
    except _OutOfTime:
        answer = _tell(hooks, f"there was no time to judge the work\n{_BY_HAND}")
    except Exception as error:
        message, _exit_code = explain(error)
        answer = _tell(hooks, f"the work was not judged: {message}")
    if answer:
        print(json.dumps(answer))
    return 0


def _bindings(call: Call) -> Bindings | None:
    """Of the agent's folder, or of its project if it has wandered off. None outside a work tree."""
    for folder in filter(None, (call.folder, os.environ.get("CLAUDE_PROJECT_DIR"))):
        with contextlib.suppress(ForgeError):
            store = Store.open(folder)
            if store.git.layout.top:
                return Bindings(store)
    return None


def _is_watched(bindings: Bindings) -> bool:
    return bindings.git.flag("forge.stopaudit") or bindings.current() is not None


def _answer(call: Call, hooks: Hooks) -> Json:
    bindings = _bindings(call)
    if bindings is None or call.is_aborted:
        return {}
    journal = Journal(bindings.git, call.session)
    turn = journal.read()
    if not call.is_continued:
        turn = turn._replace(refusals=())
    if not _is_watched(bindings):
        if turn.is_open:
            journal.write(turn._replace(is_open=False))
        return _of_leaving(bindings, turn.prompted, hooks)
    moment = turns.now(bindings)
    if moment == turn.prompted and not turn.refusals:
        journal.write(turn.ended(moment))
        return {} if moment == turn.began else _tell(hooks, f"an interrupted turn's work is not judged\n{_BY_HAND}")
    with journal.sole_use() as is_ours:
        return _of_verdict(bindings, journal, turn, moment, hooks) if is_ours else {}


def _of_leaving(bindings: Bindings, prompted: Moment | None, hooks: Hooks) -> Json:
    git = bindings.git
    if prompted is None or not prompted.scope:
        return {}
    if rebasing(git.layout.git_dir):
        return _tell(hooks, f"a rebase is unfinished, so the work of {prompted.scope} was not judged")
    branch = git.head_branch() or "a detached HEAD"
    return _tell(hooks, f"the agent has left the work of {prompted.scope} for {branch}, so nothing was judged")


def _of_verdict(bindings: Bindings, journal: Journal, turn: Turn, moment: Moment, hooks: Hooks) -> Json:
    from gitforge.agents import stop_verdict  # slow to load

    journal.write(turn.ended(moment))  # as it stays after an error
    most_seconds = STOP_SECONDS - _SECONDS_TO_CLEAR_UP
    signal.signal(signal.SIGALRM, _run_out_of_time)
    signal.alarm(min(bindings.git.number("forge.stopTimeout", most_seconds), most_seconds))
    try:
        word = stop_verdict.judge(bindings, turn, moment)
    finally:
        signal.alarm(0)
    if not word.faults:
        journal.write(turn.ended(moment)._replace(refusals=()))
        return _tell(hooks, word.summary) if word.summary else {}
    refusals = (*turn.refusals, word.digest)
    if refusals.count(word.digest) >= MOST_ALIKE or len(refusals) > MOST_REFUSALS:
        journal.write(turn.ended(moment)._replace(refusals=refusals))
        return _tell(hooks, stop_verdict.give_up(bindings, moment, word))
    journal.write(turn._replace(refusals=refusals))
    return hooks.send_back(harmless(word.for_the_agent))


def _run_out_of_time(_signal: int, _frame: object) -> None:
    raise _OutOfTime


def _tell(hooks: Hooks, message: str) -> Json:
    return hooks.tell_person(harmless(f"git forge: {message}"))
