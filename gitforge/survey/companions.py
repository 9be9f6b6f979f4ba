"""The tests, docs and changelog that change along with some code, and who owns it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from gitforge.languages import file_kinds
from gitforge.model import bounds
from gitforge.model.paths import folder_of, name_of
from gitforge.survey.corpus import Corpus, anchored

_MANIFESTS = {"pyproject.toml", "setup.py", "package.json", "go.mod", "Cargo.toml", "pom.xml", "build.gradle"}
_CREDITS = [name + end for name in ("AUTHORS", "CONTRIBUTORS") for end in ("", ".md", ".rst", ".txt")]
_TEST_SUFFIX = re.compile(r"(?:_test|_spec|\.test|\.spec|\.test-d)\.\w+$")


def _package(corpus: Corpus, path: str) -> str:
    """The nearest folder above `path` with a manifest, with its final slash; "" for the root."""
    while path := folder_of(path):
        if any(f"{path}/{name}" in corpus.entries for name in _MANIFESTS):
            return f"{path}/"
    return ""


def _home(path: str, kind: str) -> tuple[str, str] | None:
    """The folder under which a companion lies, and its pattern from there."""
    if kind == "test":
        if folder := file_kinds.TEST_FOLDER.search(path):
            return _divided(path, folder, "/**")
        name = name_of(path)
        suffix = _TEST_SUFFIX.search(name)
        shape = f"*{suffix[0]}" if suffix else "test_*.py" if name.startswith("test_") else bounds.escape(name)
        return path[: -len(name)], shape
    if found := file_kinds.CHANGELOG.search(path) or file_kinds.DOC_FOLDER.search(path):
        if (folder := file_kinds.DOC_FOLDER.search(path)) and folder.start() <= found.start():
            found = folder
        return _divided(path, found, "/**" * found[0].endswith("/"))
    return None


def _divided(path: str, match: re.Match[str], tail: str) -> tuple[str, str]:
    return path[: match.start() + match[0].startswith("/")], bounds.escape(match[0].strip("/")) + tail


def companions(corpus: Corpus, paths: Sequence[str], typed_in: str) -> dict[str, str]:
    """The docs of the files' own packages and of the repository, and the tests of all packages.

    A change is often tested through a package that uses it. A prompt typed inside a package keeps to that one.
    """
    packages = {"", *(_package(corpus, path) for path in paths)}
    languages, confined = set(map(file_kinds.language, paths)), bool(_package(corpus, f"{typed_in}/_"))
    homes: dict[tuple[str, str, str], set[str]] = {}
    package_of = cache(lambda folder: _package(corpus, f"{folder}_"))
    for path, kind in corpus.kinds.items():
        if kind in ("test", "doc") and (home := _home(path, kind)):
            folder, shape = home
            package = package_of(folder) if kind == "doc" or confined else ""
            near = kind == "test" or folder == package
            if (
                package in packages
                and near
                and (shape.endswith("/**") or file_kinds.language(path) in {None, *languages})
            ):
                homes.setdefault((kind, package, shape), set()).add(folder)
    found: dict[str, str] = {}
    for (sort, package, shape), folders in sorted(homes.items(), key=lambda pair: (pair[0][0] != "test", pair[0])):
        role = "tests" if sort == "test" else "changelog" if file_kinds.CHANGELOG.search(shape) else "docs"
        found |= dict.fromkeys(_patterns(package, shape, folders), role)
    if "tests" not in found.values():
        found |= dict.fromkeys(_first_tests(corpus, paths), "tests")
    readmes = (f"{package}README.{end}" for package in sorted(packages) for end in ("md", "rst"))
    found |= {bounds.escape(path): "docs" for path in readmes if path in corpus.entries}
    found |= {name: "credits" for name in _CREDITS if name in corpus.entries}
    # A folder of tests or docs that holds a lead would admit all its neighbours, which are source.
    return {p: role for p, role in found.items() if not any(bounds.matches(p, path) for path in paths)}


def _patterns(package: str, shape: str, folders: set[str]) -> list[str]:
    if len(folders) <= 2 and not shape.startswith(("*", "test_")):
        return [bounds.escape(folder) + shape for folder in sorted(folders)]
    return [f"{bounds.escape(package)}**/{shape}"]


def _first_tests(corpus: Corpus, paths: Sequence[str]) -> Iterator[str]:
    """Where a package with no tests yet would put one."""
    for (package, language), _ in Counter((_package(corpus, p), file_kinds.language(p)) for p in paths).most_common(1):
        shape = {"go": "**/*_test.go", "java": "src/test/**", "javascript": "test/**"}.get(language or "", "tests/**")
        yield bounds.escape(package) + shape


def owners(corpus: Corpus, path: str) -> list[str]:
    """By CODEOWNERS, where the last matching line wins."""
    places = (f"{folder}CODEOWNERS" for folder in (".github/", "", "docs/", ".gitlab/"))
    text = next(filter(None, map(corpus.blob, places)), b"").decode("utf-8-sig", "replace")
    rows = [row for line in text.splitlines() if (row := line.partition("#")[0].split()) and row[0][0] not in "[^"]
    return next((row[1:] for row in reversed(rows) if bounds.matches(anchored(row[0]), path)), [])
