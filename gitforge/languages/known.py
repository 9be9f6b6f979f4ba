"""The languages that we know."""

import importlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

from gitforge.languages.language import Language
from gitforge.registry import gather

if TYPE_CHECKING:
    from gitforge.languages.results import Reports

LANGUAGES = gather(
    "gitforge.languages", Language, "python", "javascript", "go", "rust", "java", "ruby", "c", "shell", "others"
)

# Of two languages that claim an extension, the earlier has it.
BY_EXTENSION = {extension: language for language in reversed(LANGUAGES) for extension in language.extensions.split()}
ENTRY_STEMS = frozenset(stem for language in LANGUAGES for stem in language.files.entry_stems)
MANIFESTS = frozenset(name for language in LANGUAGES for name in language.files.manifests)
MODULE_SUFFIXES = tuple(language.files.module_suffix for language in LANGUAGES if language.files.module_suffix)

_UNKNOWN = Language(name="", extensions="")
_NOTHING = "(?!)"


def extension_of(path: str) -> str:
    return path.rpartition(".")[2].lower()


def language_of(path: str) -> Language:
    """A file in no language of ours gets one with no name, and with every default."""
    return BY_EXTENSION.get(extension_of(path), _UNKNOWN)


def all_reports() -> list["Reports"]:
    return [importlib.import_module(language.reports).REPORTS for language in LANGUAGES if language.reports]


def any_of(patterns: Iterable[str]) -> str:
    """One pattern that matches what any of these does."""
    alternatives = "|".join(pattern for pattern in patterns if pattern)
    return f"(?:{alternatives or _NOTHING})"


# These serve projects in any language.
TASK_RUNNER = "make|just"
BUILD_TOOL = any_of([TASK_RUNNER, *(language.commands.build_tools for language in LANGUAGES)])
