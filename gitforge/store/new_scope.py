"""Opens a scope: its name, its base and its root commit."""

from collections.abc import Callable
from typing import NamedTuple

import tomli_w

from gitforge.errors import ForgeError
from gitforge.model import scope_names, seal
from gitforge.model.names import HEADER, PINNED_TRAILER
from gitforge.store.branch import Branch, Draft
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot


class Placed(NamedTuple):
    name: str
    scope: Snapshot | None  # None while the prompt has no scope


def base_commit(store: Store, rev: str | None) -> str:
    """Empty in a repository with no commit yet."""
    if rev:
        return store.git.require_commit(rev)
    return store.git.commit("HEAD") or ""


def place(store: Store, prompt: str, title: str, name: str | None) -> Placed:
    """The name for a prompt, and the scope that it has already, if any."""
    wanted = scope_names.check(name) if name else scope_names.suggest(title)
    suffixed = scope_names.distinct(wanted, prompt)
    for candidate in (wanted, suffixed):
        scope = store.find(candidate)
        if scope and scope.header.prompt == prompt:
            return Placed(candidate, scope)
        is_free = scope is None and store.git.commit(store.ref(candidate)) is None
        if is_free:
            # The suffix may be in use although the plain name has since been freed.
            scope = store.find(suffixed)
            return Placed(suffixed, scope) if scope else Placed(candidate, None)
    raise ForgeError(f"the name {wanted} is taken", "Choose another with --name.")


def open_scope(
    store: Store,
    prompt: str,
    title: str,
    first: Callable[[str], Draft],
    name: str | None = None,
    base: str | None = None,
) -> Snapshot:
    """The prompt's scope. If it is new, `first` drafts its root commit, given the base."""
    commit = base_commit(store, base)
    # The next round finds the scope, whether this command has created it or another came first.
    while True:
        chosen, scope = place(store, prompt, title, name)
        if scope:
            if base and scope.header.base != commit:
                raise ForgeError(f"{chosen} has this prompt on another base", "Open a second scope with --name.")
            return scope
        branch = Branch(store, chosen)
        draft = first(commit)
        header = {"version": seal.FORMAT, "prompt": prompt, "base": commit, "folder": store.git.layout.prefix}
        files = {**draft.files, HEADER: tomli_w.dumps(header, multiline_strings=True)}
        trailers = dict(draft.trailers)
        if base:
            trailers[PINNED_TRAILER] = base
        branch.create(draft._replace(files=files, trailers=trailers))
