"""Hooks for an older git where lefthook owns the hook's file, and would overwrite ours when it next syncs.

Ours become scripts in lefthook's untracked local config: it skips `commands:` when no file matches.
"""

import re
import shutil
from pathlib import Path

from gitforge.errors import ForgeError
from gitforge.files import fill
from gitforge.git import Git
from gitforge.install import files

_BEGIN = "# git-forge begin\n"
_END = "# git-forge end\n"
_BLOCK = f"(?s){_BEGIN}.*?{_END}"
_DEFAULT_CONFIG = "lefthook-local.yml"
_SCRIPTS = ".lefthook-local"


def manages(hook: Path) -> bool:
    return files.holds(hook, b"call_lefthook")


def _config(top: Path) -> Path:
    return min(top.glob("*lefthook-local.*"), default=top / _DEFAULT_CONFIG)


def _exclude_file(git: Git) -> Path:
    return Path(git.layout.common_dir, "info", "exclude")


def _script(top: Path, event: str) -> Path:
    return top / _SCRIPTS / event / "git-forge" / event


def runs_ours(top: Path, event: str) -> bool:
    return _script(top, event).exists() and files.holds(_config(top), f"git-forge/{event}".encode())


def _without_our_block(path: Path) -> str:
    if not path.exists():
        return ""
    return re.sub(_BLOCK, "", path.read_text(encoding="utf-8"))


def _set_block(path: Path, block: str) -> None:
    theirs = _without_our_block(path)
    if theirs and not theirs.endswith("\n"):
        theirs += "\n"
    path.parent.mkdir(exist_ok=True)
    path.write_text(theirs + _BEGIN + block + _END, encoding="utf-8")


def _remove_block(path: Path) -> None:
    if not files.holds(path, _END.encode()):
        return
    if theirs := _without_our_block(path):
        path.write_text(theirs, encoding="utf-8")
    else:
        path.unlink()


def _block(events: list[str]) -> str:
    entries = []
    for event in events:
        needs_stdin = "true" if event == "pre-push" else "false"
        entries.append(fill("lefthook.yml", event=event, stdin=needs_stdin))
    return "".join(entries)


def _can_append_to(git: Git, config: Path, events: list[str]) -> bool:
    """Only to untracked YAML that has no key for these events yet."""
    event_key = rf"(?m)^({'|'.join(events)}):"
    if config.exists() and re.search(event_key, config.read_text(encoding="utf-8")):
        return False
    if config.suffix not in (".yml", ".yaml"):
        return False
    return not git.at(str(config.parent)).text("ls-files", config.name)


def install(git: Git, events: list[str]) -> None:
    block = _block(events)
    for top in map(Path, git.worktrees()):
        for event in events:
            files.write(_script(top, event))
        if all(runs_ours(top, event) for event in events):  # the user has merged it in
            continue
        config = _config(top)
        if not _can_append_to(git, config, events):
            raise ForgeError(f"the hooks are not installed: {config} is yours to edit", f"Merge this into it:\n{block}")
        _set_block(config, block)
    _set_block(_exclude_file(git), f"/{_DEFAULT_CONFIG}\n/{_SCRIPTS}/*/git-forge/\n")


def remove(git: Git) -> None:
    for top in map(Path, git.worktrees()):
        for folder in list(top.glob(f"{_SCRIPTS}/*/git-forge")):
            shutil.rmtree(folder)
            _remove_if_empty(folder.parent)
            _remove_if_empty(top / _SCRIPTS)
        _remove_block(_config(top))
    _remove_block(_exclude_file(git))


def _remove_if_empty(folder: Path) -> None:
    if not any(folder.iterdir()):
        folder.rmdir()
