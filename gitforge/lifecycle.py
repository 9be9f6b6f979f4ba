"""Ordered stages, each guarded by numeric checks on named metrics. No clock, randomness or I/O."""

import operator
from collections.abc import Iterable, Mapping
from typing import NamedTuple

OPS = {"gte": operator.ge, "lte": operator.le, "eq": operator.eq, "gt": operator.gt, "lt": operator.lt}

Metrics = Mapping[str, object]


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and value == value  # NaN alone differs from itself


class Check(NamedTuple):
    metric: str
    op: str
    value: float

    def holds(self, metrics: Metrics) -> bool:
        """False for a missing or NaN metric, and for a malformed check."""
        actual = metrics.get(str(self.metric))
        compare = OPS.get(str(self.op))
        if compare is None or not _is_number(actual) or not _is_number(self.value):
            return False
        return bool(compare(actual, self.value))  # type: ignore[arg-type]


_COMPARISONS = {"gte": "at least", "lte": "at most", "eq": "exactly", "gt": "more than", "lt": "fewer than"}
_SENTENCES = {
    Check("seal_confirmed", "eq", 1): "it is not sealed",
    Check("commits", "gte", 1): "no work is committed",
    Check("strays", "eq", 0): "a change lies outside the bounds",
    Check("council_blocks", "eq", 0): "the Council has said no",
    Check("units_unproven", "eq", 0): "not every unit is proven",
    Check("validated", "eq", 1): "validate has not passed",
    Check("approved", "eq", 1): "nobody has approved it for publishing",
}


class Stage(NamedTuple):
    name: str
    checks: tuple[Check, ...] = ()


class Failure(NamedTuple):
    stage: str
    check: Check
    actual: object

    def __str__(self) -> str:
        actual = "not measured" if self.actual is None else self.actual
        return f"{self.check.metric} is {actual}; {self.stage} needs {self.check.op} {self.check.value}"

    @property
    def in_words(self) -> str:
        """As a person would say it. Only the built-in checks have a sentence of their own."""
        if self.check in _SENTENCES:
            return _SENTENCES[self.check]
        metric = str(self.check.metric).replace("_", " ")
        actual = "not measured" if self.actual is None else self.actual
        comparison = _COMPARISONS.get(str(self.check.op), self.check.op)
        limit = str(self.check.value).removesuffix(".0")
        return f"{metric}: {actual}, but the contract asks for {comparison} {limit}"


class GateResult(NamedTuple):
    stage: str
    failures: tuple[Failure, ...]

    @property
    def passed(self) -> bool:
        return not self.failures


class Position(NamedTuple):
    stage: str | None  # None when even the first stage's checks fail
    blocked: GateResult | None  # None at the last stage


class Lifecycle(NamedTuple):
    stages: tuple[Stage, ...]

    @property
    def names(self) -> list[str]:
        return [stage.name for stage in self.stages]

    def with_checks(self, extra: Iterable[tuple[str, Check]]) -> "Lifecycle":
        """Adds `(stage, check)` pairs. One for an unknown stage guards the first stage, so it is never lost."""
        added: dict[str, list[Check]] = {name: [] for name in self.names}
        for name, check in extra:
            added[name if name in self.names else self.names[0]].append(check)
        return Lifecycle(tuple(Stage(stage.name, (*stage.checks, *added[stage.name])) for stage in self.stages))

    def check(self, stage: str, metrics: Metrics) -> GateResult:
        """Every failed check on the way to `stage`, its own included."""
        if stage not in self.names:
            return GateResult(stage, (Failure(stage, Check("known_stage", "eq", 1), 0),))
        failures = []
        for on_the_way in self.stages[: self.names.index(stage) + 1]:
            for check in on_the_way.checks:
                if not check.holds(metrics):
                    failures.append(Failure(on_the_way.name, check, metrics.get(str(check.metric))))
        return GateResult(stage, tuple(failures))

    def position(self, metrics: Metrics) -> Position:
        """The last stage reached, and what blocks the next."""
        reached = None
        for stage in self.stages:
            if not all(check.holds(metrics) for check in stage.checks):
                return Position(reached, self.check(stage.name, metrics))
            reached = stage.name
        return Position(reached, None)


METRICS = {
    "seal_confirmed": "1 when the run in force has a confirmed seal",
    "requirements": "Requirements in the contract",
    "units": "Units in the plan",
    "commits": "Commits of the scope's work",
    "files_changed": "Files that the work changes",
    "lines_added": "Lines that the work adds",
    "lines_deleted": "Lines that the work deletes",
    "lines_changed": "Lines added plus lines deleted",
    "tests_changed": "Test files that the work adds or changes",
    "strays": "Changed paths outside the bounds",
    "council_blocks": "1 while a NO_GO of the Council stands",
    "units_unproven": "Units without passing evidence or a sign-off at the work's tree",
    "validated": "1 when the Validator passed at the work's tree",
    "units_weak": "Always 0 once validated, since a test that only misses a name shows nothing",
    "tests_deleted": "Tests that the work deletes or deselects (known once validated)",
    "tests_skipped": "Tests that the work skips (known once validated)",
    "approved": "1 when a person approved the work's tree for publishing",
}

LIFECYCLE = Lifecycle(
    (
        Stage("drafted"),
        Stage("sealed", (Check("seal_confirmed", "eq", 1),)),
        Stage("building", (Check("commits", "gte", 1),)),
        Stage(
            "proven",
            (
                Check("strays", "eq", 0),
                Check("council_blocks", "eq", 0),
                Check("units_unproven", "eq", 0),
                Check("validated", "eq", 1),
            ),
        ),
        Stage("published", (Check("approved", "eq", 1),)),
    )
)
