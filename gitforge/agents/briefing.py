"""What a worker is told: its unit, the project's own rules, and what became of its last attempt."""

from pathlib import Path

from gitforge import markdown, secrets
from gitforge.agents import AGENTS
from gitforge.agents.agent import Agent
from gitforge.agents.attempts import Attempt, Judged
from gitforge.files import fill, read_file, write_file
from gitforge.gates.run import Run
from gitforge.git import EMPTY_TREE, Git
from gitforge.model.contract import Unit
from gitforge.model.paths import folder_of, name_of
from gitforge.text import some
from gitforge.verdict.versions import Tree

MOST_PATCH_BYTES = 20_000
MOST_RULES_BYTES = 40_000  # of each file

_INSTRUCTIONS = {name for agent in AGENTS for name in agent.instructions}
_FOLDERS_OF_RULES = {"", *(name for agent in AGENTS for name in agent.settings)}


def prompt(run: Run, unit: Unit, agent: Agent, start: str | None) -> str:
    seal = run.evidence.seal
    feedback = _feedback_file(run, unit)
    return fill(
        "prompts/unit.md",
        unit=unit.id,
        title=unit.title,
        proof=_how_it_is_judged(unit),
        allow=markdown.span_list(seal.bounds.allow),
        create=markdown.span_list(seal.bounds.create) or "none",
        deny=markdown.span_list(seal.bounds.deny) or "nothing",
        goal=markdown.fenced(seal.goal),
        rules=_rules(run.store.git, agent, start or EMPTY_TREE),
        feedback=read_file(feedback) if feedback.exists() else "",
    )


def _how_it_is_judged(unit: Unit) -> str:
    if unit.manual:
        return f"A person will check: {unit.manual}"
    if unit.behaviour == "docs":
        return "Change only docs."
    proof = fill("prompts/proof.md", commands=markdown.span_list(unit.proof)).strip()
    if unit.behaviour == "same":
        return proof
    return f"{proof}\nWrite a test that fails without your change. Every old test must still pass as it is."


def _rules(git: Git, agent: Agent, commit: str) -> str:
    """The files of instructions that its program will not load. Those of a subfolder are only named."""
    tree = Tree(git, commit)
    unloaded = _INSTRUCTIONS.difference(agent.instructions if agent.loads_instructions else ())
    paths = [path for path in tree.entries if name_of(path).casefold() in unloaded]
    general = [path for path in paths if folder_of(path) in _FOLDERS_OF_RULES]
    texts = (tree.blob(path)[:MOST_RULES_BYTES].decode("utf-8-sig", "replace") for path in general)
    parts = [markdown.fenced(text) for text in dict.fromkeys(texts) if text.strip()]
    if local := [markdown.span(path) for path in paths if path not in general]:
        parts.append(f"Before you work in their folders, read {some(local, 20)}.")
    return fill("prompts/rules.md", rules="\n\n".join(parts)) if parts else ""


def _feedback_file(run: Run, unit: Unit) -> Path:
    """It outlasts a kill and an amendment, so that no attempt's work is lost."""
    return Path(run.store.git.local_path("feedback", run.scope.name, f"{unit.id}.md"))


def keep_feedback(run: Run, unit: Unit, text: str) -> None:
    write_file(_feedback_file(run, unit), secrets.redact(text).replace("\0", ""))


def forget_feedback(run: Run, unit: Unit) -> None:
    _feedback_file(run, unit).unlink(missing_ok=True)


def feedback_on(run: Run, attempt: Attempt, judged: Judged) -> str:
    diff = run.store.git.call("diff-tree", "-p", attempt.start or EMPTY_TREE, attempt.tree).stdout
    patch = diff[:MOST_PATCH_BYTES].decode(errors="replace")
    return fill("prompts/feedback.md", reason=f"{judged.reason}\n{judged.details}", patch=markdown.fenced(patch))
