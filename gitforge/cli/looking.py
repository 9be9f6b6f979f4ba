"""Commands that only read."""

import os
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gitforge.cli.options import Json, Scope, opened
from gitforge.cli.terminal import Terminal
from gitforge.errors import ForgeError
from gitforge.store import verify as verifying
from gitforge.store.amendments import Amendment
from gitforge.store.binding import Bindings
from gitforge.store.listing import listing
from gitforge.store.snapshot import locate
from gitforge.text import count, harmless, one_line, path_on_one_line
from gitforge.views import status as statuses

if TYPE_CHECKING:
    from gitforge.gates.check import Checked


def list_(
    everything: Annotated[bool, Option("--all", help="Closed scopes too.")] = False, as_json: Json = False
) -> int:
    """List the open scopes and their stages."""
    store, terminal = opened(as_json)
    rows = [row for row in listing(store) if everything or not row.closed]
    if as_json:
        return terminal.finish({"scopes": rows})
    if not rows:
        terminal.say("No open scopes.")
        return terminal.finish({}, 'git forge "<prompt>"')
    width = max(len(row.scope) for row in rows)
    states = ("broken" if row.problem else "closed" if row.closed else row.stage for row in rows)
    lines = (
        f"{r.scope:{width}}  {state:9}  {one_line(r.problem or r.title)}\n"
        for r, state in zip(rows, states, strict=True)
    )
    terminal.page(harmless("".join(lines)))
    terminal.note("\nNext: git forge status SCOPE")
    return 0


def show_amendments(terminal: Terminal, amended: list[Amendment]) -> None:
    terminal.field("Amended", (f"{a.why} ({a.by})" + "".join(f"\n  {c}" for c in a.changes) for a in amended), "wait")


def status(scope: Scope = None, as_json: Json = False) -> int:
    """Show a scope's stage, and what blocks the next."""
    store, terminal = opened(as_json)
    snapshot = Bindings(store).scope_to_read(scope)
    found = statuses.status(store, snapshot)
    terminal.say(
        f"{found.scope}   {found.stage}" + f", {found.run}" * bool(found.run) + ", closed" * snapshot.closed + "\n",
        "bold",
    )
    terminal.field("Goal", [found.title])
    terminal.field("Branch", filter(None, [found.branch]))
    terminal.field(
        "Files",
        (f"{path_on_one_line(f.path)}  +{f.added} -{f.deleted}" for f in found.files if not f.objection),
        most=20,
    )
    terminal.field(
        "Strays", (f"{path_on_one_line(f.path)}  {f.objection}" for f in found.files if f.objection), "bad", most=20
    )
    show_amendments(terminal, found.amendments)
    terminal.field(
        "Overlap", (f"{name}: {' '.join(shared)}" for name, shared in found.overlaps.items()), "wait", most=5
    )
    terminal.field("Blocked", found.blockers, "wait")
    if found.branch:
        from gitforge.install import hooks

        if trouble := hooks.trouble(store.git):
            terminal.field("Hooks", [f"{trouble}: git forge install"], "bad")
    return terminal.finish(found, found.next)


def show(
    scope: Scope = None, file: Annotated[str | None, Argument(help="By default GOAL.md.")] = None, as_json: Json = False
) -> int:
    """Print a file of a scope."""
    store, terminal = opened(as_json)
    bindings = Bindings(store)
    try:
        found = bindings.scope_to_read(scope)
    except ForgeError:
        if file or not scope or not ("." in scope or bindings.current()):
            raise
        found, file = bindings.scope_to_read(None), scope
    path = locate(found, file or ("GOAL.md" if found.entry("GOAL.md") else "scope.toml"))
    if as_json:
        return terminal.finish({"scope": found.name, "file": path, "text": found.text(path)})
    terminal.page(found.text(path) or "")
    return 0


def verify(
    scope: Scope = None,
    everything: Annotated[bool, Option("--all", help="Every scope, local or remote-tracking.")] = False,
    as_json: Json = False,
) -> int:
    """Recompute seals."""
    store, terminal = opened(as_json)
    found = verifying.verify(store, None if everything else [Bindings(store).scope(scope)])
    broken = [row for row in found if row.problem]
    for row in broken:
        terminal.say(f"{row.scope}: {row.problem}", "bad")
    following = "git forge list" if everything else f"git forge status {found[0].scope}"
    runs = [run for row in found for run in row.runs]
    terminal.say(
        f"{count(len(runs), 'seal')} confirmed" + ("" if everything or not runs else f": {' '.join(runs)}"),
        "good" if runs else None,
    )
    return terminal.finish({"passed": not broken, "scopes": found}, None if broken else following, not broken)


def check(
    span: Annotated[
        str | None,
        Argument(metavar="[RANGE]", help="Such as origin/main..HEAD. By default all that HEAD adds to the trunk."),
    ] = None,
    scope: Annotated[str | None, Option(metavar="SCOPE", help="Judge every commit as this scope's.")] = None,
    strict: Annotated[bool, Option("--strict", help="Every commit needs a scope, and every scope its proof.")] = False,
    staged: Annotated[bool, Option("--staged", help="Judge what is staged.")] = False,
    names: Annotated[bool, Option("--names", help="Print only the scopes' names on stdout, one a line.")] = False,
    github: Annotated[bool, Option("--github", help="Also write GitHub's annotations and job summary.")] = False,
    as_json: Json = False,
) -> int:
    """Run the push gate by hand or in CI."""
    from gitforge.gates import check as checking
    from gitforge.gates.push import describe

    store, terminal = opened(as_json)
    found = checking.check(store, span, scope, strict, staged)
    if not found.passed:
        terminal.note(f"git forge: check refused\n{describe(found.objections)}", None)
    if github:
        _for_github(found)
    if names:
        terminal.say("\n".join(found.scopes) if found.passed else "")
    elif found.passed:
        what = "What is staged" if staged else count(found.commits, "commit")
        terminal.say(
            f"{what}: " + (f"inside the bounds of {', '.join(found.scopes)}" if found.scopes else "no scope to check"),
            "good",
        )
    for amended in () if names else found.amendments.values():
        show_amendments(terminal, amended)
    by_hand = found.passed and len(found.scopes) == 1 and not (span or names or github or staged)
    return terminal.finish(found, f"git forge publish {found.scopes[0]}" if by_hand else None, found.passed)


def _for_github(found: "Checked") -> None:
    from gitforge.gates import write_up

    def escaped(text: str, special: str = "%\r\n") -> str:
        return "".join(f"%{ord(c):02X}" if c in special else c for c in text)

    for objection in found.objections[:50]:
        place = f" file={escaped(one_line(objection.path), '%:,')},title=git forge" if objection.path else ""
        message = escaped(f"{one_line(str(objection))}\n{objection.hint}")
        print("::" + harmless(f"error{place}::{message}"))
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary, "a", encoding="utf-8") as file:
            file.write(write_up.render("summary.md", **found._asdict()))
