"""The tests, docs and changelog that change along with some code, and who owns it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from gitforge.languages import file_kinds
from gitforge.languages.file_kinds import Kind
from gitforge.languages.known import LANGUAGES, extension_of, language_of
from gitforge.model import bounds
from gitforge.model.paths import folder_of, name_of
from gitforge.survey.corpus import Corpus, anchored

_MANIFESTS = [name for language in LANGUAGES for name in language.files.manifests]
_CREDITS = [name + end for name in ("AUTHORS", "CONTRIBUTORS") for end in ("", ".md", ".rst", ".txt")]
_CODEOWNERS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_TEST_SUFFIX = re.compile(r"(?:_test|_spec|\.test|\.spec|\.test-d)\.\w+$")


class _Home(NamedTuple):
    """Where a companion lies."""

    folder: str  # with its final slash
    shape: str  # its pattern, from there

    @property
    def is_whole_folder(self) -> bool:
        return self.shape.endswith("/**")


class _Family(NamedTuple):
    """Companions that one pattern can stand for."""

    kind: Kind
    package: str
    shape: str

    @property
    def role(self) -> str:
        if self.kind == "test":
            return "tests"
        return "changelog" if file_kinds.CHANGELOG.search(self.shape) else "docs"


def companions(corpus: Corpus, paths: Sequence[str], typed_in: str) -> dict[str, str]:
    """The docs of the files' own packages and of the repository, and the tests of all packages.

    A change is often tested through a package that uses it. A prompt typed inside a package keeps to that one.
    """
    packages = {"", *(_package(corpus, folder_of(path)) for path in paths)}
    languages = set(map(file_kinds.language, paths))
    families = _families(corpus, languages, is_confined=bool(_package(corpus, typed_in)))
    roles: dict[str, str] = {}
    for family in sorted(families, key=lambda family: (family.kind != "test", family)):
        if family.package in packages:
            roles |= dict.fromkeys(_patterns(family, families[family]), family.role)
    if paths and "tests" not in roles.values():
        roles[_first_tests(corpus, paths)] = "tests"
    readmes = [package + name for package in sorted(packages) for name in ("README.md", "README.rst")]
    roles |= {bounds.escape(path): "docs" for path in readmes if path in corpus.entries}
    roles |= {name: "credits" for name in _CREDITS if name in corpus.entries}
    # A folder of tests or docs that holds a lead would admit all its neighbours, which are source.
    return {pattern: role for pattern, role in roles.items() if not _admits_any(pattern, paths)}


def _admits_any(pattern: str, paths: Sequence[str]) -> bool:
    return any(bounds.matches(pattern, path) for path in paths)


def _package(corpus: Corpus, folder: str) -> str:
    """The nearest folder at or above this one with a manifest, with its final slash; "" for the root."""
    while folder:
        if any(f"{folder}/{name}" in corpus.entries for name in _MANIFESTS):
            return f"{folder}/"
        folder = folder_of(folder)
    return ""


def _families(corpus: Corpus, languages: set[str | None], is_confined: bool) -> dict[_Family, set[str]]:
    """With the folders in which each is found. Tests belong to the root, unless the search is confined."""
    package_of = cache(lambda folder: _package(corpus, folder.removesuffix("/")))
    families: dict[_Family, set[str]] = {}
    for path, kind in corpus.kinds.items():
        home = _home(path, kind)
        if home is None:
            continue
        language = file_kinds.language(path)
        if language and language not in languages and not home.is_whole_folder:
            continue
        package = package_of(home.folder) if kind == "doc" or is_confined else ""
        if kind == "test" or home.folder == package:
            families.setdefault(_Family(kind, package, home.shape), set()).add(home.folder)
    return families


def _home(path: str, kind: Kind) -> _Home | None:
    if kind == "test":
        return _home_of_test(path)
    if kind == "doc":
        return _home_of_doc(path)
    return None


def _home_of_test(path: str) -> _Home:
    if test_folder := file_kinds.TEST_FOLDER.search(path):
        return _home_at(path, test_folder)
    name = name_of(path)
    folder = path.removesuffix(name)
    if suffix := _TEST_SUFFIX.search(name):
        return _Home(folder, f"*{suffix[0]}")
    if name.startswith("test_"):
        return _Home(folder, f"test_*.{extension_of(name)}")
    return _Home(folder, bounds.escape(name))


def _home_of_doc(path: str) -> _Home | None:
    """The outermost of a folder of docs and a changelog."""
    matches = [file_kinds.DOC_FOLDER.search(path), file_kinds.CHANGELOG.search(path)]
    outermost = min(filter(None, matches), key=re.Match.start, default=None)
    return _home_at(path, outermost) if outermost else None


def _home_at(path: str, part: re.Match[str]) -> _Home:
    """`part` is a folder or a file in the path, with the slashes around it."""
    folder = path[: part.start()]
    if part[0].startswith("/"):
        folder += "/"
    shape = bounds.escape(part[0].strip("/"))
    if part[0].endswith("/"):
        shape += "/**"
    return _Home(folder, shape)


def _patterns(family: _Family, folders: set[str]) -> list[str]:
    if len(folders) <= 2 and not family.shape.startswith(("*", "test_")):
        return [bounds.escape(folder) + family.shape for folder in sorted(folders)]
    return [f"{bounds.escape(family.package)}**/{family.shape}"]


def _first_tests(corpus: Corpus, paths: Sequence[str]) -> str:
    """Where the package and the language of most of these files would put a first test."""
    places = Counter((_package(corpus, folder_of(path)), language_of(path)) for path in paths)
    package, language = max(places, key=places.__getitem__)
    return bounds.escape(package) + language.tests.first


def owners(corpus: Corpus, path: str) -> list[str]:
    """By CODEOWNERS, where the last matching line wins."""
    codeowners = next(filter(None, map(corpus.blob, _CODEOWNERS)), b"")
    for line in reversed(codeowners.decode("utf-8-sig", "replace").splitlines()):
        words = line.partition("#")[0].split()
        if not words or words[0].startswith(("[", "^")):  # GitLab's section headings
            continue
        if bounds.matches(anchored(words[0]), path):
            return words[1:]
    return []
