"""What a file is for, told from its path alone."""

import re
from functools import lru_cache
from typing import Literal

from gitforge.model.paths import name_of

Kind = Literal["source", "test", "doc", "config", "other", "skip"]

_LANGUAGES = {
    "python": "py pyi pyx",
    "javascript": "js jsx mjs cjs ts tsx mts cts vue svelte astro",
    "go": "go",
    "rust": "rs",
    "java": "java kt kts scala groovy",
    "ruby": "rb",
    "c": "c h cc cpp cxx hpp hh m mm cs swift dart zig",
    "shell": "sh bash zsh fish ps1",
    "other": "php pl pm lua ex exs erl hs ml clj r jl sql proto tf css scss less",
}
LANGUAGE_OF = {extension: language for language, known in _LANGUAGES.items() for extension in known.split()}

_SKIP_FOLDER = re.compile(r"(^|/)(node_modules|_?vendor(ed)?|third[_-]?party|dist|\.yarn|site-packages)/")
_SKIP_NAME = re.compile(
    r"\.(min\.(js|css)|map|lock|pb\.go|pem|key|p12|png|jpe?g|gif|ico|svg|webp|pdf|zip|gz|xz|bz2|jar|woff2?|ttf"
    r"|eot|otf|mp[34]|wasm|so|dll|exe|bin|mo|po|fits|np[yz]|nc|pkl)$|_pb2\.py$|[._]generated\."
    r"|^(package-lock\.json|pnpm-lock\.yaml|go\.sum|\.env(\..*)?)$"
)
TEST_FOLDER = re.compile(
    r"(?:^|/)(?:tests?|spec|e2e|testdata|dts-test|test[-_]?suite|__(?:tests?|snapshots|mocks|fixtures)\w*__)/"
    r"|^(?:testing|playground|(?:integration|unit|e2e)[-_]tests?)/",
    re.IGNORECASE,
)
_TEST_NAME = re.compile(
    r"^(test_.+|tests?|.+_tests?|unittest_.+)\.py$|_(test|spec)\.(go|rb|exs|rs|c|cc|cpp|dart)$"
    r"|[._-](test|spec|test-d|tst|e2e|cy)\.[cm]?[jt]sx?$|^test(-.+)?\.[cm]?[jt]s$|^tests\.rs$"
    r"|[a-z0-9](Tests?|IT)\.(java|kt|scala|cs|php|swift)$|^test[_-].+\.(sh|rb|c)$|\.bats$"
)
_SUPPORT = re.compile(r"(^|/)_*(fixtures?|helpers?|utils?|support|mocks|testdata|data|setup|snapshots)\w*[/.]")
DOC_FOLDER = re.compile(r"(?:^|/)(?:docs?|documentation|man)/", re.IGNORECASE)
CHANGELOG = re.compile(
    r"(?:^|/)(?:change(?:s|log|log\.d|set)|\.changeset|history|news(?:fragments)?|release[-_]?notes)"
    r"(?:\.(?:md|rst|txt|adoc)$|/)|(?:^|/)(?-i:CHANGES|CHANGELOG|NEWS|HISTORY)$",
    re.IGNORECASE,
)
_DOC_NAME = re.compile(r"\.(md|mdx|rst|adoc|txt|[1-8])$|^(readme|licen[cs]e|authors|changes|changelog|news)$")
_CONFIG_NAME = re.compile(
    r"\.(toml|ya?ml|jsonc?|ini|cfg|conf|xml|gradle|properties|mod|cmake|mk)$|^\."
    r"|^(makefile|dockerfile|justfile|gemfile|codeowners|cmakelists\.txt|(requirements|constraints).*\.txt)$"
)


def language(path: str) -> str | None:
    return LANGUAGE_OF.get(path.rpartition(".")[2].lower())


@lru_cache(maxsize=1 << 16)
def _folder_kind(folder: str) -> Kind | None:
    if _SKIP_FOLDER.search(folder):
        return "skip"
    if TEST_FOLDER.search(folder):
        return "test"
    return "doc" if DOC_FOLDER.search(folder) or CHANGELOG.search(folder) else None


def kind(path: str) -> Kind:
    """`test` covers fixtures and helpers too; `skip` is binary, generated, vendored or secret."""
    name = name_of(path)
    lowered, placed = name.lower(), _folder_kind(path[: -len(name)] if name else path)
    if placed == "test":
        return "test"
    if placed == "skip" or _SKIP_NAME.search(lowered):
        return "skip"
    if _TEST_NAME.search(name) or name == "conftest.py" or name.endswith(".snap"):
        return "test"
    if language(name):
        # `src/doc/man.rs` is a program that writes docs; `docs/conf.py` belongs to the docs.
        return "doc" if placed and DOC_FOLDER.match(path) else "source"
    if _CONFIG_NAME.search(lowered) and not placed:
        return "config"
    return "doc" if placed or _DOC_NAME.search(lowered) else "other"


def is_runnable_test(path: str) -> bool:
    """Whether a runner would take the file as a test, and not as a fixture or a helper."""
    if kind(path) != "test":
        return False
    if _TEST_NAME.search(name_of(path)):
        return True
    return language(path) in ("javascript", "rust", "shell") and not _SUPPORT.search(path)
