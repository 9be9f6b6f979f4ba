"""Chooses the author of the steps: a model, a coding agent, or none."""

from gitforge.drafting.author import Author
from gitforge.errors import ForgeError
from gitforge.git import Git
from gitforge.text import Progress, quiet


def choose(
    git: Git, model: str | None = None, agent: str | None = None, offline: bool = False, progress: Progress = quiet
) -> Author | None:
    """The author that the user asked for, by a flag or in git config. A key in the environment asks for none."""
    flags = [flag for flag in (model, agent, offline) if flag]
    if len(flags) > 1:
        raise ForgeError("--model, --agent and --offline exclude each other", "Give one of them.")
    if not flags:
        model = git.setting("forge.model")
        agent = git.setting("forge.agent")
    if model:
        from gitforge.drafting.model_author import ModelAuthor

        return ModelAuthor(git, model, progress)
    if agent:
        from gitforge.agents.driver import AgentAuthor

        return AgentAuthor(git, agent, progress)
    return None
