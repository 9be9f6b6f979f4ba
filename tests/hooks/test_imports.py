"""A hook's time is mostly its imports, so the everyday case loads only what it uses."""

import sys

import pytest
from support import FIX

SELDOM_NEEDED = ["languages", "store.attribution", "store.inheritance", "store.lineage", "store.undoing"]


@pytest.mark.parametrize("event", ["pre-push origin origin", "commit-msg .git/COMMIT_EDITMSG", "post-commit"])
def test_stamped_work_inside_its_bounds_loads_little(working, event):
    working.commit("Fix", FIX)
    pushed = f"HEAD {working.git('rev-parse', 'HEAD')} refs/heads/work/login {'0' * 40}\n"
    timings = working.run([sys.executable, "-X", "importtime", "-m", "gitforge", "on", *event.split()], stdin=pushed)
    loaded = {line.rpartition("|")[2].strip() for line in timings.splitlines()}
    assert "gitforge.git" in loaded
    assert [module for module in SELDOM_NEEDED if f"gitforge.{module}" in loaded] == []
