"""`git forge publish`"""

from typing import Annotated

from typer import Option

from gitforge import hosts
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
from gitforge.cli.terminal import Terminal
from gitforge.errors import ForgeError
from gitforge.gates import flow, write_up
from gitforge.gates.case import Destination
from gitforge.gates.run import Run
from gitforge.store import remotes

ForceWithLease = Annotated[
    bool, Option("--force-with-lease", help="After a rebase, replace your own old commits on the remote.")
]
PullRequest = Annotated[bool, Option("--pull-request", help="Open it through gh or glab, without being asked.")]


def command(
    scope: Scope = None,
    remote: Remote = None,
    sign_off: SignOff = None,
    budget: Budget = None,
    force_with_lease: ForceWithLease = False,
    pull_request: PullRequest = False,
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
    following = f"once it is merged, git forge close {name}"
    if url := _offer_to_open(terminal, case.run, case.pushed_to, text, pull_request):
        terminal.say(f"\nOpened {url}", "good")
        return terminal.finish(result | {"url": url}, following)
    return terminal.finish(result, f"open the pull request; {following}")


def _offer_to_open(terminal: Terminal, run: Run, pushed_to: Destination, text: str, is_wanted: bool) -> str:
    """The pull request's URL, if one is opened. The work is published whatever becomes of that."""
    git = run.store.git
    remote_url = remotes.url_of(git, pushed_to.remote)
    host = hosts.of(git, remote_url)
    if not is_wanted and not (host and hosts.is_installed(host)):
        return ""
    host = host or hosts.GITHUB
    if not terminal.agrees(f"Open the pull request with {host.program}?", is_wanted):
        return ""
    try:
        return hosts.open_request(git, host, remote_url, pushed_to.branch, write_up.title(run), text)
    except ForgeError as error:
        raise ForgeError(f"the work is published, but {error.message}", error.hint) from None
