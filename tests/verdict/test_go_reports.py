"""Results from the real `go test`."""

import re

import pytest
from support import needs

from gitforge.languages.go.reports import REPORTS

pytestmark = [pytest.mark.runners, needs("go", "make")]

PROJECT = {
    "Makefile": "test:\n\tcd mod && go vet ./empty && go test -failfast -vet=off ./...\n",
    "mod/go.mod": "module example.com/shop\n\ngo 1.18\n",
    "mod/a_test.go": """package shop
import ("os"; "testing")
func TestFails(t *testing.T) { t.Fatal("wrong total") }
func TestCases(t *testing.T) {
    t.Run("one two", func(t *testing.T) { t.Log("chatter") })
    t.Run("later", func(t *testing.T) { t.Skip() })
}
func TestStartsNoReporter(t *testing.T) { if os.Getenv("GIT_FORGE_REPORTS") != "" { t.Fail() } }
""",
    "mod/b_test.go": 'package shop\nimport ("os"; "testing")\nfunc TestCrashes(t *testing.T) { os.Exit(3) }\n',
    "mod/broken/a_test.go": "package broken\nvar x = Nowhere\n",
    "mod/broken/b_test.go": "package broken\n",
    "mod/empty/empty.go": "package empty\n",
}


def test_go(heard):
    assert heard(PROJECT, "make test") == {
        "mod/a_test.go::TestFails": "failed",
        "mod/a_test.go::TestCases": "passed",
        "mod/a_test.go::TestCases/one_two": "passed",
        "mod/a_test.go::TestCases/later": "skipped",
        "mod/a_test.go::TestStartsNoReporter": "passed",
        "mod/b_test.go::TestCrashes": "failed",
        "mod/broken/a_test.go": "not loaded",
        "mod/broken/b_test.go": "not loaded",
    }
    assert "wrong total" in heard.trial.reported["mod/a_test.go::TestFails"].message
    assert re.search(REPORTS.missing_name, heard.trial.reported["mod/broken/b_test.go"].message)
    assert heard.trial.ran.code != 0
    assert "--- FAIL: TestFails" in heard.trial.ran.output
    assert "chatter" not in heard.trial.ran.output


def test_each_run_of_go_reports(heard):
    command = "go -C mod test -vet=off -json -run Fails .; go test -vet=off -run Starts mod/a_test.go"
    assert heard(PROJECT, command) == {
        "mod/a_test.go::TestFails": "failed",
        "mod/a_test.go::TestStartsNoReporter": "passed",
    }
    assert '"Action":"fail"' in heard.trial.ran.output
