"""Facts about a commit. Only committed blobs are read, never the work tree."""

import re
from collections.abc import Sequence

from gitforge.git import Git
from gitforge.languages import file_kinds
from gitforge.model.facts import Place, Ranking, Request, Runner
from gitforge.model.paths import Paths, folder_of
from gitforge.survey import companions, rank, runners, symbols, words
from gitforge.survey.corpus import Corpus
from gitforge.text import Progress, quiet

MOST_CALLERS, MOST_USERS = 3, 60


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
        corpus = self._corpus
        files = corpus.having(corpus.postings(words.exact(name)).defining, "source")[:20]
        return [place for path in files for place in corpus.definitions(path) if place.name == name]

    def definition_at(self, path: str, line: int) -> Place | None:
        found = self._corpus.definition_at(path, line)
        return found and found._replace(text=symbols.signature(self._corpus.blob(path), found.line))

    def _having(self, name: str) -> list[str]:
        terms = words.split(name.encode())
        return self._corpus.having(self._corpus.postings(terms[0]).rows, "source") if terms else []

    def uses(self, name: str) -> list[Place]:
        files, word = self._having(name), re.compile(rf"\b{re.escape(name)}\b")
        found = ((path, word.search(self.text(path))) for path in (files if len(files) <= MOST_USERS else ()))
        return [Place(path, match.string.count("\n", 0, match.start()) + 1) for path, match in found if match]

    def callers(self, definition: Place) -> list[Place]:
        """Calls in source files; none for a name too common to mean this definition."""
        corpus = self._corpus
        if len({place.path for place in self.definitions(definition.name)}) > 1:
            return []
        call = re.compile(rf"(?m)^(?![ \t]*(?:#|//|\*|>>>))[^`\n]*?\b{re.escape(definition.name)}(?:\(|::| \{{)")
        files = [
            p for p in self._having(definition.name) if file_kinds.language(p) == file_kinds.language(definition.path)
        ]
        found: dict[str, Place] = {}
        for path in sorted(files, key=lambda path: folder_of(path) != folder_of(definition.path))[:30]:
            text = self.text(path)
            for match in call.finditer(text) if definition.name in text else ():
                line = text.count("\n", 0, match.start()) + 1
                around = corpus.definition_at(path, line)
                if around and definition.name not in (around.name, around.owner):
                    found.setdefault(around.full_name, Place(path, line, around.full_name))
                if len(found) == MOST_CALLERS:
                    return list(found.values())
        return list(found.values())

    def runner(self, path: str) -> Runner | None:
        key = (folder_of(path), file_kinds.language(path))
        if key not in self._runners:
            self._runners[key] = runners.runner(self._corpus, path)
        return self._runners[key]

    def owners(self, path: str) -> list[str]:
        return companions.owners(self._corpus, path)

    def companions(self, paths: Sequence[str], typed_in: str) -> dict[str, str]:
        return companions.companions(self._corpus, paths, typed_in)
