"""Publishing and resuming as library calls."""

import pytest
from support import FIX, STRAY

from gitforge.gates import flow
from gitforge.gates.case import Person
from gitforge.gates.gate import Gate, Ruling, Standing
from gitforge.gates.run import Run
from gitforge.store.binding import Bindings
from gitforge.store.work import require_work

MANUAL = {"id": "U1", "title": "Docs", "covers": ["R1"], "manual": "read it"}


class Agreeable(Person):
    def __init__(self):
        self.asked = []

    def can_answer(self):
        return True

    def signs_off(self, finding):
        self.asked.append(finding.units)
        return True

    def approves(self, tree, destination):
        self.asked.append(str(destination))
        return True


def run_and_work(repo):
    store = repo.store
    scope = store.resolve("login")
    return Run.of(store, scope), require_work(Bindings(store), scope)


def test_with_nobody_to_ask_proven_work_is_parked(working, origin, capsys):
    working.commit("Fix", FIX)
    case = flow.publish_work(*run_and_work(working), Person())
    assert case.parked
    assert list(case.stopped_by) == ["publish"]
    assert "work/login" not in origin.refs()
    assert capsys.readouterr() == ("", "")


def test_resuming_asks_nobody_and_pushes_nothing(working, origin):
    working.commit("Fix", FIX)
    person = Agreeable()
    assert flow.resume(*run_and_work(working), person).parked
    assert person.asked == []
    assert "work/login" not in origin.refs()


def test_a_failed_proof_stops_the_gates_after_it(working):
    working.commit("Not the fix", {"tests/x": ""})
    case = flow.publish_work(*run_and_work(working), Agreeable())
    assert list(case.stopped_by) == ["proof", "validator", "publish"]
    assert not case.parked


def test_the_proof_runs_twice_each_way(repo, origin, tmp_path):
    repo.seal(
        units=[
            MANUAL | {"id": "U2"},
            {
                "id": "U1",
                "title": "Fix",
                "covers": ["R1"],
                "proof": [f"echo >>{tmp_path}/runs; grep -q 429 src/shop/auth.py"],
            },
        ]
    )
    repo.start()
    repo.commit("Fix", FIX)
    flow.resume(*run_and_work(repo), Person())
    assert (tmp_path / "runs").read_text() == "\n" * 4


@pytest.mark.parametrize(("files", "questions"), [(FIX, [["U1"], "origin/work/login"]), (FIX | STRAY, [])])
def test_a_person_is_asked_only_what_can_publish_the_work(repo, origin, files, questions):
    repo.seal(units=[MANUAL])
    repo.start()
    repo.commit("Work", files)
    person = Agreeable()
    flow.publish_work(*run_and_work(repo), person)
    assert person.asked == questions
    assert ("work/login" in origin.refs()) == bool(questions)


def test_a_further_gate_holds_up_publishing(working, origin, monkeypatch):
    def needs_a_changelog(case):
        if any(change.path == "CHANGES.md" for change in case.work.changes):
            return Ruling(Standing.PASSED)
        return Ruling(Standing.FAILED, "add a line to CHANGES.md")

    monkeypatch.setattr(flow, "GATES", (Gate("changelog", needs_a_changelog), *flow.GATES))
    working.commit("Fix", FIX)
    case = flow.publish_work(*run_and_work(working), Agreeable())
    assert case.stopped_by["changelog"] == "add a line to CHANGES.md"
    assert "work/login" not in origin.refs()
