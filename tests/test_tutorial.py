"""The tutorial's own commands, run in order, print what the page shows."""

import re
from pathlib import Path
from typing import NamedTuple

from support import ROOT, Repo

# What differs from one run to the next, and what stands for it.
VARYING = {
    r"\b[0-9a-f]{8,}\b": "<id>",
    r"(?m)^Hooks installed in .*": "Hooks installed in <place>",
    r"(?m)^ +\d+ s\b.*\n": "",  # a slow proof reports its seconds
}

# A command whose output holds one of these exits with 1. All others succeed.
REFUSED = ("git forge: push refused", "Not met")


class Command(NamedTuple):
    script: str
    shown: str


def commands(page):
    """An `sh` block is one script that prints nothing. A `console` block has each command's output below it."""
    for language, block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", page):
        if language == "sh":
            yield Command(block, "")
            continue
        assert language == "console", f"this block would not be run:\n{block}"
        before, *typed = re.split(r"(?m)^\$ ", block)
        assert before == ""
        for text in typed:
            script, _, shown = text.partition("\n")
            yield Command(script, shown)


def steady(output):
    for pattern, stand_in in VARYING.items():
        output = re.sub(pattern, stand_in, output)
    return output.rstrip("\n")


def test_the_tutorial_runs_as_shown(tmp_path):
    start = tmp_path / "tutorial"
    start.mkdir()
    last_folder = tmp_path / "last-folder"
    shell = Repo(start)

    for command in commands((ROOT / "docs/tutorial.md").read_text()):
        is_refused = any(words in command.shown for words in REFUSED)
        script = f"exec 2>&1\ntrap 'pwd >{last_folder}' EXIT\n{command.script}"
        printed = shell.sh(script, code=1 if is_refused else 0)
        assert steady(printed) == steady(command.shown), command.script
        shell = Repo(Path(last_folder.read_text().strip()))

    remote = Repo(start / "shop.git")
    assert remote.git("diff", "--name-only", "main~2", "main").split() == ["shipping.py", "tests/test_shipping.py"]
    assert remote.git("branch", "--format=%(refname:short)").split() == ["forge/_archive", "main"]
