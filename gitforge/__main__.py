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
        case ["hook", event, script, *given]:
            return _renew_and_run(event, script, given)
    from gitforge.cli import dispatch

    return dispatch.run(arguments)


def _hook(event: str, given: list[str]) -> int:
    from gitforge import hooks

    return hooks.run(event, given)


def _renew_and_run(event: str, script: str, given: list[str]) -> int:
    """The hook scripts of version 0.1.0 call this. They give way to today's, so that an upgrade needs no step."""
    import subprocess
    from pathlib import Path

    from gitforge.install import files

    path = Path(script).absolute()
    if path.name.removesuffix(".legacy") not in files.EVENTS or not files.holds(path, files.MARK):
        return _hook(event, given)  # the user's own copy, which is not ours to replace
    files.renew(path.parent)
    return subprocess.run(["sh", path, *given]).returncode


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
