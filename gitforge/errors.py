"""The one error type: what is wrong, and what mends it."""

CHECK_THE_DISK = "Check free space and permissions, then run the command again."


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
