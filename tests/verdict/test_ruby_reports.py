"""Results from the real RSpec."""

import re
import shutil

import pytest

from gitforge.languages.ruby.reports import REPORTS

pytestmark = [pytest.mark.runners, pytest.mark.skipif(not shutil.which("rspec"), reason="needs rspec")]

PROJECT = {
    ".rspec": "--fail-fast --format documentation --require spec_helper\n",
    "spec/spec_helper.rb": "",
    "spec/broken_spec.rb": "RSpec.describe Nowhere do end\n",
    "spec/cart_spec.rb": """
RSpec.describe "cart" do
  it("fails") { raise 'wrong "total"' }
  xit("later") {}
  it("known") { pending; raise }
  context("empty") { it { expect(rand).to be < 1 } }
  it("starts no reporter") { expect(ENV["GIT_FORGE_REPORTS"]).to be_nil }
end
""",
}


def test_rspec(heard):
    assert heard(PROJECT, "rspec") == {
        "spec/broken_spec.rb": "not loaded",
        "spec/cart_spec.rb::cart > fails": "failed",
        "spec/cart_spec.rb::cart > later": "skipped",
        "spec/cart_spec.rb::cart > known": "skipped",
        "spec/cart_spec.rb::cart > empty": "passed",
        "spec/cart_spec.rb::cart > starts no reporter": "passed",
    }
    assert 'wrong "total"' in heard.trial.reported["spec/cart_spec.rb::cart > fails"].message
    assert re.search(REPORTS.missing_name, heard.trial.reported["spec/broken_spec.rb"].message)
    assert heard.trial.ran.code != 0
