"""Learns from manifests and CI files how a package's tests are run."""

import re
from collections.abc import Iterable, Iterator

from gitforge.languages import file_kinds
from gitforge.languages.known import language_of
from gitforge.languages.language import Manifest, Surroundings, Tree, runner_in
from gitforge.model.paths import folder_of
from gitforge.model.proof_commands import Runner


class _Surroundings:
    """The `Surroundings` that a language is given."""

    def __init__(self, tree: Tree, path: str) -> None:
        self._tree = tree
        self._path = path

    def manifests(self, *names: str) -> list[Manifest]:
        paths = [prefix + name for prefix in _prefixes(folder_of(self._path)) for name in names]
        return [Manifest(path, self.text(path)) for path in paths if self.has(path)]

    def tests(self) -> list[str]:
        language = language_of(self._path)
        tests = [path for path, kind in self._tree.kinds.items() if kind == "test"]
        return [path for path in tests if language_of(path) is language and file_kinds.is_runnable_test(path)]

    def starting_with(self, *prefixes: str) -> list[str]:
        return [path for path in self._tree.kinds if path.startswith(prefixes)]

    def has(self, path: str) -> bool:
        return path in self._tree.entries

    def text(self, path: str) -> str:
        return self._tree.blob(path).decode("utf-8-sig", "replace")


def runner(tree: Tree, path: str) -> Runner | None:
    """By the file's own language; for a template, a style sheet or a folder, by the code around it."""
    if not language_of(path).runner:
        path = _code_near(tree, path) or path
    around = _Surroundings(tree, path)
    learn = language_of(path).runner
    learnt = learn(around) if learn else None
    return learnt or _by_makefile(around)


def checks(tree: Tree, paths: Iterable[str]) -> list[str]:
    """The lint and type commands of the packages that hold these files."""
    commands: list[str] = []
    samples = {(language_of(path).name, folder_of(path)): path for path in paths}
    for path in samples.values():
        if learn := language_of(path).checks:
            commands += learn(_Surroundings(tree, path))
    return list(dict.fromkeys(commands))


def _prefixes(folder: str) -> Iterator[str]:
    """`a/b/`, then `a/`, then the root's empty one."""
    while folder:
        yield f"{folder}/"
        folder = folder_of(folder)
    yield ""


def _code_near(tree: Tree, path: str) -> str | None:
    """A typical source file of the nearest folder that has some whose tests we can run."""
    code = [source for source, kind in tree.kinds.items() if kind == "source" and language_of(source).runner]
    for prefix in _prefixes(path):
        if near := [source for source in code if source.startswith(prefix)]:
            return near[len(near) // 2]
    return None


def _by_makefile(around: Surroundings) -> Runner | None:
    for makefile in around.manifests("Makefile"):
        if target := re.search(r"(?m)^(test|check):", makefile.text):
            return runner_in(folder_of(makefile.path), f"make {target[1]}", source=makefile.path)
    return None
