"""The entry point, and the one place where errors become messages and exit codes."""

import gc
import os
import signal
import sys

from gitforge.text import explain


def _run(arguments: list[str]) -> int:
    if arguments[:1] == ["hook"] and arguments[1:]:
        from gitforge import hooks

        return hooks.run(*arguments[1:])
    from gitforge import cli

    return cli.run(arguments)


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
