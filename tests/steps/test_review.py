import subprocess
import sys

import pytest
from support import PROJECT, UNIT, trio

from gitforge import markdown
from gitforge.model import contract
from gitforge.steps import review, review_rules
from gitforge.steps.review_rules import File, Finding


@pytest.mark.parametrize(
    ("parts", "file", "start", "blocks"),
    [
        ({"units": [UNIT | {"needs": ["U9"]}]}, File.PLAN, "U1 needs U9, which is no unit", True),
        ({"units": [UNIT | {"needs": ["U1"]}]}, File.PLAN, "needs has a cycle, U1 -> U1", True),
        ({"units": [UNIT | {"proof": ["true"]}]}, File.PLAN, "U1's proof (true) cannot fail", True),
        ({"units": [UNIT | {"paths": ["README.md"]}]}, File.PLAN, "U1's path README.md is not in allow", True),
        ({"allow": ["**"]}, File.CONTRACT, "bounds.allow admits everything", True),
        ({"allow": ["**"], "deny": ["docs/**"]}, File.CONTRACT, "bounds.allow admits everything", False),
        ({"allow": ["readme.md"]}, File.CONTRACT, "bounds.allow has readme.md, but the path is README.md", True),
        ({"allow": ["new.py", "new/**"]}, File.CONTRACT, "bounds.allow has new.py, which does not exist yet", False),
        ({"deny": ["new/**"]}, File.CONTRACT, "bounds.deny has new/**, which matches no file", False),
    ],
)
def test_a_finding_knows_its_file(parts, file, start, blocks):
    (finding,) = review_rules.review(*contract.load(trio(**parts)), PROJECT)
    assert finding.file is file
    assert finding.message.startswith(start)
    assert finding.blocks is blocks


def test_the_report_numbers_findings_across_its_sections():
    report = review.report([Finding(File.PLAN, "broken"), Finding(File.CONTRACT, "odd", blocks=False)])
    assert review.verdict(report) is review.Verdict.FAIL
    assert markdown.write(report) == (
        "# Review: fail\n\n## Blocking\n\n- F1 plan: broken\n\n## Warnings\n\n- F2 contract: odd\n"
    )


def test_warnings_alone_pass_whatever_the_title():
    assert review.verdict(markdown.read("# Review: fail\n## Warnings\n- F1 odd\n")) is review.Verdict.PASS


def test_the_steps_load_without_pydantic():
    script = "import sys, gitforge.steps; print('pydantic' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
