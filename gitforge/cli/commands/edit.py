"""`git forge edit`"""

import shlex
from typing import Annotated

from typer import Argument, Option

from gitforge.cli.options import (
    Json,
    scoped,
)
from gitforge.drafting import editing
from gitforge.errors import ForgeError
from gitforge.files import read_file, write_file

ScopeOrFile = Annotated[str, Argument(help="The scope; or the file, on a bound branch.")]
File = Annotated[str | None, Argument(help="Such as prd.md or contract.toml.")]
Source = Annotated[
    str | None, Option("--file", "-F", metavar="PATH", help="Take the new text from a file; - is stdin.")
]


def command(scope: ScopeOrFile, file: File = None, source: Source = None, as_json: Json = False) -> int:
    """Commit a checked edit of one of a scope's files, by default in git's editor."""
    store, terminal, snapshot = scoped(scope if file else None, as_json)
    name = snapshot.name
    path = editing.editable(snapshot, file or scope)
    draft_path = editing.draft_path(snapshot, path)
    if source is None:
        write_file(draft_path, snapshot.text(path) or "")
        terminal.edit(draft_path)
    text = read_file(source or draft_path)
    try:
        edited = editing.edit(store, snapshot, path, text)
    except ForgeError as error:
        if source is None or source == "-":
            source = f"{draft_path}.rejected"
            write_file(source, text)
        again = f"Your text is kept. Mend it, then: git forge edit {name} {path} -F {shlex.quote(source)}"
        raise ForgeError(error.message, f"{error.hint}\n{again}".strip()) from None
    changed = edited.tip != snapshot.tip
    terminal.say(f"{path} is committed" if changed else f"{path} is unchanged")
    following = f"git forge amend {name} --why '...'" if snapshot.run else f"git forge continue {name}"
    return terminal.finish({"scope": name, "file": path, "changed": changed}, following)
