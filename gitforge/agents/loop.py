"""Has a coding agent work through a run's units. Only accepted attempts reach the work branch, a commit each."""

from collections import Counter

from gitforge.agents import attempts, briefing, joining, unit_journal
from gitforge.agents.attempts import Attempt, Judged, Result
from gitforge.agents.crew import Crew
from gitforge.agents.driver import AgentAuthor
from gitforge.drafting.author import DEFAULT_ATTEMPTS
from gitforge.errors import ForgeError, Refusal
from gitforge.files import fill
from gitforge.gates import asking, validator
from gitforge.gates.run import Run
from gitforge.model import names
from gitforge.model.contract import Unit
from gitforge.store import approvals
from gitforge.store.binding import Bindings
from gitforge.store.branch import refuse_checked_out, swap
from gitforge.store.work import Work
from gitforge.store.work_branch import work_branch
from gitforge.text import Progress, quiet


def build(run: Run, agent: AgentAuthor, progress: Progress = quiet, jobs: int = 1) -> Run:
    """Redoes no finished unit. Up to `jobs` units that do not need each other run side by side."""
    git = run.store.git
    run.require_go()
    ref = f"refs/heads/{work_branch(run.store, run.scope)}"
    # Only a kill or Ctrl-C leaves the agent's name behind, for `--resume` to go on with.
    approvals.approve(git, run.id, agent.name)
    try:
        with Crew(agent, jobs, progress) as crew:
            building = _Building(run, ref, agent.name, crew, progress)
            building.do_units()
            building.mend_what_was_joined()
    except ForgeError:
        approvals.approve(git, run.id)
        raise
    approvals.approve(git, run.id)
    return building.run


class _Building:
    """The one place that moves the work branch and writes to the scope."""

    def __init__(self, run: Run, ref: str, agent: str, crew: Crew, progress: Progress) -> None:
        self.run = run
        self._git = run.store.git
        self._ref = ref
        self._tip = self._git.commit(ref)
        self._agent = agent
        self._crew = crew
        self._progress = progress
        self._most_attempts = self._git.number("forge.attempts", DEFAULT_ATTEMPTS)

    def do_units(self) -> None:
        finished = unit_journal.finished_units(self.run, self._tip)
        self._work_through([unit for unit in self.run.plan.in_order() if unit.id not in finished])

    def mend_what_was_joined(self) -> None:
        """Units that passed side by side may fail together. The one that came last then has to mend that."""
        if self._tip is None:
            return
        work = Work(Bindings(self.run.store), self.run.scope, self._tip)
        joined = [each.trailer(names.UNIT_TRAILER) for each in work.commits if each.trailer(names.JOINED_TRAILER)]
        units = {unit.id: unit for unit in self.run.plan.units}
        if not joined or joined[-1] not in units:
            return
        self.run, validated = validator.current(self.run, work, self._progress)
        if failure := attempts.failure_in(validated):
            unit = units[joined[-1]]
            self._progress(f"joined: {failure.reason}")
            told = fill("prompts/joined.md", reason=f"{failure.reason}\n{failure.details}")
            briefing.keep_feedback(self.run, unit, told)
            self._work_through([unit], is_for_all=True)

    def _work_through(self, waiting: list[Unit], is_for_all: bool = False) -> None:
        """Once one unit cannot go on, nothing new starts, and what is running is still seen to its end."""
        unfinished = {unit.id for unit in waiting}
        failures: Counter[str] = Counter()
        stops: list[ForgeError] = []
        while True:
            for unit in [unit for unit in waiting if unfinished.isdisjoint(unit.needs)]:
                if self._crew.has_room and not stops:
                    refuse_checked_out(self._git, self._ref)
                    self._crew.start(self.run, unit, self._tip, is_for_all)
                    waiting.remove(unit)
            if not self._crew.is_busy:
                break
            try:
                attempt, judged = self._crew.next_finished()
                if self._settle(attempt, judged, failures):
                    unfinished.remove(attempt.unit.id)
                else:
                    waiting.insert(0, attempt.unit)
            except ForgeError as error:
                stops.append(error)
        if stops:
            raise stops[0]

    def _settle(self, attempt: Attempt, judged: Judged, failures: Counter[str]) -> bool:
        """Lands and records an attempt. False if its unit is to be tried again."""
        unit = attempt.unit
        judged = joining.on_top(self.run, attempt, judged, self._tip)
        if judged.commit:
            self._move_to(judged.commit)
        self.run = unit_journal.record(self.run, attempt, judged)
        self._progress(f"{unit.id}: {judged.result} ({judged.reason})")
        if judged.result in (Result.ACCEPTED, Result.UNCHANGED):
            briefing.forget_feedback(self.run, unit)
            return True
        briefing.keep_feedback(self.run, unit, briefing.feedback_on(self.run, attempt, judged))
        name = self.run.scope.name
        options = f"--agent {self._agent}" + (f" --jobs {self._crew.jobs}" if self._crew.jobs > 1 else "")
        if attempt.ask:
            asking.ask(self.run.store, self.run.scope, attempt.ask.why, attempt.ask.allow)
            answer = attempt.ask.next_command(name)
            raise Refusal(
                f"{self._agent} asks, in {unit.id}: {attempt.ask.why}",
                f"Finished units are kept. Answer it: {answer}\nThen go on: git forge run {name} {options}",
            )
        if judged.result is not Result.CONFLICT:  # that is another unit's progress, and no fault of this one
            failures[unit.id] += 1
        if failures[unit.id] >= self._most_attempts:
            last = f"{judged.result}, {judged.reason}"
            raise Refusal(
                f"{self._agent} did not finish {unit.id} in {self._most_attempts} attempts; last: {last}",
                f"Finished units are kept. Try again: git forge run --resume {self.run.id} {options}",
            )
        return False

    def _move_to(self, commit: str) -> None:
        refuse_checked_out(self._git, self._ref)
        if not swap(self._git, self._ref, commit, self._tip):
            raise ForgeError("the work branch moved during the attempt", f"Go on: git forge run --resume {self.run.id}")
        self._tip = commit
