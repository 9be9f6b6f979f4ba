"""The commit hooks: stamp a commit with its scope, and flag a stray at once. They never block a commit."""

import os
import re
import sys
from collections.abc import Sequence

from gitforge.errors import ForgeError
from gitforge.git import Git, rebasing, to_bytes, to_text
from gitforge.lineage import TRUNKS, WORK, Lineage

_STAMP = r"(?im)^Forge-Scope:.*\n?"


def on_commit(git: Git, event: str, arguments: Sequence[str]) -> None:
    branch = git.head_branch()
    # A rebase replays commits that have their stamps, or are not the scope's; only a new one is stamped.
    replaying = branch is None and event == "commit-msg"
    branch = (rebasing(git.layout.git_dir) or "").removeprefix("refs/heads/") if replaying else branch
    if not branch or not _may_be_bound(git, branch):
        return
    try:
        if event == "post-commit":
            _flag_strays(git)
        elif arguments and arguments[1:2] != ("template",) and (scope := _scope(git, branch, replaying)):
            _stamp(git, arguments[0], scope, replace=not replaying, edited=event != "applypatch-msg")
    except ForgeError as error:
        print(f"git forge: {error}", file=sys.stderr)


def _may_be_bound(git: Git, branch: str) -> bool:
    """A quick look, so that a commit on any other branch loads nothing more."""
    if branch.startswith(WORK) or git.setting(f"branch.{branch}.forgescope"):
        return True
    if branch in TRUNKS:
        return False
    cut = Lineage(git).cut(branch)
    return cut is None or cut.parent not in TRUNKS


def _scope(git: Git, branch: str, replaying: bool) -> str | None:
    if (scope := git.setting(f"branch.{branch}.forgescope")) and not replaying:
        return scope
    from gitforge.store import Store
    from gitforge.store.binding import Bindings

    binding, authored = (Bindings(Store(git)).of(branch), re.match(r"@(\d+)", os.environ.get("GIT_AUTHOR_DATE", "")))
    return binding.scope if binding and not (replaying and authored and int(authored[1]) < binding.since) else None


def _meaning(git: Git, text: str, edited: bool) -> str:
    """What git takes for the message when it decides to abort. Comments go only if an editor is in use."""
    if edited and os.environ.get("GIT_EDITOR") != ":":
        above_scissors = re.split(r"(?m)^\S+ -{24} >8 -{24}$", text)[0]
        text = git.text("stripspace", "--strip-comments", stdin=to_bytes(above_scissors))
    return re.sub(r"(?m)^Signed-off-by: .*\n?", "", text).strip()


def _stamp(git: Git, path: str, scope: str, replace: bool, edited: bool) -> None:
    with open(path, "rb") as file:
        text = to_text(file.read())
    bare, stamp = re.sub(_STAMP, "", text), f"Forge-Scope: {scope}"
    meaning = _meaning(git, bare, edited)
    if not meaning or meaning == _template(git, edited):
        stamped = bare  # so that git still aborts the commit
    elif re.findall(_STAMP, text) == [f"{stamp}\n"] or (bare != text and not replace):
        return
    elif meaning.startswith("#"):  # interpret-trailers would take it for a comment
        stamped = f"{bare.rstrip()}\n\n{stamp}\n"
    else:
        adding = ("interpret-trailers", "--no-divider", "--where=end", "--if-missing=add", f"--trailer={stamp}")
        stamped = git.text(*adding, stdin=to_bytes(bare.removesuffix("\n") + "\n")) + "\n"
    with open(path, "wb") as file:
        file.write(to_bytes(stamped))


def _template(git: Git, edited: bool) -> str | None:
    path = os.path.expanduser(git.setting("commit.template"))
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return _meaning(git, to_text(file.read()), edited)


def _flag_strays(git: Git) -> None:
    from gitforge.gates.push import PushGate, describe
    from gitforge.store import Store

    gate, head = PushGate(Store(git)), git.commit("HEAD") or "HEAD"
    gate.judge(head, [f"{head}^@"])
    if gate.objections:
        print(
            f"git forge: this commit is made, but a push of it will be refused\n{describe(gate.objections)}",
            file=sys.stderr,
        )
