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

_BEGIN, _END = "# git-forge begin\n", "# git-forge end\n"
_BLOCK = re.compile(f"{_BEGIN}.*?{_END}", re.DOTALL)
_SCRIPTS = ".lefthook-local"


def manages(hook: Path) -> bool:
    return files.holds(hook, b"call_lefthook")


def _config(top: Path) -> Path:
    return next(iter(sorted(top.glob("*lefthook-local.*"))), top / "lefthook-local.yml")


def _script(top: Path, event: str) -> Path:
    return top / _SCRIPTS / event / "git-forge" / event


def runs_ours(top: Path, event: str) -> bool:
    return _script(top, event).exists() and files.holds(_config(top), f"git-forge/{event}".encode())


def _set_block(path: Path, block: str) -> None:
    text = _BLOCK.sub("", path.read_text(encoding="utf-8")) if path.exists() else ""
    if block:
        path.parent.mkdir(exist_ok=True)
        path.write_text(text + "\n" * (text[-1:] not in "\n") + _BEGIN + block + _END, encoding="utf-8")
    elif text:
        path.write_text(text, encoding="utf-8")
    else:
        path.unlink(missing_ok=True)


def install(git: Git, events: list[str]) -> None:
    for top in map(Path, git.worktrees()):
        config = _config(top)
        block = "".join(fill("lefthook.yml", event=e, stdin=str(e == "pre-push").lower()) for e in events)
        for event in events:
            files.write(_script(top, event))
        if all(runs_ours(top, event) for event in events):  # the user has merged it in
            continue
        taken = config.exists() and re.search(rf"(?m)^({'|'.join(events)}):", config.read_text(encoding="utf-8"))
        if taken or config.suffix not in (".yml", ".yaml") or git.at(str(top)).text("ls-files", config.name):
            raise ForgeError(f"the hooks are not installed: {config} is yours to edit", f"Merge this into it:\n{block}")
        _set_block(config, block)
    _set_block(Path(git.layout.common_dir, "info", "exclude"), f"/lefthook-local.yml\n/{_SCRIPTS}/*/git-forge/\n")


def remove(git: Git) -> None:
    exclude = Path(git.layout.common_dir, "info", "exclude")
    for top in map(Path, git.worktrees()):
        for folder in top.glob(f"{_SCRIPTS}/*/git-forge"):
            shutil.rmtree(folder)
            for empty in (parent for parent in folder.parents[:2] if not any(parent.iterdir())):
                empty.rmdir()
    for path in (exclude, *(_config(Path(top)) for top in git.worktrees())):
        if files.holds(path, _END.encode()):
            _set_block(path, "")
