"""Reads what a Python project's manifests ask for."""

import posixpath
import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from gitforge.languages.manifests import Table, strings, table, tables

_REQUIREMENT = re.compile(r"([A-Za-z0-9][\w.-]*)\s*(\[[^\]]*\])?\s*([(<>=!~@][^;]*)?(?:;(.*))?")
_INDEX_OPTION = re.compile(r"(-i|-f|--index-url|--extra-index-url|--find-links)[ =]\s*(\S+)|--no-index")
_ARCHIVE = (".whl", ".tar.gz", ".zip")


class Need(StrEnum):
    REQUIRED = "required"  # the tests mean nothing without it
    WANTED = "wanted"  # installed if it can be
    IF_PRESENT = "if-present"  # the same, but only in place of another version


class Requirement(NamedTuple):
    name: str
    extras: str
    versions: str
    marker: str

    def __str__(self) -> str:
        wanted = self.name + self.extras + self.versions
        return f"{wanted} ; {self.marker}" if self.marker else wanted


Declared = list[tuple[Requirement, Need]]


def normal_name(name: object) -> str:
    return re.sub(r"[-_.]+", "-", str(name)).lower()


def _parsed(lines: list[str], need: Need) -> Declared:
    declared = []
    for line in lines:
        parts = _REQUIREMENT.fullmatch(line.strip())
        if parts and not parts[1].endswith(_ARCHIVE):
            name, extras, versions, marker = parts.groups("")
            declared.append((Requirement(normal_name(name), extras, "".join(versions.split()), marker.strip()), need))
    return declared


def _need_of(group: str) -> Need:
    if re.fullmatch(r"|base|common|main|prod(uction)?|tests?|testing", group):
        return Need.REQUIRED
    return Need.WANTED if re.search(r"test|dev", group) else Need.IF_PRESENT


def in_requirements_file(path: str, text: str) -> Declared:
    group = re.sub(r"requirements|\.txt$", "", posixpath.basename(path)).strip("-_.")
    lines = text.replace("\\\n", " ").splitlines()
    return _parsed([re.sub(r"(^|\s)(#|--hash).*", "", line) for line in lines], _need_of(group))


def index_options_in_file(path: str, text: str) -> list[str]:
    options = []
    for option in filter(None, map(_INDEX_OPTION.match, text.splitlines())):
        flag, place = option.groups()
        if flag is None:
            options.append(option[0])
        else:
            name = {"-i": "--index-url", "-f": "--find-links"}.get(flag, flag)
            options.append(f"{name}={place if '://' in place else posixpath.join(posixpath.dirname(path), place)}")
    return options


def index_options_in_project(project: Table) -> list[str]:
    """A private package must not be looked for in the public index."""
    for_uv = [index for index in tables(table(project, "tool", "uv").get("index")) if not index.get("explicit")]
    sources = tables(table(project, "tool", "poetry").get("source"))
    for_poetry = [source for source in sources if source.get("priority", "primary") in ("primary", "default")]
    return [f"--index-url={index['url']}" for index in for_uv + for_poetry if "url" in index][:1]


def in_project(project: Table) -> Declared:
    declared = _parsed(strings(table(project, "project").get("dependencies")), Need.REQUIRED)
    declared += _parsed(strings(table(project, "tool", "uv").get("dev-dependencies")), Need.WANTED)
    for groups in (table(project, "project", "optional-dependencies"), table(project, "dependency-groups")):
        for group, lines in groups.items():
            declared += _parsed(strings(lines), _need_of(group))
    poetry = table(project, "tool", "poetry")
    groups = {"main": table(poetry, "dependencies"), "dev": table(poetry, "dev-dependencies")}
    for group in table(poetry, "group"):
        groups[group] = groups.get(group, {}) | table(poetry, "group", group, "dependencies")
    for group, dependencies in groups.items():
        declared += _for_poetry(dependencies, _need_of(group))
    return declared


def _for_poetry(dependencies: Table, need: Need) -> Iterator[tuple[Requirement, Need]]:
    for name, value in dependencies.items():
        details = table(value) or {"version": value}
        if name == "python" or not isinstance(details.get("version"), str) or "source" in details:
            continue
        extras = ",".join(strings(details.get("extras")))
        line = f"{name}[{extras}]" if extras else name
        line += f"{_standard_versions(details['version'])};{details.get('markers', '')}"
        is_conditional = details.get("optional") or "python" in details or "platform" in details
        yield from _parsed([line], Need.IF_PRESENT if is_conditional else need)


def _standard_versions(constraint: str) -> str:
    """Poetry's `^1.2` and `~1.2`, in the form that pip takes. It has no way to say `or`."""
    if "|" in constraint:
        return ""
    clauses = []
    for operator, version in re.findall(r"([\^~<>=!]*)\s*(\d[\w.*+]*)", constraint):
        numbers = re.findall(r"\d+", version)[:3]
        if operator == "^":
            fixed = next((index for index, number in enumerate(numbers) if int(number)), len(numbers) - 1) + 1
            clauses += [f">={version}", f"=={'.'.join(numbers[:fixed])}.*"]
        elif operator == "~":
            clauses += [f">={version}", f"=={'.'.join(numbers[:2])}.*"]
        else:
            clauses.append(f"{operator if operator not in ('', '=') else '=='}{version}")
    return ",".join(clauses)


def in_lock(lock: Table) -> list[Requirement]:
    """The pins of uv.lock or poetry.lock that come from an index. A name may have one for each platform."""
    pins = []
    for package in tables(lock.get("package")):
        source = table(package, "source")
        if "version" in package and (not source or "registry" in source):
            markers = strings(package.get("resolution-markers")) or strings([package.get("markers")])
            marker = " or ".join(f"({marker})" for marker in markers)
            pins.append(Requirement(normal_name(package.get("name")), "", f"=={package['version']}", marker))
    return pins
