"""The two commands that a worker may run in its checkout: `git proof` and `git forge ask`."""

import shlex
import sys
from collections.abc import Sequence

from gitforge.files import write_file
from gitforge.languages import placeholders
from gitforge.model import names
from gitforge.verdict.checkout import Checkout

_PATHS = ("PATH", "PYTHONPATH")


def provide(checkout: Checkout, proof: Sequence[str]) -> None:
    """They are aliases, so that they need no place on PATH, which a login shell may reset."""
    script = checkout.root.parent / "proof"
    lines = [f'sh -c {shlex.quote(placeholders.from_arguments(command))} proof "$@" || exit\n' for command in proof]
    # The agent itself gets no tracked code on these paths, and its tests need it there.
    exports = [f"export {name}={shlex.quote(checkout.env[name])}\n" for name in _PATHS if name in checkout.env]
    write_file(script, "".join([*exports, *lines]))
    checkout.git.configure("alias.proof", f"!sh {shlex.quote(str(script))}")
    checkout.git.configure("alias.forge", f"!{shlex.quote(sys.executable)} -I -m gitforge")
    checkout.git.configure(names.WORKER_SETTING, "true")
