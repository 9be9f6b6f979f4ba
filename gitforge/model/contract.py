"""The contract and the plan, as validated data."""

import difflib
import graphlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from gitforge.errors import ForgeError
from gitforge.lifecycle import LIFECYCLE, METRICS, OPS
from gitforge.model import bounds, proof_commands, seal
from gitforge.text import some

MAX_ITEMS = 2000


def _unless(problem: Callable[[str], str | None]) -> AfterValidator:
    def validate(value: str) -> str:
        if reason := problem(value):
            raise ValueError(reason)
        return value

    return AfterValidator(validate)


def _one_of(known: Iterable[str]) -> AfterValidator:
    return _unless(lambda value: None if value in known else f"{value!r} is unknown; use {some(known, 99)}")


def _id_problem(value: str) -> str | None:
    return None if re.fullmatch(seal.ITEM_ID, value) else f"{value!r} is no id; write one like R1 or U1"


Text = Annotated[str, _unless(lambda value: None if value.strip() else "is empty; write some text")]
Id = Annotated[str, _unless(_id_problem)]
Pattern = Annotated[str, _unless(bounds.problem)]
Command = Annotated[Text, _unless(proof_commands.placeholder_problem)]


class _Data(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False, defer_build=True)


class Limits(_Data):
    allow: list[Pattern] = Field(min_length=1, max_length=MAX_ITEMS)
    deny: list[Pattern] = Field(default=[], max_length=MAX_ITEMS)


class Requirement(_Data):
    id: Id
    text: Text


class StageCheck(_Data):
    stage: Annotated[str, _one_of(LIFECYCLE.names[1:])]
    metric: Annotated[str, _one_of(METRICS)]
    op: Annotated[str, _one_of(OPS)]
    value: float


class Contract(_Data):
    version: int
    bounds: Limits
    requirements: list[Requirement] = Field(min_length=1, max_length=MAX_ITEMS)
    checks: list[StageCheck] = []

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        _require_distinct("requirements", [requirement.id for requirement in self.requirements])
        return self


class Unit(_Data):
    id: Id
    title: Text
    covers: list[Id]
    needs: list[Id] = []
    paths: list[Pattern] = []
    proof: list[Command] = []
    manual: Text | None = None
    behaviour: Literal["new", "same"] = "new"

    @model_validator(mode="after")
    def _decidable(self) -> Self:
        if bool(self.proof) == bool(self.manual):
            raise ValueError('give either proof = ["command"] or manual = "what a person checks"')
        return self


class Plan(_Data):
    version: int
    setup: list[Text] = []
    units: list[Unit] = Field(min_length=1, max_length=MAX_ITEMS)

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        _require_distinct("units", [unit.id for unit in self.units])
        return self

    def levels(self) -> list[list[Unit]]:
        """The units in waves: each needs only earlier ones. Raises `graphlib.CycleError`."""
        place = {unit.id: number for number, unit in enumerate(self.units)}
        sorter = graphlib.TopologicalSorter({u.id: [n for n in u.needs if n in place] for u in self.units})
        sorter.prepare()
        waves = []
        while ready := sorted(sorter.get_ready(), key=place.__getitem__):
            waves.append([self.units[place[name]] for name in ready])
            sorter.done(*ready)
        return waves

    def in_order(self) -> list[Unit]:
        return [unit for wave in self.levels() for unit in wave]


def _require_distinct(key: str, ids: list[str]) -> None:
    # Ids become file names, which some systems compare without case.
    counts = Counter(name.lower() for name in ids)
    if twice := [name for name in ids if counts[name.lower()] > 1]:
        raise ValueError(f"{key}: the id {twice[0]} is used twice; give each its own")


Model = TypeVar("Model", Contract, Plan)
_KEYS = sorted({key for model in _Data.__subclasses__() for key in model.model_fields})


def validate(model: type[Model], data: Mapping[str, Any], name: str) -> Model:
    """Refuses bad data with the file, the key and the remedy."""
    seal.check_version(data.get("version"), name)
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems = [f"{name}: {_describe(problem)}" for problem in error.errors()[:10]]
        raise ForgeError("\n".join(problems)) from None


def _describe(problem: Mapping[str, Any]) -> str:
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]).lstrip(".")
    if problem["type"] == "extra_forbidden":
        close = difflib.get_close_matches(str(problem["loc"][-1]).lower(), _KEYS, 1)
        close = [word for word in close if word != problem["loc"][-1]]
        return f"{key}: unknown key; " + (f"did you mean {close[0]!r}?" if close else "remove or move it")
    if problem["type"] == "too_long":
        return f"{key}: more than {MAX_ITEMS} entries; split the scope"
    if problem["type"] == "missing":
        return f"{key}: missing; add it"
    message = problem["msg"].removeprefix("Value error, ").replace("Input should be", "write")
    return f"{key}: {message}" if key else message


def load(trio: seal.Trio) -> tuple[Contract, Plan]:
    if not trio.goal.strip():
        raise ForgeError("the goal is empty", "Write in it what should be done.")
    contract = validate(Contract, trio.contract.data(), trio.contract.name)
    return contract, validate(Plan, trio.plan.data(), trio.plan.name)
