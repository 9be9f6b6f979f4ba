"""Facts about a commit. Only committed blobs are read, never the work tree."""

import re
from collections.abc import Iterator, Sequence

from gitforge.git import Git
from gitforge.languages import file_kinds, runners, symbols
from gitforge.model.facts import Place, Ranking, Request
from gitforge.model.paths import Paths, folder_of
from gitforge.model.proof_commands import Runner
from gitforge.survey import companions, rank, words
from gitforge.survey.corpus import Corpus
from gitforge.text import Progress, quiet

MOST_CALLERS = 3
MOST_USERS = 60
MOST_DEFINING_FILES = 20
MOST_CALLING_FILES = 30

_CODE_BEFORE_NAME = r"(?m)^(?![ \t]*(?:#|//|\*|>>>))[^`\n]*?"  # not a comment, an example or a code span
_CALL_AFTER_NAME = r"(?:\(|::| \{)"


class Survey:
    """The `Facts` of one commit; an empty `commit` is a repository with none yet."""

    def __init__(self, git: Git, commit: str, progress: Progress = quiet) -> None:
        if commit:
            git.tree_of(commit)
        self._corpus = Corpus(git, commit, progress)
        self._rankings: dict[Request, Ranking] = {}
        self._runners: dict[tuple[str, str | None], Runner | None] = {}

    @property
    def paths(self) -> Paths:
        return self._corpus.paths

    def text(self, path: str) -> str:
        return self._corpus.blob(path).decode(errors="replace") if path in self._corpus.kinds else ""

    def rank(self, request: Request) -> Ranking:
        if request not in self._rankings:
            self._rankings[request] = rank.rank(self._corpus, request)
        return self._rankings[request]

    def definitions(self, name: str) -> list[Place]:
        rows = self._corpus.postings(words.exact(name)).defining
        places = []
        for path in self._corpus.having(rows, "source")[:MOST_DEFINING_FILES]:
            places += [place for place in self._corpus.definitions(path) if place.name == name]
        return places

    def definition_at(self, path: str, line: int) -> Place | None:
        place = self._corpus.definition_at(path, line)
        if place is None:
            return None
        return place._replace(text=symbols.signature(self._corpus.blob(path), place.line))

    def _sources_that_may_have(self, name: str) -> list[str]:
        terms = words.split(name.encode())
        if not terms:
            return []
        return self._corpus.having(self._corpus.postings(terms[0]).rows, "source")

    def uses(self, name: str) -> list[Place]:
        paths = self._sources_that_may_have(name)
        if len(paths) > MOST_USERS:
            return []
        word = re.compile(rf"\b{re.escape(name)}\b")
        places = []
        for path in paths:
            if match := word.search(self.text(path)):
                places.append(Place(path, _line_of(match)))
        return places

    def callers(self, definition: Place) -> list[Place]:
        """Calls in source files; none for a name too common to mean this definition."""
        defining_files = {place.path for place in self.definitions(definition.name)}
        if len(defining_files) > 1:
            return []
        by_caller: dict[str, Place] = {}
        for call in self._calls(definition):
            caller = self._corpus.definition_at(call.path, call.line)
            if caller and definition.name not in (caller.name, caller.owner):
                by_caller.setdefault(caller.full_name, call._replace(name=caller.full_name))
            if len(by_caller) == MOST_CALLERS:
                break
        return list(by_caller.values())

    def _calls(self, definition: Place) -> Iterator[Place]:
        """In its own language, and in its own folder first."""
        language = file_kinds.language(definition.path)
        paths = [path for path in self._sources_that_may_have(definition.name) if file_kinds.language(path) == language]
        paths.sort(key=lambda path: folder_of(path) != folder_of(definition.path))
        call = re.compile(rf"{_CODE_BEFORE_NAME}\b{re.escape(definition.name)}{_CALL_AFTER_NAME}")
        for path in paths[:MOST_CALLING_FILES]:
            text = self.text(path)
            if definition.name in text:  # far quicker than the pattern
                yield from (Place(path, _line_of(match)) for match in call.finditer(text))

    def runner(self, path: str) -> Runner | None:
        key = (folder_of(path), file_kinds.language(path))
        if key not in self._runners:
            self._runners[key] = runners.runner(self._corpus, path)
        return self._runners[key]

    def owners(self, path: str) -> list[str]:
        return companions.owners(self._corpus, path)

    def companions(self, paths: Sequence[str], typed_in: str) -> dict[str, str]:
        return companions.companions(self._corpus, paths, typed_in)


def _line_of(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1
