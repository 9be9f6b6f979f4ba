"""Opens a scope: its name, its base and its root commit."""

from collections.abc import Callable, Mapping

import tomli_w

from gitforge.errors import ForgeError
from gitforge.model import scope_names, seal
from gitforge.model.names import PINNED_TRAILER
from gitforge.store.branch import Branch, Draft
from gitforge.store.scopes import Store
from gitforge.store.snapshot import Snapshot


def base_commit(store: Store, rev: str | None) -> str:
    """Empty in a repository with no commit yet."""
    return store.git.require_commit(rev) if rev else store.git.commit("HEAD") or ""


def place(store: Store, prompt: str, title: str, name: str | None) -> tuple[str, Snapshot | None]:
    """The name for a prompt, and the scope that it has already, if any."""
    wanted = scope_names.check(name) if name else scope_names.suggest(title)
    for candidate in (wanted, scope_names.distinct(wanted, prompt)):
        found = store.find(candidate)
        if found and found.header.prompt == prompt:
            return candidate, found
        if found is None and store.git.commit(store.ref(candidate)) is None:
            # The suffix may be in use although the plain name has since been freed.
            suffixed = store.find(scope_names.distinct(wanted, prompt))
            return (suffixed.name, suffixed) if suffixed else (candidate, None)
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
    while True:
        chosen, found = place(store, prompt, title, name)
        if found and base and found.header.base != commit:
            raise ForgeError(f"{chosen} has this prompt on another base", "Open a second scope with --name.")
        if found:
            return found
        branch, draft = Branch(store, chosen), first(commit)
        header = {"version": seal.FORMAT, "prompt": prompt, "base": commit, "folder": store.git.layout.prefix}
        files = {**draft.files, "scope.toml": tomli_w.dumps(header, multiline_strings=True)}
        pinned: Mapping[str, str] = {PINNED_TRAILER: base} if base else {}
        branch.create(draft._replace(files=files, trailers={**draft.trailers, **pinned}))
