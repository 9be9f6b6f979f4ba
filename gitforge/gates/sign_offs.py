"""A person's word for a finding that no command can decide."""

from collections.abc import Collection, Sequence

from gitforge.errors import ForgeError
from gitforge.gates.run import Run
from gitforge.model import bounds, names
from gitforge.model.contract import Unit
from gitforge.store.evidence import Record, is_pass
from gitforge.text import one_line, some
from gitforge.verdict.findings import Finding, Verdict


def applied(run: Run, finding: Finding) -> Finding:
    record = run.evidence.claim(names.SIGN_OFFS, finding.digest) if finding.verdict is Verdict.REVIEW else {}
    return finding._replace(signed_by=one_line(str(record.get("by"))) if is_pass(record) else "")


def give(run: Run, findings: Sequence[Finding]) -> Run:
    unsigned = [finding for finding in findings if finding.waits]
    if not unsigned:
        return run
    who = run.store.git.identity()
    records: dict[str, Record] = {}
    for finding in unsigned:
        path = run.evidence.claim_path(names.SIGN_OFFS, finding.digest)
        records[path] = {"passed": True, "by": who, "kind": finding.kind, "text": finding.text}
    return run.record(f"sign off: {some(finding.id for finding in unsigned)}", records)


def select(run: Run, findings: Sequence[Finding], given: Collection[str]) -> list[Finding]:
    """By their ids, or by their units', in any letter case."""
    for_a_person = [finding for finding in findings if finding.verdict is Verdict.REVIEW]
    units = {unit.id.lower(): unit for unit in run.plan.units}
    selected = []
    for name in given:
        if unit := units.get(name.lower()):
            selected += [finding for finding in for_a_person if _is_of(unit, finding, run.plan.units)]
        elif named := [finding for finding in for_a_person if finding.id.lower() == name.lower()]:
            selected += named
        else:
            waiting = some((finding.id for finding in for_a_person if finding.waits), 20) or "none"
            raise ForgeError(
                f"{name!r} is no unit, and no finding that waits for a person",
                f"Those that wait: {waiting}. A finding gets a new id when its content changes.",
            )
    return selected


def _is_of(unit: Unit, finding: Finding, units: Sequence[Unit]) -> bool:
    """A finding in no unit's paths is every unit's."""
    if finding.units:
        return unit.id in finding.units
    owners = [each for each in units if any(map(bounds.Bounds(each.paths).admits, finding.paths))]
    return unit in owners or not owners
