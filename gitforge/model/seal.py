"""The run id, and the four files that seal a goal, a contract and a plan under it."""

import hashlib
import json
import re
import tomllib
from collections.abc import Mapping
from typing import Any, NamedTuple

from gitforge.errors import ForgeError, Refusal
from gitforge.model import bounds
from gitforge.text import MIB, decode

FORMAT = 1
MAX_INPUT_BYTES = 8 * MIB
RUN_ID = r"run-[0-9a-f]{16}"
ITEM_ID = r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}"
EXTENSIONS = ("toml", "json")
COPIES = ("GOAL.md", *(f"{stem}.{kind}" for stem in ("contract", "forge.plan") for kind in EXTENSIONS))
FILES = ("meta.json", *COPIES)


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
                found = tomllib.loads(self.text)
            else:
                found = json.loads(self.text, object_pairs_hook=_unique_keys)
        except ValueError as error:
            raise ForgeError(f"{self.name}: {error}", f"Mend its {self.extension.upper()} syntax.") from None
        except RecursionError:
            raise ForgeError(f"{self.name} is nested too deeply", "Keep nesting under 100 levels.") from None
        if not isinstance(found, dict):
            raise ForgeError(f"{self.name} must hold one object", "Put its keys inside { }.")
        return found


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r} appears twice")
        found[key] = value
    return found


class Trio(NamedTuple):
    goal: str
    contract: Source
    plan: Source

    def values(self) -> dict[str, Any]:
        """What the run id is derived from."""
        contract, plan = self.contract.data(), self.plan.data()
        return {"contract": contract, "goal": self.goal, "plan": plan, "planPath": self.plan.name}

    def copies(self, plan_stem: str = "forge.plan") -> dict[str, str]:
        return {
            "GOAL.md": self.goal,
            f"contract.{self.contract.extension}": self.contract.text,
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


def pretty(value: object) -> str:
    """JSON as it is stored on a scope's branch."""
    return json.dumps(value, indent=2, sort_keys=True, ensure_ascii=False) + "\n"


def _git_hash(kind: bytes, data: bytes) -> bytes:
    return hashlib.sha1(b"%s %d\0%s" % (kind, len(data), data)).digest()


def tree_id(files: Mapping[str, bytes]) -> str:
    entries = (b"100644 %s\0%s" % (name.encode(), _git_hash(b"blob", files[name])) for name in sorted(files))
    return _git_hash(b"tree", b"".join(entries)).hex()


def make(trio: Trio) -> dict[str, str]:
    """The four files of the seal."""
    values, copies = trio.values(), trio.copies()
    tree = tree_id({name: text.encode() for name, text in copies.items()})
    return copies | {"meta.json": pretty(values | {"runId": run_id(values), "tree": tree})}


def check_version(version: object, name: str) -> None:
    if type(version) is int and version > FORMAT:
        raise ForgeError(f"{name} has format {version}, and this version reads {FORMAT}", "Upgrade git-forge.")
    if type(version) is not int or version != FORMAT:
        raise ForgeError(f"{name}: version is {version!r}", f"Write version = {FORMAT}.")


def confirm(run: str, files: Mapping[str, bytes]) -> Seal:
    """Recomputes a seal from its files, and refuses one that is not what its id says."""
    try:
        return _confirm(run, files)
    except ForgeError as error:
        restore = f"Restore runs/{run}/ from the scope branch's history. To change a run: git forge amend"
        hint = error.hint if error.hint.startswith("Upgrade") else restore
        raise Refusal(f"the seal of {run} is not confirmed: {error.message}", hint) from None


def _confirm(run: str, files: Mapping[str, bytes]) -> Seal:
    copies = {name: files[name] for name in COPIES if name in files}
    if "meta.json" not in files or [name[0] for name in copies] != ["G", "c", "f"]:
        raise ForgeError("it needs meta.json, GOAL.md, one contract and one plan")
    meta = Source("meta.json", decode(files["meta.json"], "meta.json", 4 * MAX_INPUT_BYTES)).data()
    if meta.pop("tree", None) != tree_id(copies):
        raise ForgeError("the copies do not hash to meta.json's tree")
    goal, contract, plan = (Source(name, decode(data, name)) for name, data in copies.items())
    values = Trio(goal.text, contract, plan).values() | {"planPath": meta.get("planPath")}
    if meta.pop("runId", None) != run or run_id(values) != run:
        raise ForgeError("its content does not give the run id")
    if run_id(meta) != run:
        raise ForgeError("meta.json differs from the copies")
    return _shaped(run, values)


def _shaped(run: str, values: Mapping[str, Any]) -> Seal:
    """Checks the little that the push gate reads, since a fetched seal may never have met the Scope Gate."""
    contract, plan = values["contract"], values["plan"]
    check_version(contract.get("version"), "the contract")
    check_version(plan.get("version"), "the plan")
    match contract.get("bounds"), contract.get("checks", []), plan.get("units"), values["planPath"]:
        case {"allow": [*allow]} as table, [*checks], [_, *_] as units, str(plan_path):
            deny = table.get("deny", [])
        case _:
            raise ForgeError("it lacks bounds.allow, units or planPath")
    if not isinstance(deny, list) or not set(table) <= {"allow", "deny"}:
        raise ForgeError("bounds must hold the lists allow and deny, and nothing else")
    for pattern in allow + deny:
        if reason := bounds.problem(pattern) if isinstance(pattern, str) else "a pattern is not text":
            raise ForgeError(reason)
    if not all(isinstance(unit, dict) and _is_id(unit.get("id")) for unit in units):
        raise ForgeError("a unit has no valid id")
    if not all(isinstance(check, dict) and set(check) == {"stage", "metric", "op", "value"} for check in checks):
        raise ForgeError("a check needs exactly stage, metric, op and value")
    return Seal(run, values["goal"], contract, plan, plan_path, bounds.Bounds(allow, deny))


def _is_id(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch(ITEM_ID, value) is not None
