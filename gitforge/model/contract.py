"""The contract and the plan, as validated data."""

import difflib
import graphlib
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from gitforge.errors import ForgeError
from gitforge.lifecycle import LIFECYCLE, METRICS, OPS
from gitforge.model import bounds, proof_commands, seal, unit_rules
from gitforge.model.seal import MAX_ITEMS

_MOST_PROBLEMS = 10


def _refusing(problem: Callable[[str], str | None]) -> AfterValidator:
    """A validator from a function that says what is wrong with a text, if anything is."""

    def validate(value: str) -> str:
        if reason := problem(value):
            raise ValueError(reason)
        return value

    return AfterValidator(validate)


def _one_of(known: Iterable[str]) -> AfterValidator:
    def problem(value: str) -> str | None:
        return None if value in known else f"{value!r} is unknown; use {', '.join(known)}"

    return _refusing(problem)


def _text_problem(value: str) -> str | None:
    return None if value.strip() else "is empty; write some text"


def _id_problem(value: str) -> str | None:
    return None if seal.is_id(value) else f"{value!r} is no id; write one like R1 or U1"


Text = Annotated[str, _refusing(_text_problem)]
Id = Annotated[str, _refusing(_id_problem)]
Pattern = Annotated[str, _refusing(bounds.problem)]
Command = Annotated[Text, _refusing(proof_commands.placeholder_problem)]


class _Data(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False, defer_build=True)


class Limits(_Data):
    allow: list[Pattern] = Field(min_length=1, max_length=MAX_ITEMS)
    create: list[Pattern] = Field(default=[], max_length=MAX_ITEMS)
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
    adopts: list[Text] = Field(default=[], max_length=MAX_ITEMS)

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
    behaviour: unit_rules.Behaviour = "new"

    @model_validator(mode="after")
    def _decidable(self) -> Self:
        if self.behaviour == "docs" and not unit_rules.is_decidable(self):
            raise ValueError("a unit for docs alone takes no proof and no manual; or remove its behaviour")
        if not unit_rules.is_decidable(self):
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
        position = {unit.id: number for number, unit in enumerate(self.units)}
        sorter: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
        for unit in self.units:
            known_needs = [need for need in unit.needs if need in position]
            sorter.add(unit.id, *known_needs)
        sorter.prepare()
        waves = []
        while sorter.is_active():
            ready = sorted(sorter.get_ready(), key=lambda name: position[name])
            waves.append([self.units[position[name]] for name in ready])
            sorter.done(*ready)
        return waves

    def in_order(self) -> list[Unit]:
        return [unit for wave in self.levels() for unit in wave]


def _require_distinct(key: str, ids: list[str]) -> None:
    if repeated := seal.repeated_id(ids):
        raise ValueError(f"{key}: the id {repeated} is used twice; give each its own")


Model = TypeVar("Model", Contract, Plan)
_KNOWN_KEYS = sorted({key for model in _Data.__subclasses__() for key in model.model_fields})


def validate(model: type[Model], data: Mapping[str, Any], name: str) -> Model:
    """Refuses bad data with the file, the key and the remedy."""
    seal.check_version(data.get("version"), name)
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems = [f"{name}: {_describe(problem)}" for problem in error.errors()[:_MOST_PROBLEMS]]
        raise ForgeError("\n".join(problems)) from None


def _describe(problem: Mapping[str, Any]) -> str:
    key = _key_path(problem["loc"])
    match problem["type"]:
        case "extra_forbidden":
            return f"{key}: unknown key; {_remedy_for_unknown(str(problem['loc'][-1]))}"
        case "too_long":
            return f"{key}: more than {MAX_ITEMS} entries; split the scope"
        case "missing":
            return f"{key}: missing; add it"
    message: str = problem["msg"].removeprefix("Value error, ").replace("Input should be", "write")
    return f"{key}: {message}" if key else message


def _key_path(location: Iterable[str | int]) -> str:
    """Such as `units[0].proof`."""
    steps = [f"[{step}]" if isinstance(step, int) else f".{step}" for step in location]
    return "".join(steps).lstrip(".")


def _remedy_for_unknown(key: str) -> str:
    closest = difflib.get_close_matches(key.lower(), _KNOWN_KEYS, 1)
    if closest and closest[0] != key:
        return f"did you mean {closest[0]!r}?"
    return "remove or move it"


def load(trio: seal.Trio) -> tuple[Contract, Plan]:
    if not trio.goal.strip():
        raise ForgeError("the goal is empty", "Write in it what should be done.")
    contract = validate(Contract, trio.contract.data(), trio.contract.name)
    plan = validate(Plan, trio.plan.data(), trio.plan.name)
    return contract, plan
