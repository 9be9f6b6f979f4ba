"""Runs one command in a checkout, and hears each test's result."""

import shutil
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from gitforge import secrets
from gitforge.languages.known import all_reports
from gitforge.languages.orders import PLAIN, Order, told_in
from gitforge.languages.results import FOLDER_VARIABLE, Finished, Result, folder_beside
from gitforge.text import one_line
from gitforge.verdict.checkout import Checkout
from gitforge.verdict.trial import Trial
from gitforge.verdict.versions import Version


class Job(NamedTuple):
    """Equal jobs are run only once."""

    version: Version
    command: str
    repeat: int = 0
    order: Order = PLAIN


def hear(
    checkout: Checkout, job: Job, name: str, limit: float | None, on_failure: Callable[[Result], None] | None = None
) -> Trial:
    """`on_failure` is called while the runner is still at work."""
    checkout.switch(job.version)
    folder = folder_beside(checkout.root)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    job.order.write(folder)
    reports = Finished(checkout.root, folder, checkout.files)

    def glance() -> None:
        if on_failure and (failed := _first_failure(reports)):
            on_failure(failed)

    began = time.monotonic()
    ran = checkout.run(job.command, name, variables={FOLDER_VARIABLE: str(folder)}, limit=limit, glance=glance)
    seconds = time.monotonic() - began
    trial = Trial(job.command, ran, _heard(reports), seconds, told_in(folder))
    if trial.failed:
        glance()
    return trial


def _first_failure(reports: Finished) -> Result | None:
    """The runner may still be writing, and the test that runs now counts as failed until it ends."""
    with suppress(OSError, ValueError, SyntaxError):
        return next((test for test in (_heard(reports) or {}).values() if test.failed and test.has_ended), None)
    return None


def _heard(reports: Finished) -> dict[str, Result] | None:
    heard = [results for language in all_reports() if (results := language.read(reports)) is not None]
    return _by_id([result for results in heard for result in results]) if heard else None


def _by_id(results: list[Result]) -> dict[str, Result]:
    """Ids are stored and shown, so they hold no secret. Namesakes are numbered."""
    by_id: dict[str, Result] = {}
    uses: Counter[str] = Counter()
    names = _fit_to_store([result.name for result in results])
    cases = _fit_to_store([result.case for result in results])
    for result, name, case in zip(results, names, cases, strict=True):
        result = result._replace(name=name, case=case)
        uses[result.id] += 1
        if uses[result.id] > 1:
            result = result._replace(case=f"{case} #{uses[result.id]}")
        by_id[result.id] = result
    return by_id


def _fit_to_store(texts: list[str]) -> list[str]:
    """Most suites hold no secret, and one search of them all is quick."""
    lines = [text if text.isprintable() else one_line(text) for text in texts]
    joined = "\n".join(lines)
    return lines if secrets.redact(joined) == joined else [secrets.redact(line) for line in lines]
