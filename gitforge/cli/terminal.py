"""All that reaches the terminal. Results go to stdout; progress and questions to stderr."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Iterable
from typing import IO, Literal

from gitforge.errors import ForgeError
from gitforge.git import Git
from gitforge.text import News, as_data, harmless, one_line, printable

Style = Literal["bold", "dim", "bad", "good", "wait"]

_COLOUR_CODES: dict[Style, int] = {"bold": 1, "dim": 2, "bad": 31, "good": 32, "wait": 33}
_CLEAR_LINE = "\r\x1b[K"
_LABEL_WIDTH = 8
_MARGINS = 4
_NARROWEST_VALUE = 30


def print_json(data: object) -> None:
    # The escape changes no value, and keeps a CI system from reading `##[error]` in a string as a command.
    print(json.dumps(data, indent=2).replace("##", "#\\u0023"), flush=True)


class Terminal:
    def __init__(self, git: Git, as_json: bool = False, no_input: bool = False) -> None:
        self.git = git
        self.as_json = as_json
        self.interactive = not (no_input or as_json) and sys.stdin.isatty() and sys.stderr.isatty()
        self._has_a_passing_line = False

    def _takes_colour(self, stream: IO[str]) -> bool:
        wish = self.git.setting("color.forge") or self.git.setting("color.ui", "auto")
        if os.environ.get("NO_COLOR") or wish in ("never", "false"):
            return False
        return wish == "always" or (stream.isatty() and os.environ.get("TERM") != "dumb")

    def _styled(self, text: str, style: Style | None, stream: IO[str]) -> str:
        if style and text and self._takes_colour(stream):
            return f"\x1b[{_COLOUR_CODES[style]}m{harmless(text)}\x1b[m"
        return harmless(text)

    def say(self, text: str = "", style: Style | None = None) -> None:
        if not self.as_json:
            print(self._styled(text, style, sys.stdout), flush=True)

    def note(self, text: str, style: Style | None = "dim") -> None:
        # In one write, since threads may report at once.
        print(f"{self._styled(text, style, sys.stderr)}\n", end="", file=sys.stderr, flush=True)

    def progress(self, text: str) -> None:
        self.note(f"  {text}")

    def passing_progress(self, text: str) -> None:
        """On a terminal, each line takes the place of the last, so that the result has the screen."""
        if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb" or isinstance(text, News):
            self.end_progress()
            self.progress(text)
            return
        self._has_a_passing_line = True
        line = f"  {text}"
        width = shutil.get_terminal_size().columns - 1
        print(_CLEAR_LINE + self._styled(line[:width], "dim", sys.stderr), end="", file=sys.stderr, flush=True)

    def end_progress(self) -> None:
        if self._has_a_passing_line:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)

    def field(self, label: str, values: Iterable[str], style: Style | None = None, most: int | None = None) -> None:
        """A labelled row, a line for each value, wrapped to the terminal. With no values there is no row."""
        if self.as_json:
            return
        shown = list(values)
        if most and len(shown) > most + 1:
            shown[most:] = [f"and {len(shown) - most} more"]
        for value in shown:
            for line in _wrapped(value):
                shown_label = self._styled(label.ljust(_LABEL_WIDTH), "dim", sys.stdout)
                print(f"  {shown_label} {self._styled(line, style, sys.stdout)}", flush=True)
                label = ""

    def row(self, label: str, value: str | None, style: Style | None = None) -> None:
        """A field of one value, unless that is empty."""
        if value:
            self.field(label, [value], style)

    def finish(self, result: object, following: str | None = None, passed: bool = True) -> int:
        """Ends a command: its JSON object or the next command, and its exit code."""
        if self.as_json:
            data = as_data(result)
            if following:
                data["next"] = following
            print_json(data)
        elif following:
            self.say(f"\nNext: {following}", "bold")
        return 0 if passed else 1

    def ask(self, question: str, default: str = "") -> str:
        print(self._styled(question, "bold", sys.stderr), end=" ", file=sys.stderr, flush=True)
        return sys.stdin.buffer.readline().decode(errors="replace").strip() or default

    def agrees(self, question: str, yes: bool = False) -> bool:
        if yes:
            return True
        return self.interactive and self.ask(f"\n{question} [y/N]").lower() in ("y", "yes")

    def page(self, text: str) -> None:
        """Through git's pager on a terminal. A pipe often ends at one too, so control codes are always escaped."""
        text = printable(text)
        if sys.stdout.isatty():
            subprocess.run(
                self._pager(), shell=True, input=text.encode(), env={"LESS": "FRX", "LV": "-c", **os.environ}
            )
        else:
            sys.stdout.write(text)

    def _pager(self) -> str:
        if self.git.setting("pager.forge") == "false":
            return "cat"
        pager = self.git.maybe("var", "GIT_PAGER") or "cat"
        has_arguments = " " in pager
        return pager if has_arguments or shutil.which(pager) else "cat"

    def edit(self, path: str) -> None:
        editor = self.git.maybe("var", "GIT_EDITOR")
        can_run = "GIT_EDITOR" in os.environ or sys.stdin.isatty()
        if editor is None or not can_run:
            raise ForgeError("there is no terminal for an editor", "Give the new text with -F PATH.")
        if subprocess.run(["sh", "-c", f'{editor} "$@"', editor, path]).returncode:
            raise ForgeError(f"the editor failed: {one_line(editor)}", f"Nothing is committed. The text is in {path}")


def _wrapped(value: str) -> list[str]:
    if not sys.stdout.isatty():
        return value.split("\n")
    width = max(shutil.get_terminal_size().columns - _LABEL_WIDTH - _MARGINS, _NARROWEST_VALUE)
    wrapper = textwrap.TextWrapper(width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    lines = []
    for line in value.split("\n"):
        lines += wrapper.wrap(line) if len(line) > width else [line]
    return lines
