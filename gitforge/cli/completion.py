"""What may come next on a command line. The shells' scripts filter it by what is typed."""

import contextlib

from gitforge.cli import NAMES, reference
from gitforge.errors import ForgeError
from gitforge.store.scopes import Store


def candidates(words: list[str]) -> list[str]:
    """`words` end with the one being typed, and may start with git's own."""
    *before, current = words[words.index("forge") + 1 :] or [""] if "forge" in words else words or [""]
    if not before or before[0] not in NAMES:
        return [] if before else NAMES
    parameters = reference.commands(before[0])[before[0]].params
    options = {flag: p for p in parameters for flag in p.opts if flag.startswith("-")}
    if current.startswith("-"):
        return [flag for flag in options if flag.startswith("--")]
    option = options.get(before[-1])
    given = [word for word in before[1:] if not word.startswith("-")]
    arguments = [p for p in parameters if p not in options.values()][len(given) :]
    wanted = option if option and not getattr(option, "is_flag", False) else next(iter(arguments), None)
    with contextlib.suppress(ForgeError):
        store = Store.open()
        if wanted and wanted.name in ("scope", "remote"):
            return list(store.tips()) if wanted.name == "scope" else store.git.remotes
        if wanted and wanted.name == "file" and before[0] in ("show", "edit") and wanted is not option:
            return [
                name
                for name in store.resolve(given[0]).entries()
                if "." in name and name.isprintable() and "$" not in name
            ]
    return []
