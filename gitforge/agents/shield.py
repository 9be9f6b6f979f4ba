"""Keeps a repository from configuring a coding agent, and from making it attach files that lie elsewhere.

A command from git config may call any program, so nothing here depends on which agent runs.
"""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from gitforge.agents import AGENTS
from gitforge.files import data_text
from gitforge.git import Git, to_bytes
from gitforge.verdict.checkout import Checkout
from gitforge.verdict.dependencies import is_tracked

# Names are compared in lower case, because some file systems ignore case.
# The folders go whole: a skill or a subagent in them may name its own model, hooks and MCP servers.
SETTINGS = {name for agent in AGENTS for name in agent.settings}
_INSTRUCTIONS = {name for agent in AGENTS for name in agent.instructions}

_IMPORT = re.compile(r"(?<!\w)@(?=((?:\\ |\S){1,1024}))")
_SUBMODULE = "160000"


def protect(checkout: Checkout) -> list[str]:
    """Makes the checkout fit for an agent to start in, and returns the paths that are hidden from it."""
    checkout.env = _environment(checkout)
    return _hide_files(checkout)


def _hide_files(checkout: Checkout) -> list[str]:
    """Removes what no agent may load, and returns the paths."""
    root = checkout.root
    tracked = list(_tracked(checkout.git, root))
    # The plan's setup may have written settings too.
    settings = set(filter(None, map(_settings_in, [*tracked, *os.listdir(root)])))
    # Any link counts: a user's own settings can make any name an instruction file.
    links = {path for path in tracked if os.path.islink(root / path) and _is_outside(root / path, root)}
    for path in settings | links:
        _remove(root / path, root)
    instructions = [path for path in tracked if PurePosixPath(path).name.casefold() in _INSTRUCTIONS]
    importing = {path for path in instructions if _imports_from_outside(root / path, root)}
    for path in importing:
        _remove(root / path, root)
    # Otherwise the agent's `git status` lists them as deleted, and its `git restore` brings them back.
    deleted = checkout.git.fields("ls-files", "-z", "--deleted")
    records = "".join(f"{path}\0" for path in deleted)
    checkout.git.text("update-index", "--skip-worktree", "-z", "--stdin", stdin=to_bytes(records))
    return sorted(settings | links | importing)


def _environment(checkout: Checkout) -> dict[str, str]:
    """The checkout's environment, in which no tracked code can stand in for the agent or for a part of it."""
    users_path = checkout.source.neutral_env.get("PATH", os.defpath).split(os.pathsep)
    path = [
        folder
        for folder in checkout.env["PATH"].split(os.pathsep)
        if folder in users_path or not is_tracked(checkout.source, Path(folder).parent)
    ]
    env = checkout.env | {"PATH": os.pathsep.join(path)}
    for agent in AGENTS:
        env |= agent.environment
    if "PYTHONPATH" in env:
        # It comes before the standard library, so a tracked json.py would load into any wrapper or hook in Python.
        folders = env["PYTHONPATH"].split(os.pathsep)
        elsewhere = [folder for folder in folders if not Path(folder).is_relative_to(checkout.root)]
        env["PYTHONPATH"] = os.pathsep.join(elsewhere)
    return env


def without_mentions(prompt: str) -> str:
    """Spells each at sign as JSON may, so that a draft in the prompt still parses to the same text.

    Even `@word` counts: Gemini CLI attaches a file with that word in its name, from any folder that its user added.
    """
    if "@" not in prompt:
        return prompt
    escaped = prompt.replace("@", r"\u0040")
    return f"{escaped}\n\n{data_text('prompts/mentions.md')}"


def _tracked(git: Git, folder: Path) -> Iterator[str]:
    """Every path in the index, and in those of the submodules that are checked out."""
    for record in git.at(str(folder)).fields("ls-files", "-z", "--stage"):
        details, _, path = record.partition("\t")
        yield path
        if details.startswith(_SUBMODULE) and (folder / path / ".git").exists():
            yield from (f"{path}/{inner}" for inner in _tracked(git, folder / path))


def _settings_in(path: str) -> str | None:
    """The file or folder of settings that this path is, or lies in."""
    parts = path.split("/")
    for depth, name in enumerate(parts, 1):
        if name.casefold() in SETTINGS:
            return "/".join(parts[:depth])
    return None


def _is_outside(path: Path, root: Path) -> bool:
    return not Path(os.path.realpath(path)).is_relative_to(root)


def _imports_from_outside(instructions: Path, root: Path) -> bool:
    """Follows `@path` imports from file to file."""
    waiting = [instructions]
    seen: set[tuple[str, str]] = set()
    while waiting:
        file = waiting.pop()
        if not os.path.isfile(file):
            continue
        if _is_outside(file, root):
            return True
        folder = os.path.realpath(file.parent)
        target = os.path.realpath(file)
        if (folder, target) in seen:
            continue
        seen.add((folder, target))
        for name in _imported_names(file.read_text("utf-8", "replace")):
            # A link's imports may be read from beside the link, or from beside its target.
            for start in {folder, os.path.dirname(target)}:
                waiting.append(Path(os.path.normpath(os.path.join(start, name))))
    return False


def _imported_names(text: str) -> set[str]:
    """The programs differ on which punctuation ends a name, so this gives every reading."""
    names = set()
    for mention in _IMPORT.findall(text):
        name = re.sub(r"^~(?=/)", lambda _: str(Path.home()), mention.replace("\\ ", " "))
        names.add(name)
        names.update(name[: mark.start()] for mark in re.finditer(r"[\W_]", name))
    return names


def _remove(path: Path, root: Path) -> None:
    if _is_outside(path.parent, root):
        return  # a link has taken its folder's place, so this is one of the user's files
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
    else:
        shutil.rmtree(path)
