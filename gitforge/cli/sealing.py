"""Shows a proposal and asks before it is sealed, for `run` and `amend`."""

from gitforge import scope as scope_gate
from gitforge.cli import fields
from gitforge.cli.terminal import Terminal
from gitforge.errors import ForgeError
from gitforge.scope import Proposal
from gitforge.steps import review
from gitforge.store import policies
from gitforge.store.amendments import differences
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot
from gitforge.text import one_line, title_of


def seal_if_agreed(store: Store, terminal: Terminal, proposal: Proposal, yes: bool, sign: bool) -> Snapshot | None:
    """None if the person says no."""
    _show(store, terminal, proposal)
    if not (yes or terminal.interactive):
        message = "sealing is a person's decision, and there is no terminal to ask on"
        raise ForgeError(message, "A person agrees by adding --yes.")
    if not terminal.agrees("Seal it?", yes):
        return None
    scope = scope_gate.commit(store, proposal, sign)
    terminal.say(f"\nSealed {proposal.run}", "good")
    return scope


def _show(store: Store, terminal: Terminal, proposal: Proposal) -> None:
    contract = proposal.contract
    terminal.say(f"{store.branch(proposal.name)}   {proposal.run}\n", "bold")
    terminal.field("Goal", [title_of(proposal.trio.goal, 240)])
    terminal.field("", (one_line(f"{item.id} {item.text}", 240) for item in contract.requirements), most=12)
    fields.show_bounds(terminal, contract.bounds.allow, contract.bounds.create, contract.bounds.deny)
    fields.show_proofs(terminal, (unit.model_dump() for unit in proposal.plan.units), proposal.plan.setup)
    fields.show_policy(terminal, policies.for_scope(store, proposal.scope))
    terminal.field("Warning", (finding.text for finding in review.findings(proposal.review)), "wait", most=8)
    if proposal.scope and proposal.scope.run not in (None, proposal.run):
        old = proposal.scope.seal()
        new = proposal.sealed()
        terminal.field("Changes", differences(old, new), "wait")
        if old.contract["requirements"] != new.contract["requirements"]:
            terminal.row("Mind", "the goal's notes, decisions and acceptances stand as they were written", "wait")


def finish(store: Store, terminal: Terminal, sealed: Snapshot) -> int:
    binding = Bindings(store).current()
    is_started = binding is not None and binding.scope == sealed.name
    following = f"git forge publish {sealed.name}" if is_started else f"git forge start {sealed.name}"
    return terminal.finish({"scope": sealed.name, "run": sealed.run}, following)
