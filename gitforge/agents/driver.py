"""Runs a coding agent, as an author or as a worker. It only ever gets a throwaway checkout."""

import json
import re
import shlex
from typing import Any, NamedTuple

from gitforge import markdown, secrets
from gitforge.agents import shield
from gitforge.agents.agent import Json, Reply
from gitforge.agents.configured import agent_named
from gitforge.drafting.author import GO_ON, Author
from gitforge.errors import ForgeError
from gitforge.files import fill
from gitforge.gates import asking
from gitforge.git import EMPTY_TREE, Git
from gitforge.languages.reading import json_object
from gitforge.model import names
from gitforge.store.asks import Ask
from gitforge.store.snapshot import Snapshot
from gitforge.text import MIB, Progress, one_line
from gitforge.verdict.checkout import Checkout, Needs, for_reading, throwaway


class Left(NamedTuple):
    """What an agent leaves in a checkout."""

    tree: str
    ask: Ask | None
    refused_edits: list[str]


class AgentAuthor(Author):
    def __init__(self, git: Git, name: str, progress: Progress) -> None:
        super().__init__(git, name, progress)
        self.program = agent_named(git, name)

    def complete(self, prompt: str, schema: dict[str, Any], base: str) -> str:
        with for_reading(self.git, base, "agent", self.progress) as checkout:
            shield.protect(checkout)
            return self._run(self.program.ask_command, checkout, prompt, json.dumps(schema)).text

    def work(self, checkout: Checkout, prompt: str) -> Left:
        """Lets the agent edit the checkout."""
        hidden = shield.protect(checkout)
        reply = self._run(self.program.work_command, checkout, prompt)
        ask = asking.take_note(checkout.root)
        left_out = sorted({*hidden, *shield.SETTINGS})
        for path in left_out:
            if (checkout.root / path).exists():
                self.progress(f"{self.name}: {one_line(path)} is hidden from agents, so what it wrote there is dropped")
        refused = [(checkout.root / path).resolve() for path in reply.refused_edits]
        inside = [str(path.relative_to(checkout.root)) for path in refused if path.is_relative_to(checkout.root)]
        return Left(checkout.snapshot(left_out), ask, inside)

    def spike(self, scope: Snapshot) -> str | None:
        base = scope.header.base
        inputs = "\n\n".join(markdown.fenced(scope.text(name) or "") for name in (names.GRILL, names.RESEARCH))
        with throwaway(self.git, base, Needs(), "agent", self.progress) as checkout:
            tree = self.work(checkout, fill("prompts/spike.md", inputs=inputs)).tree
        diff = ("-c", "core.quotePath=false", "diff-tree", "-p", "--no-renames")
        patch = self.git.call(*diff, base or EMPTY_TREE, tree).stdout
        if len(patch) > MIB:
            raise ForgeError(f"{self.name}'s spike is over 1 MiB, which is no sketch", GO_ON)
        return secrets.redact(patch.decode(errors="replace").replace("\0", "")) or None

    def _run(self, template: str, checkout: Checkout, prompt: str, schema: str = "{}") -> Reply:
        """What the agent wrote to its answer file, else what it printed."""
        prompt = secrets.redact(prompt)
        if self.program.expands_mentions:
            prompt = shield.without_mentions(prompt)
        folder = checkout.root.parent
        values = {"schema": schema}
        for name, text in {"prompt_file": prompt, "schema_file": schema, "answer_file": ""}.items():
            (folder / name).write_text(text, encoding="utf-8")
            values[name] = str(folder / name)
        ran = checkout.run(_filled(template, values), self.name, folder / "prompt_file", "is working")
        answer = (folder / "answer_file").read_text("utf-8", "replace")
        reply = self._unwrapped(ran.answer)
        self.tokens.add(reply.input_tokens, reply.output_tokens)
        if reply.failed:
            raise ForgeError(f"{self.name} failed: {one_line(secrets.redact(reply.text), 400)}", GO_ON)
        if ran.code != 0:
            ending = "timed out" if ran.code is None else f"exited {ran.code}"
            said = f"{secrets.redact(ran.answer)[-1000:]}\n{ran.tail(10)}".strip()
            raise ForgeError(f"{self.name} {ending}:\n{said}", GO_ON)
        return self._unwrapped(answer) if answer else reply

    def _unwrapped(self, printed: str) -> Reply:
        """What is not JSON of the shape that its program prints is the answer itself."""
        try:
            return self.program.unwrap(_objects_in(printed)) or Reply(printed)
        except (AttributeError, LookupError, TypeError):
            return Reply(printed)


def _objects_in(printed: str) -> list[Json]:
    """One, a list of them, or one on each line."""
    try:
        whole = json.loads(printed)
    except ValueError:
        return [record for line in printed.split("\n") if (record := json_object(line))]
    return whole if isinstance(whole, list) else [whole]


def _filled(template: str, values: dict[str, str]) -> str:
    """Other braces are the shell's."""
    placeholder = r"\{(" + "|".join(values) + r")\}"
    return re.sub(placeholder, lambda match: shlex.quote(values[match[1]]), template)
