"""The files that make this repository a plugin for coding agents. `scripts/reference` writes them."""

from importlib.metadata import metadata

from gitforge.files import data_text
from gitforge.install.agents import entries, spelled

_NAME = "git-forge"
_SKILL = f"skills/{_NAME}/SKILL.md"


def files() -> dict[str, str]:
    """By path. Gemini CLI takes a repository's root. Claude Code and Codex take the folder that a marketplace names."""
    about = {"name": _NAME, "description": metadata(_NAME)["Summary"]}
    server = {"mcpServers": {_NAME: {"command": "git", "args": ["forge", "mcp"]}}}
    marketplace = {**about, "owner": {"name": "gitforge"}, "plugins": [{**about, "source": "./plugin"}]}
    return {
        ".claude-plugin/marketplace.json": spelled(marketplace),
        "plugin/.claude-plugin/plugin.json": spelled(about),
        "plugin/.mcp.json": spelled(server),
        "plugin/hooks/hooks.json": _hooks("claude"),
        f"plugin/{_SKILL}": data_text("SKILL.md"),
        "gemini-extension.json": spelled({**about, "version": metadata(_NAME)["Version"], **server}),
        "hooks/hooks.json": _hooks("gemini"),
        _SKILL: data_text("SKILL.md"),
    }


def _hooks(agent: str) -> str:
    return spelled({"hooks": {event: [entry] for event, entry in entries(agent).items()}})
