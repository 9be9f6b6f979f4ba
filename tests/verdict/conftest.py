import pytest

from gitforge.git import Git
from gitforge.text import quiet
from gitforge.verdict.bench import Bench
from gitforge.verdict.checkout import Needs


@pytest.fixture
def heard(empty):
    """Commits some files, runs a command on them as a verdict would, and gives each test's state by its id."""

    def run(files, command, **options):
        empty.commit("Files", files)
        head = empty.git("rev-parse", "HEAD")
        with Bench(Git.open(empty.path), head, head, Needs(), "test", quiet) as bench:
            run.trial = bench.run(bench.head, command, "test", **options)
        assert run.trial.reported is not None, run.trial.ran.output
        return {test: result.state for test, result in run.trial.reported.items()}

    return run
