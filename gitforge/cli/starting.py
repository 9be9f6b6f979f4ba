"""Starts work on a scope, for `start` and for a draft that is sealed at once."""

from gitforge.cli.terminal import Terminal
from gitforge.install import hooks
from gitforge.store import work_branch
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot


def start(store: Store, terminal: Terminal, scope: Snapshot, here: bool = False, worktree: str | None = None) -> int:
    started = work_branch.start(store, scope, here, worktree)
    terminal.say(f"On {started.branch} in {started.folder}" if worktree else f"On {started.branch}")
    if where := hooks.ensure(store.git.at(started.folder)):
        terminal.say(f"Hooks installed in {where}")
    brief = f"Do what `git forge show {scope.name}` says, commit it, and run `git forge validate` until it passes."
    result = {"scope": scope.name, "run": scope.run, **started._asdict(), "brief": brief}
    if scope.seal().adopts:
        return terminal.finish(result, "git forge publish")
    terminal.say(f"\nFor a coding agent:\n  {brief}")
    return terminal.finish(result, "commit the work, then git forge publish")
