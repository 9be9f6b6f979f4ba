"""How long a verdict may spend on what it could leave out."""

import time

from gitforge.git import Git

DEFAULT_BUDGET = 120


def budget_for(git: Git, given: int | None) -> int | None:
    """In seconds. Zero means no limit, which is the default in CI."""
    if given is not None:
        return given or None
    is_ci = git.env.get("CI", "").lower() not in ("", "false", "0")
    if git.setting("forge.budget", "0" if is_ci else "") == "0":
        return None
    return git.number("forge.budget", DEFAULT_BUDGET)


class Budget:
    WAY_OUT = "give --budget more seconds, or 0 for no limit"

    def __init__(self, seconds: float | None) -> None:
        self.left = seconds

    @property
    def is_spent(self) -> bool:
        return self.left is not None and self.left <= 0

    def cut(self, seconds: float | None) -> float | None:
        """These, or what is left if that is less. None is no limit."""
        return min((each for each in (seconds, self.left) if each is not None), default=None)

    def spend_since(self, began: float) -> None:
        if self.left is not None:
            self.left -= time.monotonic() - began
