"""What a file is for, told from its path alone."""

import re
from functools import cache, lru_cache
from typing import Literal

from gitforge.model.paths import name_of

Kind = Literal["source", "test", "doc", "config", "other", "skip"]

TEST_FOLDER = re.compile(
    r"(?:^|/)(?:tests?|spec|e2e|testdata|dts-test|test[-_]?suite|__(?:tests?|snapshots|mocks|fixtures)\w*__)/"
    r"|^(?:testing|playground|(?:integration|unit|e2e)[-_]tests?)/",
    re.IGNORECASE,
)
DOC_FOLDER = re.compile(r"(?:^|/)(?:docs?|documentation|man)/", re.IGNORECASE)

_CHANGELOG_STEM = r"(?:change(?:s|log|log\.d|set)|\.changeset|history|news(?:fragments)?|release[-_]?notes)"
_BARE_CHANGELOG = r"(?-i:CHANGES|CHANGELOG|NEWS|HISTORY)"
CHANGELOG = re.compile(
    rf"(?:^|/){_CHANGELOG_STEM}(?:\.(?:md|rst|txt|adoc)$|/)|(?:^|/){_BARE_CHANGELOG}$", re.IGNORECASE
)

# What holds in any language. Each language adds its own.
_VENDORED = "_?vendor(ed)?|third[_-]?party|dist"
_MEDIA = r"\.(png|jpe?g|gif|ico|svg|webp|pdf|woff2?|ttf|eot|otf|mp[34])$"
_BINARY = r"\.(zip|gz|xz|bz2|jar|wasm|so|dll|exe|bin|mo|fits|np[yz]|nc|pkl)$"
_GENERATED = r"\.(map|lock|po)$|[._]generated\."
_SECRET = r"\.(pem|key|p12)$|^\.env(\..*)?$"
_SETTINGS = r"\.(toml|ya?ml|jsonc?|ini|cfg|conf|xml|mk)$|^\.|^(makefile|dockerfile|justfile|codeowners)$"
_RECIPE = r"(?i:makefile|dockerfile|justfile)"
_DOC = r"\.(md|mdx|rst|adoc|txt|[1-8])$|^(readme|licen[cs]e|authors|changes|changelog|news)$"
_HELPER = r"(^|/)_*(fixtures?|helpers?|utils?|support|mocks|testdata|data|setup|snapshots)\w*[/.]"


class _Rules:
    """Made on first use: every push imports this module, and few ask it anything."""

    def __init__(self) -> None:
        from gitforge.languages.known import LANGUAGES, any_of, language_of

        files = [language.files for language in LANGUAGES]
        vendored = any_of([_VENDORED, *(each.vendored for each in files)])
        self.language_of = language_of
        self.skipped_folder = re.compile(f"(^|/){vendored}/")
        self.skipped = re.compile(any_of([_MEDIA, _BINARY, _GENERATED, _SECRET, *(each.generated for each in files)]))
        self.test = re.compile(any_of(each.tests for each in files))
        self.test_support = re.compile(any_of(each.test_support for each in files))
        self.settings = re.compile(any_of([_SETTINGS, *(each.settings for each in files)]))
        listing = (pattern for each in files for pattern in (each.declaring, each.locking))
        self.building = re.compile(any_of([_RECIPE, *listing]))
        self.doc = re.compile(_DOC)
        self.helper = re.compile(_HELPER)


_rules = cache(_Rules)


def language(path: str) -> str | None:
    return _rules().language_of(path).name or None


@lru_cache(maxsize=1 << 16)
def _folder_kind(folder: str) -> Kind | None:
    if _rules().skipped_folder.search(folder):
        return "skip"
    if TEST_FOLDER.search(folder):
        return "test"
    if DOC_FOLDER.search(folder) or CHANGELOG.search(folder):
        return "doc"
    return None


def kind(path: str) -> Kind:
    """`test` covers fixtures and helpers too; `skip` is binary, generated, vendored or secret."""
    rules = _rules()
    name = name_of(path)
    lowered = name.lower()
    by_folder = _folder_kind(path.removesuffix(name))
    if by_folder == "test":
        return "test"
    if by_folder == "skip" or rules.skipped.search(lowered):
        return "skip"
    if rules.test.search(name) or rules.test_support.search(name):
        return "test"
    if language(name):
        # `src/doc/man.rs` is a program that writes docs; `docs/conf.py` belongs to the docs.
        return "doc" if DOC_FOLDER.match(path) else "source"
    if by_folder == "doc":
        return "doc"
    if rules.settings.search(lowered):
        return "config"
    return "doc" if rules.doc.search(lowered) else "other"


def is_prose(path: str) -> bool:
    """`docs/conf.py` belongs to the docs, but it is a program, and to read it is not to check it."""
    return kind(path) == "doc" and not runs_or_installs(path)


def runs_or_installs(path: str) -> bool:
    """A program, a recipe for a build, or a list of dependencies."""
    return language(path) is not None or _rules().building.fullmatch(name_of(path)) is not None


def is_runnable_test(path: str) -> bool:
    """Whether a runner would take the file as a test, and not as a fixture or a helper."""
    rules = _rules()
    if kind(path) != "test":
        return False
    if rules.test.search(name_of(path)):
        return True
    return rules.language_of(path).tests.any_name and not rules.helper.search(path)
