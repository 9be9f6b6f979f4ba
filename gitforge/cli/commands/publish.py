"""`git forge publish`"""

from typing import Annotated

from typer import Option

from gitforge.cli import proving
from gitforge.cli.options import (
    Budget,
    Json,
    Remote,
    Scope,
    SignOff,
    Yes,
    scoped,
)
from gitforge.gates import flow, write_up

ForceWithLease = Annotated[
    bool, Option("--force-with-lease", help="After a rebase, replace your own old commits on the remote.")
]


def command(
    scope: Scope = None,
    remote: Remote = None,
    sign_off: SignOff = None,
    budget: Budget = None,
    force_with_lease: ForceWithLease = False,
    yes: Yes = False,
    as_json: Json = False,
) -> int:
    """Prove and validate what is missing, ask for approval, and push the work with its scope."""
    store, terminal, snapshot = scoped(scope, as_json)
    name = snapshot.name
    run = proving.offer_run(store, terminal, snapshot, yes)
    work = proving.committed_work(run, terminal)
    person = proving.PersonAtTerminal(terminal, yes, force_with_lease)
    case = flow.publish_work(run, work, person, terminal.progress, remote, sign_off or (), budget)
    result = proving.result_of(run, case.validated)
    result["published"] = case.pushed_to is not None
    if case.pushed_to is None:
        following = proving.show_stop(terminal, case)
        if case.parked:
            following += " (--yes with no terminal)"
        return terminal.finish(result, following, passed=False)
    text = write_up.pull_request(case.run, work)
    result |= {"pushed": str(case.pushed_to), "pull_request": text}
    if trunk := case.pushed_to.first_trunk:
        terminal.say(f"\nPushed {case.pushed_to} and {store.branch(name)}. The work is also the first {trunk}.", "good")
        return terminal.finish(result, f"git switch {trunk} && git forge close {name}")
    terminal.say(f"\nPushed {case.pushed_to} and {store.branch(name)}. For the pull request:\n", "good")
    terminal.say(text.rstrip())
    return terminal.finish(result, f"open the pull request; once it is merged, git forge close {name}")
