import signal
import threading
import tracemalloc
from dataclasses import replace

import pytest

from bounds import InputError
from bounds.runs import NOISES, Job, problems, simulate
from bounds.statements.rules import THEOREM, Settings

SETTINGS = Settings(0.01, 0.1, 0.05, 0.01, 0.0)
JOB = Job(problems.quadratic(8), NOISES["rademacher"], THEOREM, SETTINGS, K=10, replicas=64)


@pytest.mark.parametrize(
    ("changes", "dtype", "message"),
    [
        ({"one_minus_theta": 1e-9}, "float32", "float32 rounds θ = 1 − 1e-09 to 1: float64 would do"),
        ({"one_minus_beta": 1e-9}, "float32", "rounds β .* float64 would do"),
        ({"one_minus_theta": 1e-20}, "float32", "no dtype is wide enough"),
        ({"one_minus_theta": 1e-20}, "float64", "no dtype is wide enough"),
        ({"epsilon": 1e-50}, "float32", "cannot hold numbers of this size: float64 would do"),
        ({"lr": 1e-8}, "float32", "rounds away steps .* float64 would do"),
        ({}, "bfloat16", "must be float32 or float64"),
    ],
)
def test_a_dtype_that_would_change_the_run_is_refused(changes, dtype, message, where):
    job = replace(
        JOB, problem=problems.quadratic(8, x1=1), settings=SETTINGS._replace(**changes), dtype=dtype
    )
    with pytest.raises(InputError, match=message):
        simulate(job, **where)


def test_a_run_that_cannot_fit_is_refused_with_the_estimate(where):
    with pytest.raises(
        InputError, match=r"replicas: this run needs about [\d.e+]+ GB, and [\d.e+]+ GB is free"
    ):
        simulate(replace(JOB, replicas=10**13), **where)


def test_memory_does_not_grow_with_k():
    def peak(K):
        tracemalloc.start()
        simulate(replace(JOB, K=K, replicas=1))
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    simulate(JOB)
    assert peak(3_000_000) < 2 * peak(30)


def test_ctrl_c_stops_a_run_that_would_take_years(where):
    shares, threads = [], threading.active_count()

    def press(share):
        shares.append(share)
        if share:
            signal.raise_signal(signal.SIGINT)

    K = 10**15 if where["backend"] == "numba" else 4000  # a longer torch run would first be compiled
    with pytest.raises(KeyboardInterrupt):
        simulate(replace(JOB, K=K), progress=press, **where)
    assert 0 < shares[-1] < 1
    assert threading.active_count() <= threads
