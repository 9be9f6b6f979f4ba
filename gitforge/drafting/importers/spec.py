"""What every importer returns, and its shape on the scope's branch."""

import graphlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from gitforge import markdown
from gitforge.languages import file_kinds, mentions
from gitforge.markdown import Document, Section, item, span_list
from gitforge.model import bounds
from gitforge.model.paths import Paths
from gitforge.text import MIB, one_line

MAX_SPEC_BYTES = 8 * MIB


@dataclass
class Requirement:
    source: str  # its id in the spec
    text: str
    accept: list[str] = field(default_factory=list)


@dataclass
class Task:
    source: str
    title: str
    details: list[str] = field(default_factory=list)
    covers: list[str] = field(default_factory=list)  # the spec's own ids
    needs: list[str] = field(default_factory=list)


@dataclass
class Spec:
    title: str
    requirements: list[Requirement]
    tasks: list[Task]
    summary: list[str] = field(default_factory=list)
    non_goals: list[str] = field(default_factory=list)
    unmapped: list[str] = field(default_factory=list)


def _paths(task: Task, existing: Paths, paths: Paths, unmapped: list[str]) -> list[str]:
    """The files and folders that a task names, whether or not they exist yet."""
    text = " ".join([task.title, *task.details])
    words = [word for word in mentions.path_like(re.sub(r"[^\x00-\x7f]+(?![\w./-])", " ", text)) if " " not in word]
    found = []
    for word in words:
        known = existing.resolve(word) or paths.resolve(word)
        is_folder = word.endswith("/") and word.count("/") > 1
        if len(known) == 1:
            found.append(bounds.escape(known[0]) + "/**" * (known[0] in paths.folders))
        elif "/" in word and (is_folder or mentions.looks_like_file(word)) and not known:
            found.append((word if "*" in word else bounds.escape(word)) + "**" * is_folder)
        elif mentions.looks_like_file(word) and not any(other.endswith(f"/{word}") for other in words):
            unmapped.append(f"{task.source} names {markdown.span(word)}, which is not one known file")
    unmapped += [
        f"{task.source} names {markdown.span(p)}, which is no path from the root" for p in found if bounds.problem(p)
    ]
    # A unit's first path decides its proof, so code comes before the settings and pages beside it.
    usable = (pattern for pattern in found if not bounds.problem(pattern))
    return sorted(usable, key=lambda pattern: file_kinds.kind(bounds.example(pattern)) in ("doc", "config"))


def _links(task: Task, names: list[str], known: dict[str, str], what: str, unmapped: list[str]) -> list[str]:
    unmapped += [
        f"{task.source} refers to the {what} {name}, which the spec lacks" for name in names if name not in known
    ]
    return list(dict.fromkeys(known[name] for name in names if name in known))


def _break_cycles(needs: dict[str, list[str]], sources: dict[str, str]) -> Iterator[str]:
    while True:
        try:
            graphlib.TopologicalSorter(needs).prepare()
            return
        except graphlib.CycleError as error:
            first, then = error.args[1][:2]
            needs[then].remove(first)
            yield f"{sources[then]} needs {sources[first]}, which closes a cycle"


def document(spec: Spec, existing: Paths) -> Document:
    unmapped = list(spec.unmapped)
    # One task may give a new file's whole path, and the next only its name.
    planned = (bounds.named_path(pattern) for task in spec.tasks for pattern in _paths(task, existing, existing, []))
    paths = Paths(dict.fromkeys([*existing.files, *filter(None, planned)]))
    requirement_ids = {r.source: f"R{number}" for number, r in enumerate(spec.requirements, 1)}
    units = {f"U{number}": task for number, task in enumerate(spec.tasks, 1)}
    unit_ids = {task.source: name for name, task in reversed(units.items())}
    needs = {name: _links(task, task.needs, unit_ids, "task", unmapped) for name, task in units.items()}
    unmapped += _break_cycles(needs, {name: task.source for name, task in units.items()})
    covers = {name: _links(task, task.covers, requirement_ids, "requirement", unmapped) for name, task in units.items()}
    tasks = [
        item(
            name,
            one_line(task.title + (f": {'; '.join(task.details)}" if task.details else "")),
            from_=task.source,
            covers=", ".join(covers[name]),
            needs=", ".join(needs[name]),
            paths=span_list(_paths(task, existing, paths, unmapped)),
        )
        for name, task in units.items()
    ]
    claimed = {name for names in covers.values() for name in names}
    if tasks and (rest := [name for name in requirement_ids.values() if name not in claimed]):
        unmapped.append(f"no task says that it covers {', '.join(rest)}; a last unit does")
    requirements = (
        item(requirement_ids[r.source], one_line(r.text), from_=r.source, accept=one_line("; ".join(r.accept)))
        for r in spec.requirements
    )
    return markdown.document(
        spec.title,
        Section("Requirements", tuple(requirements)),
        Section("Tasks", tuple(tasks)),
        Section(
            "Not mapped", tuple(item(f"M{n}", one_line(text)) for n, text in enumerate(dict.fromkeys(unmapped), 1))
        ),
    )
