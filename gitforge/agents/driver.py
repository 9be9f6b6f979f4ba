"""A coding agent as author and as worker. It only ever gets a throwaway checkout."""

import json
import re
import shlex
import tomllib
from typing import Any

from gitforge import markdown, secrets
from gitforge.agents import shield
from gitforge.drafting.author import GO_ON, Author
from gitforge.errors import ForgeError
from gitforge.files import data_text, fill
from gitforge.git import EMPTY_TREE, Git
from gitforge.steps import grill, research
from gitforge.store.snapshot import Snapshot
from gitforge.text import MIB, Progress, one_line
from gitforge.verdict.checkout import Checkout, for_reading, throwaway


class AgentAuthor(Author):
    def __init__(self, git: Git, name: str, progress: Progress) -> None:
        super().__init__(git, name, progress)
        known = tomllib.loads(data_text("agents.toml"))
        own = git.setting(f"forge.agent.{name}.command")
        if not own and name not in known:
            raise ForgeError(
                f"no agent is named {name!r}",
                f"Use {', '.join(known)}, or define it: git config forge.agent.{name}.command 'COMMAND'",
            )
        self._commands = {"command": own, "ask": git.setting(f"forge.agent.{name}.ask", own)} if own else known[name]
        # A user's command may call any program.
        self._expands_mentions = bool(own) or known[name]["expands_mentions"]

    def _shield(self, checkout: Checkout) -> list[str]:
        """Makes the checkout fit for an agent to start in, and returns the paths that are hidden from it."""
        checkout.env = shield.environment(checkout)
        return shield.hide_files(checkout)

    def _run(self, which: str, checkout: Checkout, prompt: str, schema: str = "{}") -> str:
        """What the agent wrote to its answer file, else what it printed."""
        prompt = secrets.redact(prompt)
        if self._expands_mentions:
            prompt = shield.without_mentions(prompt)
        texts = {"prompt_file": prompt, "schema_file": schema, "answer_file": ""}
        files = {name: checkout.root.parent / name for name in texts}
        for name, text in texts.items():
            files[name].write_text(text, encoding="utf-8")
        values = {name: shlex.quote(str(value)) for name, value in (files | {"schema": schema}).items()}
        command = re.sub(r"\{(\w+)\}", lambda match: values.get(match[1], match[0]), self._commands[which])
        ran = checkout.run(command, self.name, files["prompt_file"], "is working")
        if ran.code != 0:
            said = f"{secrets.redact(ran.answer)[-1000:]}\n{ran.tail(10)}".strip()
            raise ForgeError(f"{self.name} {'timed out' if ran.code is None else f'exited {ran.code}'}:\n{said}", GO_ON)
        return self._unwrap(files["answer_file"].read_text("utf-8", "replace") or ran.answer)

    def _unwrap(self, printed: str) -> str:
        """Claude Code and Gemini wrap the answer in an object of their own, with the tokens used."""
        try:
            outer = json.loads(printed)
            models = outer.get("stats", {}).get("models", {}).values()
            usage = outer.get("usage", {})
            self.tokens["input"] += sum(n for key, n in usage.items() if key.endswith("input_tokens"))
            self.tokens["input"] += sum(model["tokens"].get("prompt", 0) for model in models)
            self.tokens["output"] += usage.get("output_tokens", 0) + sum(
                m["tokens"].get("candidates", 0) for m in models
            )
        except (ValueError, AttributeError, KeyError, TypeError):
            return printed
        inner = next((outer[key] for key in ("structured_output", "result", "response") if outer.get(key)), printed)
        if outer.get("is_error") or outer.get("error"):
            raise ForgeError(f"{self.name} failed: {secrets.redact(str(outer.get('error') or inner))[:400]}", GO_ON)
        return inner if isinstance(inner, str) else json.dumps(inner)

    def complete(self, prompt: str, schema: dict[str, Any], base: str) -> str:
        with for_reading(self.git, base, "agent", self.progress) as checkout:
            self._shield(checkout)
            return self._run("ask", checkout, prompt, json.dumps(schema))

    def work(self, checkout: Checkout, prompt: str) -> str:
        """Lets the agent edit the checkout, and returns the tree that it leaves."""
        hidden = self._shield(checkout)
        self._run("command", checkout, prompt)
        left_out = sorted({*hidden, *shield.SETTINGS})
        for path in left_out:
            if (checkout.root / path).exists():
                self.progress(f"{self.name}: {one_line(path)} is hidden from agents, so what it wrote there is dropped")
        return checkout.snapshot(left_out)

    def spike(self, scope: Snapshot) -> str | None:
        base = scope.header.base
        inputs = "\n\n".join(markdown.fenced(scope.text(name) or "") for name in (grill.FILE, research.FILE))
        with throwaway(self.git, base, (), "agent", self.progress) as checkout:
            tree = self.work(checkout, fill("prompts/spike.md", inputs=inputs))
        patch = self.git.call(
            "-c", "core.quotePath=false", "diff-tree", "-p", "--no-renames", base or EMPTY_TREE, tree
        ).stdout
        if len(patch) > MIB:
            raise ForgeError(f"{self.name}'s spike is over 1 MiB, which is no sketch", GO_ON)
        return secrets.redact(patch.decode(errors="replace").replace("\0", "")) or None
