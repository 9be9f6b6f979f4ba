"""Results as plain values, which the command line prints and the MCP tools return."""
