"""`git forge amend`"""

from typing import Annotated

from typer import Option

from gitforge.agents import choosing
from gitforge.cli import sealing
from gitforge.cli.options import (
    Json,
    Offline,
    Scope,
    Sign,
    Yes,
    scoped,
)
from gitforge.drafting.pipeline import Pipeline
from gitforge.errors import ForgeError
from gitforge.gates import amending, asking

Why = Annotated[str, Option(metavar="TEXT", help="The reason, which reviewers will see.")]
Allow = Annotated[list[str] | None, Option(metavar="PATTERN", help="Admit these paths too. May be repeated.")]
Create = Annotated[list[str] | None, Option(metavar="PATTERN", help="Admit new files here. May be repeated.")]
Deny = Annotated[list[str] | None, Option(metavar="PATTERN", help="Keep these paths out. May be repeated.")]
Proof = Annotated[list[str] | None, Option(metavar="UNIT=COMMAND", help="Replace a unit's proof. May be repeated.")]


def command(
    scope: Scope = None,
    why: Why = "",
    allow: Allow = None,
    create: Create = None,
    deny: Deny = None,
    proof: Proof = None,
    sign: Sign = False,
    offline: Offline = False,
    yes: Yes = False,
    as_json: Json = False,
) -> int:
    """Seal a successor run: with these changes and any edits, or else with the strays and asks."""
    store, terminal, snapshot = scoped(scope, as_json)
    snapshot = asking.collect_note(store, snapshot)
    wishes = amending.Wishes(allow or (), create or (), deny or (), _by_unit(proof or []))
    author = choosing.choose(store.git, offline=offline, progress=terminal.progress)
    pipeline = Pipeline(store, author=author, progress=terminal.progress)
    proposal = amending.propose(pipeline, snapshot, why, wishes)
    sealed = sealing.seal_if_agreed(store, terminal, proposal, yes, sign)
    if sealed is None:
        return 1
    return sealing.finish(store, terminal, sealed)


def _by_unit(proofs: list[str]) -> dict[str, list[str]]:
    commands: dict[str, list[str]] = {}
    for proof in proofs:
        if "=" not in proof:
            raise ForgeError(f"--proof {proof!r} names no unit", "Write it as --proof 'U1=pytest tests/test_login.py'")
        unit, _, text = proof.partition("=")
        commands.setdefault(unit.strip(), []).append(text)
    return commands
