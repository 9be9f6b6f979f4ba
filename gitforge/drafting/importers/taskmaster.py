"""A Task Master tasks.json, plain or with tags."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, TypeAdapter, ValidationError

from gitforge.drafting.importers.spec import MAX_SPEC_BYTES, Requirement, Spec, Task
from gitforge.errors import ForgeError
from gitforge.files import read_file
from gitforge.model.seal import Source

LOOKS_FOR = "a Task Master tasks.json"


# 1, 1.0 and "1" are one id; 1.2 is a sub-task.
_Id = Annotated[int | float | str, AfterValidator(lambda value: str(value).strip().removesuffix(".0"))]


class _Entry(BaseModel):
    id: _Id
    title: str = Field(min_length=1)
    description: str | None = None
    details: str | None = None
    strategy: str | None = Field(None, alias="testStrategy")
    status: str | None = None
    dependencies: list[_Id] | None = None
    subtasks: "list[_Entry] | None" = None


def _tasks(
    entry: _Entry, top: str, inherited: list[str], parent: _Entry | None = None, prefix: str = ""
) -> Iterator[Task]:
    """Sub-tasks first. A sub-task's plain number means its sibling, if it has one of that number."""
    source = prefix + str(entry.id).removeprefix(prefix)
    siblings = {str(other.id) for other in (parent.subtasks or [] if parent else [])}
    needs = inherited + [
        prefix + n.removeprefix(prefix) if n in siblings else n for n in map(str, entry.dependencies or [])
    ]
    parts = [task for sub in entry.subtasks or [] for task in _tasks(sub, top, needs, entry, f"{source}.")]
    yield from parts
    details = [text for text in (entry.description if parent else None, entry.details) if text]
    yield Task(source, entry.title, details, [top], needs + [part.source for part in parts])


def load(path: Path) -> Spec | None:
    places = (path, path / "tasks.json", path / "tasks/tasks.json", path / ".taskmaster/tasks/tasks.json")
    if (file := next((p for p in places if p.suffix.lower() == ".json" and p.is_file()), None)) is None:
        return None
    data = Source(file.name, read_file(file, MAX_SPEC_BYTES)).data()
    tags = {"": data} if "tasks" in data else {k: v for k, v in data.items() if isinstance(v, dict) and v.get("tasks")}
    if not tags:
        return None
    tag = "master" if "master" in tags else next(iter(tags))
    try:
        entries = TypeAdapter(list[_Entry]).validate_python(tags[tag]["tasks"])
    except ValidationError as error:
        first = error.errors()[0]
        raise ForgeError(
            f"{file.name}: tasks.{'.'.join(map(str, first['loc']))}: {first['msg']}", "Mend that task."
        ) from None
    ids = [str(entry.id) for entry in entries]
    if len(set(ids)) < len(ids):
        raise ForgeError(f"{file.name}: two tasks have the id {max(ids, key=ids.count)}", "Give each its own.")
    return Spec(
        f"Tasks: {entries[0].title}" if entries else "",
        [
            Requirement(
                str(e.id), ": ".join(filter(None, [e.title, e.description])), [e.strategy] if e.strategy else []
            )
            for e in entries
        ],
        [task for entry in entries for task in _tasks(entry, str(entry.id), [])],
        unmapped=[
            *(
                f"the tasks of the tag {name}; a scope takes one tag, and this one took {tag}"
                for name in tags
                if name != tag
            ),
            *(
                f"task {e.id} is {e.status}, and is imported all the same"
                for e in entries
                if e.status in ("cancelled", "deferred")
            ),
        ],
    )
