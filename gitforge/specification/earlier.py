"""Names, in a finding about an old test, the merged requirement that the test showed."""

from collections.abc import Sequence

from gitforge.git import EMPTY_TREE
from gitforge.store.scopes import Store
from gitforge.text import one_line, some
from gitforge.verdict.findings import Finding, Kind

_ABOUT_OLD_TESTS = (Kind.BROKE, Kind.CHANGED_TEST)


def named_in(findings: Sequence[Finding], store: Store, base: str, own_scope: str = "") -> list[Finding]:
    if base == EMPTY_TREE or not any(finding.kind in _ABOUT_OLD_TESTS for finding in findings):
        return list(findings)
    from gitforge.specification import catalogue, promises  # most verdicts do without

    merged = promises.of(store.git, catalogue.merged(store), base)
    standing = [each for each in merged if not each.superseded_by and each.scope != own_scope]
    named = []
    for finding in findings:
        reported = finding.tests if finding.kind in _ABOUT_OLD_TESTS else ()
        touched = [each for each in standing if any(map(each.is_shown_by, reported))]
        if touched:
            told = some((f"{each.id} of {each.scope} ({one_line(each.text, 80)})" for each in touched), 3)
            keys = [each.key for each in touched]
            is_given_up = finding.kind is Kind.CHANGED_TEST and not finding.is_about_loading
            effect = "signing this off supersedes" if is_given_up else "it showed"
            finding = finding._replace(
                text=f"{finding.text}; {effect} {told}", earlier=keys, supersedes=keys if is_given_up else ()
            )
        named.append(finding)
    return named
