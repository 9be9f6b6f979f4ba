"""A Task Master tasks.json, plain or with tags."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from gitforge.drafting.importers.spec import MAX_SPEC_BYTES, Block, Importer, Requirement, Spec, Task
from gitforge.errors import ForgeError
from gitforge.files import read_file
from gitforge.model.seal import Source

# 1, 1.0 and "1" are one id; 1.2 is a sub-task.
_Id = Annotated[int | float | str, AfterValidator(lambda value: str(value).strip().removesuffix(".0"))]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: _Id
    title: str = Field(min_length=1)
    description: str | None = None
    details: str | None = None
    strategy: str | None = Field(None, alias="testStrategy")
    status: str | None = None
    dependencies: list[_Id] | None = None
    subtasks: "list[_Entry] | None" = None

    @property
    def source(self) -> str:
        return str(self.id)

    @property
    def needs(self) -> list[str]:
        return [str(needed) for needed in self.dependencies or []]


def load(path: Path) -> Spec | None:
    file = _find(path)
    if file is None:
        return None
    data = Source(file.name, read_file(file, MAX_SPEC_BYTES)).data()
    by_tag = _tasks_by_tag(data)
    if not by_tag:
        return None
    tag = next(each for each in (_active_tag(file), "master", *by_tag) if each in by_tag)
    cancelled: list[str] = []
    entries = _validated(by_tag.pop(tag), file.name)
    unpaged = _as_blocks(file, "metadata", _metadata(data, tag)) + _unmapped_fields(file, entries)
    entries = _less_cancelled(entries, cancelled)

    tasks = []
    unmapped = [f"the tasks of the tag {other}; a scope takes one tag, and this one took {tag}" for other in by_tag]
    for entry in entries:
        task = Task(entry.source, entry.title, _present(entry.details), covers=[entry.source], needs=entry.needs)
        tasks += _after_subtasks(task, entry.subtasks or [])
        if entry.status == "deferred":
            unmapped.append(f"task {entry.source} is deferred, and is imported all the same")
    unmapped += [f"task {source} is cancelled, and is left out" for source in cancelled]
    for task in tasks:
        task.needs = [source for source in task.needs if source not in cancelled]
    return Spec(
        title=f"Tasks: {entries[0].title}" if entries else "",
        requirements=[_requirement(entry) for entry in entries],
        tasks=tasks,
        unmapped=unmapped,
        unpaged=unpaged,
        checklist=file,
    )


def _active_tag(file: Path) -> str:
    state = file.parent.parent / "state.json"
    data = Source(state.name, read_file(state, MAX_SPEC_BYTES)).data() if state.is_file() else {}
    return str(data.get("currentTag", "master"))


def _metadata(data: dict[str, Any], tag: str) -> dict[str, Any]:
    """All that stands beside the lists of tasks, in the file and in this tag."""
    tags = _tasks_by_tag(data)
    fields = {key: value for key, value in data.items() if key not in tags and key != "tasks"}
    if tag:
        fields |= {f"{tag}.{key}": value for key, value in data[tag].items() if key != "tasks"}
    return fields


def _as_blocks(file: Path, heading: str, fields: dict[str, Any]) -> list[Block]:
    blocks: list[Block] = []
    for key, value in fields.items():
        if value not in (None, "", []):
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            blocks.append(Block(file, len(blocks), (heading,), f"{key}: {text}", depth=1))
    return blocks


def _unmapped_fields(file: Path, entries: list[_Entry], prefix: str = "") -> list[Block]:
    """Such as a priority; and all of a cancelled task."""
    blocks = []
    for entry in entries:
        source = prefix + entry.source.removeprefix(prefix)
        is_cancelled = entry.status == "cancelled"
        fields = entry.model_dump(by_alias=True) if is_cancelled else entry.model_extra or {}
        blocks += _as_blocks(file, f"task {source}", fields)
        if not is_cancelled:
            blocks += _unmapped_fields(file, entry.subtasks or [], f"{source}.")
    return blocks


def _less_cancelled(entries: list[_Entry], cancelled: list[str], prefix: str = "") -> list[_Entry]:
    """Adds the sources of the others to `cancelled`."""
    kept = []
    cancelled_siblings = {entry.source for entry in entries if entry.status == "cancelled"}
    for entry in entries:
        source = prefix + entry.source.removeprefix(prefix)
        if entry.status == "cancelled":
            cancelled.append(source)
        else:
            entry.subtasks = _less_cancelled(entry.subtasks or [], cancelled, f"{source}.")
            entry.dependencies = [needed for needed in entry.needs if needed not in cancelled_siblings]
            kept.append(entry)
    return kept


def _find(path: Path) -> Path | None:
    places = (path, path / "tasks.json", path / "tasks/tasks.json", path / ".taskmaster/tasks/tasks.json")
    return next((place for place in places if place.suffix.lower() == ".json" and place.is_file()), None)


def _tasks_by_tag(data: dict[str, Any]) -> dict[str, object]:
    if "tasks" in data:
        return {"": data["tasks"]}
    return {tag: value["tasks"] for tag, value in data.items() if isinstance(value, dict) and value.get("tasks")}


def _validated(tasks: object, file_name: str) -> list[_Entry]:
    try:
        entries = TypeAdapter(list[_Entry]).validate_python(tasks)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise ForgeError(f"{file_name}: tasks.{place}: {first['msg']}", "Mend that task.") from None
    ids = [entry.source for entry in entries]
    if len(set(ids)) < len(ids):
        raise ForgeError(f"{file_name}: two tasks have the id {max(ids, key=ids.count)}", "Give each its own.")
    return entries


def _requirement(entry: _Entry) -> Requirement:
    return Requirement(entry.source, ": ".join(_present(entry.title, entry.description)), _present(entry.strategy))


def _after_subtasks(task: Task, subtasks: list[_Entry]) -> list[Task]:
    """The sub-tasks at every depth, which need what the task needs; and then the task, which needs them too."""
    prefix = f"{task.source}."
    # A sub-task's plain number means its sibling, if it has one of that number.
    sources = {entry.source: prefix + entry.source.removeprefix(prefix) for entry in subtasks}
    parts = []
    for entry in subtasks:
        part = Task(
            sources[entry.source],
            entry.title,
            _present(entry.description, entry.details, entry.strategy),
            covers=list(task.covers),
            needs=task.needs + [sources.get(needed, needed) for needed in entry.needs],
        )
        parts += _after_subtasks(part, entry.subtasks or [])
    task.needs += [part.source for part in parts]
    return [*parts, task]


def _present(*texts: str | None) -> list[str]:
    return [text for text in texts if text]


IMPORTER = Importer("a Task Master tasks.json", load)
