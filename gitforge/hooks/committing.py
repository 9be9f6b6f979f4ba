"""The commit hooks: stamp a commit with its scope, and flag a stray at once. They never block a commit."""

import os
import re
import sys
from collections.abc import Sequence

from gitforge.errors import ForgeError
from gitforge.git import Git, rebasing, to_bytes, to_text
from gitforge.model.names import SCOPE_TRAILER, TRUNKS, WORK
from gitforge.store.own_binding import configured_scope

_STAMP = rf"(?im)^{SCOPE_TRAILER}:.*\n?"
_SIGN_OFF = r"(?m)^Signed-off-by: .*\n?"
_SCISSORS = r"(?m)^\S+ -{24} >8 -{24}$"


def on_commit(git: Git, event: str, arguments: Sequence[str]) -> None:
    try:
        if event == "post-commit":
            _flag_strays(git)
        elif arguments:
            _on_message(git, event, arguments)
    except ForgeError as error:
        print(f"git forge: {error}", file=sys.stderr)


def _on_message(git: Git, event: str, arguments: Sequence[str]) -> None:
    branch = git.head_branch()
    # A rebase replays commits that have their stamps, or are not the scope's; only a new one is stamped.
    replaying = branch is None and event == "commit-msg"
    if replaying:
        branch = (rebasing(git.layout.git_dir) or "").removeprefix("refs/heads/")
    message_file = arguments[0]
    bound_scope = _scope_of(git, branch, replaying) if branch else None
    scopes = [bound_scope] if bound_scope else _squashed_scopes(message_file)
    if not scopes:
        return
    from_template = len(arguments) > 1 and arguments[1] == "template"
    if event == "prepare-commit-msg":
        _keep_template(git, _read(message_file) if from_template else "")
    if not from_template:
        replace = bound_scope is not None and not replaying
        _stamp(git, message_file, scopes, replace, edited=event != "applypatch-msg")


def _may_be_bound(git: Git, branch: str) -> bool:
    """A quick look, so that a commit on any other branch loads nothing more."""
    if branch.startswith(WORK) or configured_scope(git, branch):
        return True
    if branch in TRUNKS:
        return False
    from gitforge.store.lineage import Lineage

    cut = Lineage(git).cut(branch)
    return cut is None or cut.parent not in TRUNKS


def _scope_of(git: Git, branch: str, replaying: bool) -> str | None:
    """The scope that a commit on this branch belongs to."""
    if not _may_be_bound(git, branch):
        return None
    configured = configured_scope(git, branch)
    if configured and not replaying:
        return configured
    from gitforge.store.binding import Bindings
    from gitforge.store.scopes import Store

    binding = Bindings(Store(git)).of(branch)
    if binding is None or (replaying and _was_authored_before(binding.since)):
        return None
    return binding.scope


def _was_authored_before(moment: int) -> bool:
    """Git gives its hooks the author date of the commit in hand."""
    authored = re.match(r"@(\d+)", os.environ.get("GIT_AUTHOR_DATE", ""))
    return authored is not None and int(authored[1]) < moment


def _squashed_scopes(message_file: str) -> list[str]:
    """The scopes of what `merge --squash` has staged, which a message of the user's own would lose."""
    squashed = _read(os.path.join(os.path.dirname(message_file), "SQUASH_MSG"))
    if not squashed:
        return []
    from gitforge.store.history import scopes_named

    return list(scopes_named(squashed))


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return to_text(file.read())
    except FileNotFoundError:
        return ""


def _write(path: str, text: str) -> None:
    with open(path, "wb") as file:
        file.write(to_bytes(text))


def _template_file(git: Git) -> str:
    return os.path.join(git.layout.git_dir, "FORGE_TEMPLATE")


def _keep_template(git: Git, template: str) -> None:
    """Only this hook learns what `commit -t` was given, and the next must know whether it was edited."""
    if template:
        _write(_template_file(git), template)
    elif os.path.exists(_template_file(git)):
        os.remove(_template_file(git))


def _meaning(git: Git, text: str, edited: bool) -> str:
    """What git takes for the message when it decides to abort. Comments go only if an editor is in use."""
    if text and edited and os.environ.get("GIT_EDITOR") != ":":
        above_scissors = re.split(_SCISSORS, text)[0]
        text = git.text("stripspace", "--strip-comments", stdin=to_bytes(above_scissors))
    return re.sub(_SIGN_OFF, "", text).strip()


def _stamp(git: Git, path: str, scopes: list[str], replace: bool, edited: bool) -> None:
    """With `replace`, any stamp that the message has gives way to these scopes'."""
    text = _read(path)
    unstamped = re.sub(_STAMP, "", text)
    meaning = _meaning(git, unstamped, edited)
    if not meaning or meaning == _meaning(git, _read(_template_file(git)), edited):
        _write(path, unstamped)  # so that git still aborts the commit
        return
    stamps = [f"{SCOPE_TRAILER}: {scope}\n" for scope in scopes]
    if re.findall(_STAMP, text) == stamps:
        return
    if not replace and f"{SCOPE_TRAILER}:".lower() in text.lower():
        return
    if meaning.startswith("#"):  # interpret-trailers would take it for a comment
        _write(path, f"{unstamped.rstrip()}\n\n{''.join(stamps)}")
    else:
        _write(path, _with_trailers(git, unstamped, stamps))


def _with_trailers(git: Git, message: str, trailers: list[str]) -> str:
    options = ["--no-divider", "--where=end", "--if-missing=add", "--if-exists=addIfDifferent"]
    options += [f"--trailer={trailer.strip()}" for trailer in trailers]
    whole_lines = message.removesuffix("\n") + "\n"
    return git.text("interpret-trailers", *options, stdin=to_bytes(whole_lines)) + "\n"


def _flag_strays(git: Git) -> None:
    branch = git.head_branch()
    if branch is None or not _may_be_bound(git, branch):
        return
    from gitforge.gates.objections import describe
    from gitforge.gates.push import PushGate
    from gitforge.store.scopes import Store

    gate = PushGate(Store(git))
    head = git.commit("HEAD") or "HEAD"
    gate.judge(head, [f"{head}^@"])
    if gate.objections:
        print("git forge: this commit is made, but a push of it will be refused", file=sys.stderr)
        print(describe(gate.objections), file=sys.stderr)
