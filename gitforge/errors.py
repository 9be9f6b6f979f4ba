"""The one error type: what is wrong, and what mends it."""

import os

CHECK_THE_DISK = "Check free space and permissions, then run the command again."
IN_A_SANDBOX = (
    "In an agent's sandbox: leave your work uncommitted, for the stop hook to judge; git forge ask still works.\n"
    "For anything else use the MCP tools, or have this command run outside the sandbox."
)


def hint_for_failed_write(folder: str) -> str:
    """Codex's sandbox mounts `.git` read-only."""
    return IN_A_SANDBOX if os.statvfs(folder).f_flag & os.ST_RDONLY else CHECK_THE_DISK


class ForgeError(Exception):
    """Bad input or a bad environment."""

    exit_code = 2

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}\n{self.hint}" if self.hint else self.message


class Refusal(ForgeError):
    """A gate or the review said no."""

    exit_code = 1
