"""The run id, and the four files that seal a goal, a contract and a plan under it."""

import hashlib
import json
import re
import sys
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gitforge.errors import ForgeError, Refusal
from gitforge.model import bounds, names
from gitforge.text import MIB, decode

FORMAT = 1
MAX_INPUT_BYTES = 8 * MIB
MAX_ITEMS = 2000  # in any list of patterns, requirements or units
RUN_ID = r"run-[0-9a-f]{16}"
ITEM_ID = r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}"
EXTENSIONS = ("toml", "json")


def spellings(stem: str) -> list[str]:
    """The names that a contract or a plan may have."""
    return [f"{stem}.{extension}" for extension in EXTENSIONS]


FILES = (names.META, names.GOAL, *spellings(names.CONTRACT_STEM), *spellings(names.SEALED_PLAN_STEM))


class NewerFormat(ForgeError):
    """A later version wrote the file, so there is nothing in it to mend."""


class Source(NamedTuple):
    """A file's name, with no folder, and its text."""

    name: str
    text: str

    @property
    def extension(self) -> str:
        return self.name.rpartition(".")[2].lower()

    def data(self) -> dict[str, Any]:
        """The TOML or JSON as written, with no defaults filled in."""
        if self.extension not in EXTENSIONS:
            raise ForgeError(f"{self.name} is neither TOML nor JSON", "Name it *.toml or *.json.")
        try:
            if self.extension == "toml":
                data = tomllib.loads(self.text)
            else:
                data = json.loads(self.text, object_pairs_hook=_unique_keys)
        except ValueError as error:
            raise ForgeError(f"{self.name}: {error}", f"Mend its {self.extension.upper()} syntax.") from None
        except RecursionError:
            raise ForgeError(f"{self.name} is nested too deeply", "Keep nesting under 100 levels.") from None
        if not isinstance(data, dict):
            raise ForgeError(f"{self.name} must hold one object", "Put its keys inside { }.")
        return data


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {key!r} appears twice")
        table[key] = value
    return table


class Trio(NamedTuple):
    goal: str
    contract: Source
    plan: Source

    def values(self) -> dict[str, Any]:
        """What the run id is derived from."""
        return {
            "contract": self.contract.data(),
            "goal": self.goal,
            "plan": self.plan.data(),
            "planPath": self.plan.name,
        }

    def copies(self, plan_stem: str = names.SEALED_PLAN_STEM) -> dict[str, str]:
        return {
            names.GOAL: self.goal,
            f"{names.CONTRACT_STEM}.{self.contract.extension}": self.contract.text,
            f"{plan_stem}.{self.plan.extension}": self.plan.text,
        }


class Seal(NamedTuple):
    """A confirmed seal."""

    run: str
    goal: str
    contract: dict[str, Any]
    plan: dict[str, Any]
    plan_path: str
    bounds: bounds.Bounds

    @property
    def adopts(self) -> list[str]:
        """The keys of the commits that are its work, though they have no stamp."""
        return list(self.contract.get("adopts", ()))

    @property
    def unit_ids(self) -> list[str]:
        return [unit["id"] for unit in self.plan["units"]]


def canonical(value: object) -> bytes:
    try:
        text = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
        return text.encode()
    except (TypeError, ValueError) as error:
        raise ForgeError(f"a value cannot be sealed: {error}", "Use plain text and finite numbers.") from None


def run_id(values: Mapping[str, Any]) -> str:
    return "run-" + hashlib.sha256(canonical(values)).hexdigest()[:16]


def pretty(value: Mapping[str, object]) -> str:
    """JSON as it is stored on a scope's branch: a line for each key, and for each record in a list."""
    lines = [f"  {_on_one_line(key)}: {_rows(value[key])}" for key in sorted(value)]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _rows(value: object) -> str:
    if isinstance(value, list) and any(isinstance(each, dict) for each in value):
        return "[\n" + ",\n".join(f"    {_on_one_line(each)}" for each in value) + "\n  ]"
    return _on_one_line(value)


def _on_one_line(value: object) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def _git_hash(kind: bytes, data: bytes) -> bytes:
    return hashlib.sha1(b"%s %d\0%s" % (kind, len(data), data)).digest()


def tree_id(files: Mapping[str, bytes]) -> str:
    """The id that git would give a folder of these files."""
    entries = (b"100644 %s\0%s" % (name.encode(), _git_hash(b"blob", files[name])) for name in sorted(files))
    return _git_hash(b"tree", b"".join(entries)).hex()


def make(trio: Trio) -> dict[str, str]:
    """The four files of the seal."""
    values = trio.values()
    copies = trio.copies()
    tree = tree_id({name: text.encode() for name, text in copies.items()})
    meta = values | {"runId": run_id(values), "tree": tree}
    return copies | {names.META: pretty(meta)}


def name_in_run(path: str) -> str | None:
    """What follows the run's folder in a path on a scope's branch; None for a path outside every run."""
    match path.split("/", 2):
        case [names.RUNS, _run, name]:
            return name
    return None


def check_version(version: object, name: str) -> None:
    # Not isinstance, which would take `true` for 1.
    if type(version) is int and version == FORMAT:
        return
    if type(version) is int and version > FORMAT:
        raise NewerFormat(f"{name} has format {version}, and this version reads {FORMAT}", "Upgrade git-forge.")
    raise ForgeError(f"{name}: version is {version!r}", f"Write version = {FORMAT}.")


