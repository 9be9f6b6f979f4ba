"""Draws a scope's summary, for the archive and the specification."""

from gitforge.languages.manifests import strings, tables
from gitforge.model.seal import Seal
from gitforge.store import history, landing
from gitforge.store.archive import Requirement, Summary
from gitforge.store.binding import Bindings
from gitforge.store.evidence import OWN_TESTS, Evidence, Record
from gitforge.store.listing import title
from gitforge.store.snapshot import Snapshot
from gitforge.store.stage import measure
from gitforge.store.work import find_work


def of(bindings: Bindings, scope: Snapshot) -> Summary:
    work = find_work(bindings, scope) if scope.run else None
    summary = Summary(scope.name, scope.tip, title(scope), measure(bindings, scope, work).stage, scope.run)
    if scope.run is None:
        return summary
    evidence = Evidence(scope)
    tree = evidence.last_proven
    report = evidence.report(tree) if tree else {}
    landed = landing.commits_of(scope, landing.trunks_of(bindings), work)
    return summary._replace(
        is_proven=tree is not None,
        commits=[commit.oid for commit in landed],
        merged_at=landing.time_of(scope.git, landed[-1].oid) if landed else 0,
        paths=sorted(history.paths_in(history.changes(scope.git, landed))),
        requirements=requirements_of(evidence, tree),
        supersedes=_superseded(report),
    )


def requirements_of(evidence: Evidence, proven_tree: str | None) -> list[Requirement]:
    """Where no verdict has passed, the tests are only those that were linked."""
    report = evidence.report(proven_tree) if proven_tree else {}
    tests = tests_by_requirement(evidence.seal, report)
    requirements = []
    for each in evidence.seal.contract["requirements"]:
        own = tests.get(each["id"], []) if report else evidence.linked(each["id"], each["text"])
        requirements.append(Requirement(each["id"], each["text"], own))
    return requirements


def tests_by_requirement(seal: Seal, report: Record) -> dict[str, list[str]]:
    """The first rules knew only the tests of each unit."""
    if isinstance(report.get(OWN_TESTS), dict):
        return {name: strings(tests) for name, tests in report[OWN_TESTS].items()}
    flipped = {str(unit.get("unit")): strings(unit.get("flipped")) for unit in tables(report.get("units"))}
    tests: dict[str, list[str]] = {}
    for unit in seal.plan["units"]:
        for name in unit["covers"]:
            tests.setdefault(name, []).extend(flipped.get(unit["id"], ()))
    return tests


def _superseded(report: Record) -> list[str]:
    signed_off = [finding for finding in tables(report.get("findings")) if finding.get("signed_by")]
    return sorted({key for finding in signed_off for key in strings(finding.get("supersedes"))})
