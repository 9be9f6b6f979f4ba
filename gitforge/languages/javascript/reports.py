"""Results from jest, vitest, mocha and `node --test`, through a module that every Node loads; and from bun."""

import json
import shutil

from gitforge.files import data_file
from gitforge.languages import reading, wrappers
from gitforge.languages.javascript import bun
from gitforge.languages.language import Loan
from gitforge.languages.results import Finished, Reports, Result


def _listen(loan: Loan) -> None:
    listeners = shutil.copytree(data_file("node"), loan.root.parent / "node")
    preload = "--require " + json.dumps(str(listeners / "preload.cjs"), ensure_ascii=False)
    loan.variables["NODE_OPTIONS"] = f"{preload} {loan.variables.get('NODE_OPTIONS', '')}".strip()
    if node := loan.which("node"):
        launcher = str(listeners / "node_test.cjs")
        wrapper = wrappers.first_on_path(loan, "node")
        wrappers.write_script(wrapper, "node.sh", real=node, preload=preload, launcher=launcher)
    wrappers.wrap(loan, "bun", bun.__name__)


def _read(finished: Finished) -> list[Result] | None:
    from_node = reading.streamed(finished, "node")
    from_bun = bun.read(finished)
    if from_node is None:
        return from_bun
    return from_node + (from_bun or [])


REPORTS = Reports(
    _listen,
    _read,
    missing_name=(
        r"is not (a function|a constructor|defined)\b|Cannot find (module|package)|Failed to (load url|resolve import)"
        r"|does not provide an export|(Named e|E)xport (named )?'\w+' not found|\bTS(2304|2305|2307|2339|2724)\b"
    ),
)