def confirm(run: str, files: Mapping[str, bytes]) -> Seal:
    """Recomputes a seal from its files, and refuses one that is not what its id says."""
    try:
        return _shaped(run, _sealed_values(run, files))
    except ForgeError as error:
        if isinstance(error, NewerFormat):
            hint = error.hint
        else:
            hint = f"Restore {names.run_folder(run)}/ from the scope branch's history. To change a run: git forge amend"
        raise Refusal(f"the seal of {run} is not confirmed: {error.message}", hint) from None


def _sealed_values(run: str, files: Mapping[str, bytes]) -> dict[str, Any]:
    """What the copies hold, provided that they, meta.json and the run id all agree."""
    contracts = [name for name in spellings(names.CONTRACT_STEM) if name in files]
    plans = [name for name in spellings(names.SEALED_PLAN_STEM) if name in files]
    if names.META not in files or names.GOAL not in files or len(contracts) != 1 or len(plans) != 1:
        raise ForgeError(f"it needs {names.META}, {names.GOAL}, one contract and one plan")
    copies = {name: files[name] for name in (names.GOAL, *contracts, *plans)}
    meta = Source(names.META, decode(files[names.META], names.META, 4 * MAX_INPUT_BYTES)).data()
    if meta.pop("tree", None) != tree_id(copies):
        raise ForgeError(f"the copies do not hash to {names.META}'s tree")
    goal, contract, plan = (Source(name, decode(data, name)) for name, data in copies.items())
    values = Trio(goal.text, contract, plan).values() | {"planPath": meta.get("planPath")}
    if meta.pop("runId", None) != run or run_id(values) != run:
        raise ForgeError("its content does not give the run id")
    if run_id(meta) != run:
        raise ForgeError(f"{names.META} differs from the copies")
    return values


def _shaped(run: str, values: Mapping[str, Any]) -> Seal:
    """Checks the little that the push gate reads, since a fetched seal may never have met the Scope Gate.

    Hooks cannot afford pydantic, so this repeats rules of `model/contract.py`. A test holds the two together.
    """
    contract = values["contract"]
    plan = values["plan"]
    check_version(contract.get("version"), "the contract")
    check_version(plan.get("version"), "the plan")
    limits = contract.get("bounds")
    checks = contract.get("checks", [])
    units = plan.get("units")
    has_allow = isinstance(limits, dict) and isinstance(limits.get("allow"), list)
    has_units = isinstance(units, list) and len(units) > 0
    if not (has_allow and has_units and isinstance(checks, list) and isinstance(values["planPath"], str)):
        raise ForgeError("it lacks bounds.allow, units or planPath")
    sealed_bounds = _checked_bounds(limits)
    _check_units(units)
    _check_stage_checks(checks)
    adopts = contract.get("adopts", [])
    if not isinstance(adopts, list) or not all(isinstance(key, str) for key in adopts):
        raise ForgeError("adopts is not a list of texts")
    # A misplaced `deny` or a misspelt `checks` would seem to be in force, and not be.
    for key in contract:
        if key not in ("version", "bounds", "requirements", "checks", "adopts"):
            raise ForgeError(f"the contract has the unknown key {key!r}")
    return Seal(run, values["goal"], contract, plan, values["planPath"], sealed_bounds)


def _checked_bounds(limits: Mapping[str, Any]) -> bounds.Bounds:
    allow = limits["allow"]
    deny = limits.get("deny", [])
    create = limits.get("create", [])
    if not isinstance(deny, list) or not isinstance(create, list) or not set(limits) <= {"allow", "create", "deny"}:
        raise ForgeError("bounds must hold the lists allow, create and deny, and nothing else")
    if max(map(len, (allow, create, deny))) > MAX_ITEMS:
        raise ForgeError(f"allow, create or deny has more than {MAX_ITEMS} patterns")
    for pattern in allow + create + deny:
        if not isinstance(pattern, str):
            raise ForgeError("a pattern is not text")
        if reason := bounds.problem(pattern):
            raise ForgeError(reason)
    return bounds.Bounds(allow, deny, create)


def _check_units(units: list[Any]) -> None:
    if len(units) > MAX_ITEMS:
        raise ForgeError(f"the plan has more than {MAX_ITEMS} units")
    for unit in units:
        if not isinstance(unit, dict) or not is_id(unit.get("id")):
            raise ForgeError("a unit has no valid id")
    if repeated := repeated_id([unit["id"] for unit in units]):
        raise ForgeError(f"two units have the id {repeated}")


def _check_stage_checks(checks: list[Any]) -> None:
    """The lifecycle fails a check with an unknown metric or op, and holds every stage to one with an unknown stage."""
    for check in checks:
        if not isinstance(check, dict) or set(check) != {"stage", "metric", "op", "value"}:
            raise ForgeError("a check needs exactly stage, metric, op and value")
        value = check["value"]
        if type(value) not in (int, float) or abs(value) > sys.float_info.max:
            raise ForgeError("a check's value is not a number")


def is_id(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch(ITEM_ID, value) is not None


def repeated_id(ids: Sequence[str]) -> str | None:
    """The first id that is used twice. Ids become file names, which some systems compare without case."""
    uses = Counter(name.lower() for name in ids)
    return next((name for name in ids if uses[name.lower()] > 1), None)
