"""The push gate by hand or in CI: turns a range into what the gate judges."""

from typing import NamedTuple

from gitforge.errors import ForgeError, Refusal
from gitforge.gates.objections import Objection
from gitforge.gates.push import Demand, PushGate
from gitforge.git import Git
from gitforge.store.amendments import Amendment, amendments
from gitforge.store.binding import Bindings
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot


class Checked(NamedTuple):
    passed: bool
    commits: int
    scopes: list[str]
    objections: list[Objection]
    amendments: dict[str, list[Amendment]]  # by scope


def check(
    store: Store, span: str | None = None, scope: str | None = None, strict: bool = False, staged: bool = False
) -> Checked:
    """With no range, judges all that HEAD adds to the trunk, pushed or not. `scope` claims all of it."""
    gate = PushGate(store)
    gate.seeks_adoptions = True
    claim = store.resolve(scope) if scope else None
    if staged and (span or strict):
        raise ForgeError("--staged takes no range and no --strict", "Give one or the other.")
    if staged:
        _judge_index(gate, claim)
    else:
        _judge_range(gate, span or "HEAD", claim, Demand.SCOPE if strict else Demand.BOUNDS)
    amended = {}
    for name, usable in gate.scopes.items():
        if usable and (changes := amendments(usable)):
            amended[name] = changes
    return Checked(not gate.objections, gate.commits_judged, list(gate.scopes), gate.objections, amended)


def _judge_index(gate: PushGate, claim: Snapshot | None) -> None:
    if claim:
        gate.judge_index(claim.name)
    elif binding := gate.bindings.current():
        gate.judge_index(binding.scope)


def _judge_range(gate: PushGate, span: str, claim: Snapshot | None, demand: Demand) -> None:
    start, dots, end = span.replace("...", "..").rpartition("..")
    tip = _commit(gate.git, end or "HEAD")
    if dots:
        known = [_commit(gate.git, start or "HEAD")]
    else:
        known = _not_its_work(gate.bindings, end)
        if claim and claim.header.base:
            known.append(claim.header.base)
    gate.judge(tip, known, demand, claim.name if claim else None)


def _commit(git: Git, revision: str) -> str:
    try:
        return git.require_commit(revision)
    except ForgeError as error:
        if git.text("rev-parse", "--is-shallow-repository") == "true":
            raise Refusal(f"{error.message}: this clone is too shallow to tell", "Run: git fetch --unshallow") from None
        raise


def _not_its_work(bindings: Bindings, revision: str) -> list[str]:
    branch = bindings.git.head_branch() if revision == "HEAD" else revision
    if binding := bindings.of(branch):
        return bindings.earlier(binding)
    return [ref for ref in bindings.trunks if ref != f"refs/heads/{branch}"]
