"""Each job here is a Python expression, and the function is `eval`."""

import os
import random

import pytest

from gitforge.survey import workers

OWN_ID = "__import__('os').getpid()"


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 3)


def evaluated(expressions):
    return list(workers.results(eval, iter(expressions)))


@pytest.mark.parametrize("count", [0, 1, 5, 6, 7, 40])
def test_results_come_in_the_order_of_the_jobs(count):
    rng = random.Random(count)
    texts = [str(number) * rng.randrange(100_000) for number in range(count)]
    assert evaluated(map(repr, texts)) == texts


def test_a_few_jobs_start_no_process():
    assert set(evaluated([OWN_ID] * 5)) == {os.getpid()}


def test_each_core_gets_a_process_and_none_is_left():
    process_ids = set(evaluated([OWN_ID] * 9))
    assert len(process_ids) == 3
    for process_id in process_ids:
        with pytest.raises(ProcessLookupError):
            os.kill(process_id, 0)


def test_the_jobs_of_a_dead_worker_are_still_done():
    dying = f"{OWN_ID} == {os.getpid()} or __import__('os')._exit(1)"
    assert evaluated(["0", dying, *map(str, range(2, 12))]) == [0, True, *range(2, 12)]


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        evaluated(["1"] * 8 + ["1 / 0"])


def test_a_worker_imports_nothing_from_the_repository(tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("open('imported', 'w')\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend("")
    assert os.getpid() not in evaluated([OWN_ID] * 6)
    assert not (tmp_path / "imported").exists()
