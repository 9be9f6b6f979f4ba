"""What came of running one command."""

from typing import NamedTuple

from gitforge.languages.orders import Told
from gitforge.languages.results import Result, State
from gitforge.verdict.shell import Ran


class Trial(NamedTuple):
    """One command, run once on one version."""

    command: str
    ran: Ran
    reported: dict[str, Result] | None  # by id; None if the command started no runner that we know
    seconds: float
    told: Told = Told()

    @property
    def passed(self) -> bool:
        """Whether any test did. With no report, the command is one opaque test."""
        if self.reported is None:
            return self.ran.code == 0
        return any(result.state is State.PASSED for result in self.reported.values())

    @property
    def failed(self) -> bool:
        """Whether any test did."""
        if self.reported is None:
            return self.ran.code != 0
        return any(result.failed for result in self.reported.values())

    @property
    def timed_out(self) -> bool:
        return self.ran.code is None

    @property
    def did_not_start(self) -> bool:
        """By the shell's codes for a command that it cannot find or run."""
        return self.ran.code in (126, 127)

    @property
    def why_not_run(self) -> str:
        """Why it says nothing about the code, whatever its exit code. Empty if it does say something."""
        if self.timed_out:
            return "timed out; forge.timeout sets the limit in seconds"
        if self.did_not_start:
            return f"its command was not found or not understood (exit {self.ran.code})"
        return "" if self.passed or self.failed else "no test ran"

    @property
    def fails_outside_tests(self) -> bool:
        """Such as by a crash, a coverage threshold, or a linter in the same script."""
        return self.ran.code != 0 and not self.failed
