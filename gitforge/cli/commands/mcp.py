"""`git forge mcp`"""

from gitforge.errors import ForgeError


def command() -> int:
    """Serve coding agents over MCP, on stdio."""
    try:
        from gitforge.mcp import server
    except ImportError:
        hint = "Reinstall with it: uv tool install '.[mcp]'"
        raise ForgeError("the MCP server needs the extra `mcp`", hint) from None
    server.run("stdio")
    return 0
