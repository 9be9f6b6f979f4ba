"""The entry point, and the one place where errors become messages and exit codes."""

import gc
import os
import signal
import sys

from gitforge.text import explain


def _run(arguments: list[str]) -> int:
    match arguments:
        case ["on", event, *given]:
            return _hook(event, given)
        case ["hook", "pre-edit"]:
            return _hook("pre-edit", [])
        case ["hook", _, script, *given]:
            _renew_and_run(script, given)
    from gitforge.cli import dispatch

    return dispatch.run(arguments)


def _hook(event: str, given: list[str]) -> int:
    from gitforge import hooks

    return hooks.run(event, given)


def _renew_and_run(script: str, given: list[str]) -> None:
    """The hook scripts of version 0.1.0 call this. They give way to today's, so that an upgrade needs no step."""
    from pathlib import Path

    from gitforge.install import files

    files.renew(Path(script).absolute().parent)
    os.execvp("sh", ["sh", os.path.abspath(script), *given])


def main() -> None:
    # A short command makes few cycles, and collecting while modules load is a tenth of its time.
    gc.set_threshold(200_000)
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        code = _run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        code = 128 + signal.SIGPIPE
    except (Exception, KeyboardInterrupt) as error:
        if os.environ.get("GIT_FORGE_DEBUG"):
            raise
        message, code = explain(error)
        print(f"git forge: {message}", file=sys.stderr)
    # Everything is written by now; taking the interpreter apart would only cost time.
    os._exit(code)


if __name__ == "__main__":
    main()
