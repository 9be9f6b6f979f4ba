"""The trials of an earlier verdict. One serves again for the same command on the same files."""

import hashlib
from collections.abc import Collection

from gitforge.git import Entry, Git
from gitforge.verdict.hearing import Job
from gitforge.verdict.trial import Trial
from gitforge.verdict.versions import Replacement, Tree

_MOST_OUTPUT = 20_000


class Trials(dict[str, Trial]):
    """By a digest of all that each depends on."""


class Memory:
    def __init__(self, git: Git, earlier: Trials, unread: Collection[str]) -> None:
        """No test reads the `unread` files."""
        self._git = git
        self._earlier = earlier
        self._unread = unread
        self._files: dict[str, dict[str, Entry]] = {}  # by commit
        self.used = Trials()

    def _key(self, job: Job, runs_tests: bool) -> str:
        version = job.version
        if version.commit not in self._files:
            self._files[version.commit] = Tree(self._git, version.commit).entries
        files: dict[str, Replacement] = {**self._files[version.commit], **dict(version.replaced)}
        left_out = self._unread if runs_tests else ()
        seen = sorted((path, file) for path, file in files.items() if file is not None and path not in left_out)
        return hashlib.sha256(ascii((seen, job.command, job.repeat, job.order)).encode()).hexdigest()

    def recall(self, job: Job, runs_tests: bool) -> Trial | None:
        key = self._key(job, runs_tests)
        if key in self._earlier:
            self.used[key] = self._earlier[key]
        return self._earlier.get(key)

    def keep(self, job: Job, runs_tests: bool, trial: Trial) -> None:
        key = self._key(job, runs_tests)
        if not trial.timed_out and len(trial.ran.output) <= _MOST_OUTPUT:
            self.used[key] = trial
        elif not trial.timed_out and trial.reported is not None:  # with no report, all of the output is read
            self.used[key] = trial._replace(ran=trial.ran._replace(output=trial.ran.output[-_MOST_OUTPUT:]))
