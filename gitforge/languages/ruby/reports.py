"""Results from RSpec, through a file that SPEC_OPTS has it load."""

import shlex

from gitforge.files import data_file
from gitforge.languages import reading
from gitforge.languages.language import Loan
from gitforge.languages.results import Finished, Reports, Result


def _listen(loan: Loan) -> None:
    listener = shlex.quote(str(data_file("rspec_listener.rb")))
    loan.variables["SPEC_OPTS"] = f"{loan.variables.get('SPEC_OPTS', '')} --require {listener}".strip()


def _read(finished: Finished) -> list[Result] | None:
    return reading.streamed(finished, "rspec")


REPORTS = Reports(_listen, _read, missing_name=r"\b(Name|NoMethod|Load)Error\b|unknown keyword")
