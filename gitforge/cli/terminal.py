"""All that reaches the terminal. Results go to stdout; progress and questions to stderr."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Iterable
from typing import IO

from gitforge.errors import ForgeError
from gitforge.git import Git
from gitforge.text import as_data, harmless, one_line, printable

_STYLES = {"bold": 1, "dim": 2, "bad": 31, "good": 32, "wait": 33}
_LABEL = 9


def print_json(data: object) -> None:
    # The escape changes no value, and keeps a CI system from reading `##[error]` in a string as a command.
    print(json.dumps(data, indent=2).replace("##", "#\\u0023"), flush=True)


class Terminal:
    def __init__(self, git: Git, as_json: bool = False, no_input: bool = False) -> None:
        self.git, self.as_json = git, as_json
        self.interactive = not (no_input or as_json) and sys.stdin.isatty() and sys.stderr.isatty()

    def _styled(self, text: str, style: str | None, stream: IO[str]) -> str:
        wish = self.git.setting("color.forge") or self.git.setting("color.ui", "auto") if style and text else "never"
        automatic = wish not in ("never", "false") and stream.isatty() and os.environ.get("TERM") != "dumb"
        coloured = (wish == "always" or automatic) and not os.environ.get("NO_COLOR")
        return f"\x1b[{_STYLES[style or 'bold']}m{harmless(text)}\x1b[m" if coloured else harmless(text)

    def say(self, text: str = "", style: str | None = None) -> None:
        if not self.as_json:
            print(self._styled(text, style, sys.stdout), flush=True)

    def note(self, text: str, style: str | None = "dim") -> None:
        print(self._styled(text, style, sys.stderr), file=sys.stderr, flush=True)

    def progress(self, text: str) -> None:
        self.note(f"  {text}")

    def field(self, label: str, values: Iterable[str], style: str | None = None, most: int | None = None) -> None:
        """A labelled row, a line for each value, wrapped to the terminal."""
        listed = list(values)
        shown = [*listed[:most], f"and {len(listed) - most} more"] if most and len(listed) > most + 1 else listed
        width = max(shutil.get_terminal_size().columns - _LABEL - 3, 30) if sys.stdout.isatty() else 10**9
        rows = (row for value in shown for line in value.split("\n") for row in _wrapped(line, width))
        for row in rows if not self.as_json else ():
            print(
                f"  {self._styled(label.ljust(_LABEL - 1), 'dim', sys.stdout)} {self._styled(row, style, sys.stdout)}",
                flush=True,
            )
            label = ""

    def finish(self, data: object, following: str | None = None, passed: bool = True) -> int:
        """Ends a command: its JSON object or the next command, and its exit code."""
        if self.as_json:
            print_json(as_data(data) | ({"next": following} if following else {}))
        elif following:
            self.say(f"\nNext: {following}", "bold")
        return 0 if passed else 1

    def ask(self, question: str, default: str = "") -> str:
        print(self._styled(question, "bold", sys.stderr), end=" ", file=sys.stderr, flush=True)
        return sys.stdin.buffer.readline().decode(errors="replace").strip() or default

    def agrees(self, question: str, yes: bool = False) -> bool:
        return yes or (self.interactive and self.ask(f"\n{question} [y/N]").lower() in ("y", "yes"))

    def page(self, text: str) -> None:
        """Through git's pager on a terminal. A pipe often ends at one too, so control codes are always escaped."""
        if not sys.stdout.isatty():
            sys.stdout.write(printable(text))
            return
        own = self.git.setting("pager.forge")
        pager = "cat" if own == "false" else self.git.maybe("var", "GIT_PAGER") or "cat"
        found = shutil.which(pager) or " " in pager
        subprocess.run(
            pager if found else "cat",
            shell=True,
            input=printable(text).encode(),
            env={"LESS": "FRX", "LV": "-c", **os.environ},
        )

    def edit(self, path: str) -> None:
        editor = self.git.maybe("var", "GIT_EDITOR")
        chosen = "GIT_EDITOR" in os.environ
        if editor is None or not (chosen or sys.stdin.isatty()):
            raise ForgeError("there is no terminal for an editor", "Give the new text with -F PATH.")
        if subprocess.run(["sh", "-c", f'{editor} "$@"', editor, path]).returncode:
            raise ForgeError(f"the editor failed: {one_line(editor)}", f"Nothing is committed. The text is in {path}")


def _wrapped(line: str, width: int) -> list[str]:
    if len(line) <= width:
        return [line]
    return textwrap.wrap(line, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
