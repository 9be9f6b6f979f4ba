"""The commands that give each side of a change its own dependencies, where the change alters them."""

from gitforge.git import Git
from gitforge.languages.known import LANGUAGES
from gitforge.verdict.versions import Tree


def for_each_side(git: Git, base: str, head: str) -> dict[str, tuple[str, ...]]:
    """By commit. Empty where the borrowed dependencies serve both."""
    old = Tree(git, base)
    new = Tree(git, head)
    commands = {base: _commands(old, new), head: _commands(new, old)}
    return commands if any(commands.values()) else {}


def _commands(own: Tree, other: Tree) -> tuple[str, ...]:
    installers = [language.dependencies.install for language in LANGUAGES if language.dependencies.install]
    return tuple(command for install in installers for command in install(own, other))
