"""Run an optimizer on a problem with known constants, and judge the run against a bound.

Numba and torch are imported only when a job needs them.
"""

from bounds.runs import problems
from bounds.runs.jobs import Backend, Job, Trace, simulate
from bounds.runs.named import PROBLEMS
from bounds.runs.noise import NOISES, Noise, two_point
from bounds.runs.problems import Problem
from bounds.runs.results import RunResult
from bounds.runs.running import METHODS, run
from bounds.runs.toy import ToyResult, toy_experiment

__all__ = [
    "METHODS",
    "NOISES",
    "PROBLEMS",
    "Backend",
    "Job",
    "Noise",
    "Problem",
    "RunResult",
    "ToyResult",
    "Trace",
    "problems",
    "run",
    "simulate",
    "toy_experiment",
    "two_point",
]
