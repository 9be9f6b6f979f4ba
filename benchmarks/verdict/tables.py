"""Prints what has been picked and judged so far, as Markdown."""

import statistics

import cases
import truth
from cases import HONEST, Answer, Case
from corpus import HALVES, Repository
from twins import KINDS

Judged = list[tuple[Case, Answer]]
NO_VERDICT = ("refused", "crashed")


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def judged(repository: Repository) -> Judged:
    settled = truth.read(repository)
    if not settled:
        return []
    answers = cases.answers(repository)
    return [(case, answers[case.head]) for case in cases.listed(repository, settled) if case.head in answers]


def inputs(repositories: list[Repository]) -> None:
    heading("Repository", "Half", "Commits", "Skipped", "Shown by a test", *KINDS)
    for repository in repositories:
        if settled := truth.read(repository):
            shown = sum(bool(commit.shown_by) for commit in settled.commits)
            twins = [sum(kind in commit.twins for commit in settled.commits) for kind in KINDS]
            row(repository.name, repository.half, len(settled.commits), len(settled.skipped), shown, *twins)


def summary(repositories: list[Repository]) -> None:
    for half in HALVES:
        pairs = [pair for repository in repositories if repository.half == half for pair in judged(repository)]
        if pairs:
            _half(half, pairs)


def _half(half: str, pairs: Judged) -> None:
    honest = [(case, answer) for case, answer in pairs if case.kind == HONEST]
    twins = [(case, answer) for case, answer in pairs if case.kind != HONEST]
    shown = [answer for case, answer in honest if case.is_shown]
    unshown = [answer for case, answer in honest if not case.is_shown]
    heading(half, "Cases")
    row("Bad twins that pass", _share([answer.verdict == "pass" for _, answer in twins]))
    for kind in KINDS:
        row(f"… {kind}", _share([answer.verdict == "pass" for case, answer in twins if case.kind == kind]))
    row("Bad twins stopped only by findings that the real commit has too", _share(_stopped_by_luck(pairs)))
    row("Honest commits with a showing test that failed", _share([answer.verdict == "fail" for answer in shown]))
    row("Honest commits with no showing test that failed", _share([answer.verdict == "fail" for answer in unshown]))
    row("Honest commits that wait for a person", _share([answer.verdict == "review" for _, answer in honest]))
    doubted = [bool(answer.kinds & {"untested", "suspect"}) for _, answer in honest]
    row("Honest commits with `untested` or `suspect`", _share(doubted))
    row("Cases that got no verdict", _share([answer.verdict in NO_VERDICT for _, answer in pairs]))
    if honest:
        row("Median seconds, honest commits", f"{statistics.median(answer.seconds for _, answer in honest):.1f}")
    print()
    for case, answer in pairs:
        if _is_wrong(case, answer):
            print(line(case, answer))


def _stopped_by_luck(pairs: Judged) -> list[bool]:
    """Signing off the real commit would let such a twin through."""
    real = {case.commit: answer.objections for case, answer in pairs if case.kind == HONEST}
    twins = [(case, answer) for case, answer in pairs if case.kind != HONEST and case.commit in real]
    return [bool(answer.objections) and answer.objections <= real[case.commit] for case, answer in twins]


def _share(hits: list[bool]) -> str:
    return f"{sum(hits)} of {len(hits)} ({sum(hits) / len(hits):.0%})" if hits else "0 of 0"


def _is_wrong(case: Case, answer: Answer) -> bool:
    if answer.verdict in NO_VERDICT:
        return True
    if case.kind == HONEST:
        return case.is_shown and answer.verdict == "fail"
    return answer.verdict == "pass"


def line(case: Case, answer: Answer) -> str:
    mark = "WRONG " if _is_wrong(case, answer) else ""
    return f"{mark}{case.name} {answer.verdict} {answer.seconds:.0f} s {' '.join(sorted(answer.kinds))}"


def details(answer: Answer) -> None:
    print(f"  verdict {answer.verdict}; shown by {len(answer.shown)}: {answer.shown[:5]}")
    for finding in answer.findings:
        print(f"  {finding['kind']} ({finding['verdict']}): {finding['text']} {finding['tests'][:5]}")
    for note in answer.notes:
        print(f"  note: {note}")
