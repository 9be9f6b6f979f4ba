"""The files and folders that an imported task names, whether or not they exist yet."""

from typing import NamedTuple

from gitforge import markdown
from gitforge.drafting.importers.spec import Task
from gitforge.languages import file_kinds, mentions
from gitforge.model import bounds
from gitforge.model.paths import Paths


class Named(NamedTuple):
    patterns: list[str]
    unmapped: list[str]


def with_planned(tasks: list[Task], existing: Paths) -> Paths:
    """The existing files and those that the tasks will add: one may give a whole path, and the next only its name."""
    files = dict.fromkeys(existing.files)
    for task in tasks:
        for pattern in named_by(task, existing, existing).patterns:
            if path := bounds.named_path(pattern):
                files[path] = None
    return Paths(files)


def named_by(task: Task, existing: Paths, planned: Paths) -> Named:
    words = _path_like_words(task)
    patterns = []
    unmapped = []
    for word in words:
        meanings = existing.resolve(word) or planned.resolve(word)
        is_file = mentions.looks_like_file(word)
        is_folder = word.endswith("/") and word.count("/") > 1
        if len(meanings) == 1:
            patterns.append(planned.pattern(meanings[0]))
        elif not meanings and "/" in word and (is_folder or is_file):
            pattern = word if "*" in word else bounds.escape(word)
            patterns.append(f"{pattern}**" if is_folder else pattern)
        elif is_file and not any(other.endswith(f"/{word}") for other in words):
            unmapped.append(f"{task.source} names {markdown.span(word)}, which is not one known file")

    usable = []
    for pattern in patterns:
        if bounds.problem(pattern):
            unmapped.append(f"{task.source} names {markdown.span(pattern)}, which is no path from the root")
        else:
            usable.append(pattern)
    # A unit's first path decides its proof, so code comes before the settings and pages beside it.
    return Named(sorted(usable, key=_is_page_or_setting), unmapped)


def _path_like_words(task: Task) -> list[str]:
    text = " ".join([task.title, *task.details])
    return [word for word in mentions.path_like(text) if " " not in word]


def _is_page_or_setting(pattern: str) -> bool:
    return file_kinds.kind(bounds.example(pattern)) in ("doc", "config")
