"""Finds the scopes that have adopted some commits, which have no stamp to say so."""

from collections.abc import Mapping
from contextlib import suppress

from gitforge.errors import ForgeError
from gitforge.git import lines_in
from gitforge.model.names import ADOPTED
from gitforge.store.history import Commit
from gitforge.store.scopes import Store


def attribute(store: Store, commits: list[Commit], arriving: Mapping[str, str]) -> list[Commit]:
    """`arriving` has the tips of the scopes in this push. Of two that adopt one commit, an open one has it."""
    tips = {name: tips[0] for name, tips in store.tips().items()} | dict(arriving)
    asked = lines_in(f"{tip}:{ADOPTED}" for tip in tips.values())
    kinds = store.git.lines("cat-file", "--batch-check=%(objecttype)", stdin=asked)
    adopters: dict[str, str] = {}
    for name, kind in zip(tips, kinds, strict=True):
        with suppress(ForgeError):  # a draft, or a seal that is not confirmed, adopts nothing
            scope = store.find(name, [tips[name]]) if kind == "blob" else None
            if scope:
                keys = [key for key in scope.seal().adopts if not scope.closed or key not in adopters]
                adopters |= dict.fromkeys(keys, name)
    unstamped = {commit.oid: commit.key for commit in commits if not commit.scopes}
    names = {oid: adopters[key] for oid, key in unstamped.items() if key in adopters}
    return [commit._replace(scopes=(names[commit.oid],)) if commit.oid in names else commit for commit in commits]
