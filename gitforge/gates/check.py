"""The push gate by hand or in CI: turns a range into what the gate judges."""

from typing import NamedTuple

from gitforge.errors import ForgeError, Refusal
from gitforge.gates.push import Demand, Objection, PushGate
from gitforge.store.amendments import Amendment, amendments
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot


class Checked(NamedTuple):
    passed: bool
    commits: int
    scopes: list[str]
    objections: list[Objection]
    amendments: dict[str, list[Amendment]]


def check(
    store: Store, span: str | None = None, scope: str | None = None, strict: bool = False, staged: bool = False
) -> Checked:
    """With no range, judges all that HEAD adds to the trunk, pushed or not."""
    gate, claim = PushGate(store), store.resolve(scope) if scope else None
    if not staged:
        tip, known = _range(gate, span or "HEAD", claim)
        gate.judge(tip, known, Demand.SCOPE if strict else Demand.BOUNDS, claim.name if claim else None)
    elif span or strict:
        raise ForgeError("--staged takes no range and no --strict", "Give one or the other.")
    elif name := claim.name if claim else (binding := gate.bindings.current()) and binding.scope:
        gate.judge_index(name)
    amended = {name: found for name, usable in gate.scopes.items() if usable and (found := amendments(usable))}
    return Checked(not gate.objections, gate.judged, list(gate.scopes), gate.objections, amended)


def _range(gate: PushGate, span: str, claim: Snapshot | None) -> tuple[str, list[str]]:
    git, (start, dots, end) = gate.git, span.replace("...", "..").rpartition("..")
    try:
        tip = git.require_commit(end or "HEAD")
        if dots:
            return tip, [git.require_commit(start or "HEAD")]
    except ForgeError as error:
        if git.text("rev-parse", "--is-shallow-repository") == "true":
            raise Refusal(f"{error.message}: this clone is too shallow to tell", "Run: git fetch --unshallow") from None
        raise
    branch = git.head_branch() if end == "HEAD" else end
    binding = gate.bindings.of(branch)
    known = (
        gate.bindings.earlier(binding) if binding else [r for r in gate.bindings.trunks if r != f"refs/heads/{branch}"]
    )
    return tip, [*known, *([claim.header.base] if claim and claim.header.base else [])]
