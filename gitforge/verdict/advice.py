"""Names the line of policy that would let a project's tests run in a throwaway checkout."""

import json
import re

from gitforge.languages.known import LANGUAGES
from gitforge.model import policy
from gitforge.model.paths import folder_of, name_of
from gitforge.model.proof_commands import in_folder
from gitforge.verdict import dependencies
from gitforge.verdict.patch import Patch

_WHERE = f"A person adds this line to {policy.FILE} and commits it on the trunk:"
IN_GENERAL = (
    "Install the project's test dependencies as you would to run them yourself. If that is not the cause, a person\n"
    f"adds one of these lines to {policy.FILE} and commits it on the trunk:\n"
    '  suite = "THE COMMAND THAT RUNS THE TESTS"\n'
    '  setup = ["THE COMMAND THAT BUILDS WHAT THEY NEED"]'
)

_COMPILED = r"\.(so|pyd|dylib|node|a|o|wasm)$"
_BUILD_FOLDERS = ("dist", "build", "lib", "out")
_NEVER_NEEDED = {".venv", "venv", "target", *(name for language in LANGUAGES for name in language.dependencies.caches)}


def on_environment(patch: Patch, words: str) -> str:
    """From a failure's words, and the ignored files that the user's own checkout has. Empty if they tell nothing."""
    homes = dependencies.homes(patch.git)
    ignored = dependencies.ignored(patch.git, homes[0]) if homes else []
    ignored = [path for path in ignored if name_of(path) not in _NEVER_NEEDED and path not in patch.policy.lend]
    for path in ignored:
        is_built = re.search(_COMPILED, path) or name_of(path) in _BUILD_FOLDERS
        name = name_of(path).partition(".")[0] if is_built else name_of(path)
        if not _names(words, name):
            continue
        if is_built:  # a copy would be stale for every version but one
            return _needs(f"{path}, which a build makes", "setup", _build_command(patch, path))
        return _needs(f"{path}, which git ignores", "lend", path)
    for folder in _BUILD_FOLDERS:
        is_tracked = any(f"/{folder}/" in f"/{path}" for path in patch.new_tree.entries)
        is_named = re.search(rf"(?:/checkout|\.)(?:/(?!node_modules/)[\w@-]+)*/{folder}\b", words)
        if is_named and not is_tracked and not patch.policy.setup:
            return _needs(f"{folder}/, which a build makes", "setup", _build_command(patch, folder))
    if ".env" in ignored:
        return _needs(".env, which git ignores", "lend", ".env")
    return ""


def _names(words: str, name: str) -> bool:
    return bool(name) and re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", words) is not None


def _needs(what: str, key: str, value: str) -> str:
    return f"The tests may need {what}. {_WHERE}\n  {key} = [{json.dumps(value)}]"


def _build_command(patch: Patch, path: str) -> str:
    """By the nearest manifest above what it makes."""
    tree = patch.old_tree
    folder = path
    while folder:
        folder = folder_of(folder)
        prefix = f"{folder}/" if folder else ""
        if b'"build"' in tree.blob(f"{prefix}package.json"):
            return in_folder(folder, "npm run build")
        if f"{prefix}pyproject.toml" in tree.entries or f"{prefix}setup.py" in tree.entries:
            return in_folder(folder, "pip install -e .")
        if f"{prefix}Makefile" in tree.entries:
            return in_folder(folder, "make")
    return "THE COMMAND THAT BUILDS IT"
