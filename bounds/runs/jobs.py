"""A job, what comes back from it, and the protocol of the backends that run it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Protocol

import numpy as np
import psutil
from numpy.typing import NDArray

from bounds.errors import InputError, require
from bounds.runs.noise import Noise
from bounds.runs.problems import Problem
from bounds.statements import rules

BACKENDS = ("numba", "torch")
DTYPES = ("float32", "float64")
Progress = Callable[[float], None]


@dataclass(frozen=True, eq=False)
class Job:
    """`replicas` independent runs of K steps. `settings.weight_decay` may hold one value for each."""

    problem: Problem
    noise: Noise
    rule: rules.Rule | rules.Method
    settings: rules.Settings
    K: int
    replicas: int
    seed: int = 0
    dtype: str = "float64"
    checkpoints: int = 2

    @property
    def lanes(self) -> int:
        return self.replicas * self.problem.d

    @property
    def steps(self) -> NDArray[np.int64]:
        """The steps after which the run is recorded: from 1 to K, evenly on a logarithmic scale."""
        between = self.K ** np.linspace(0, 1, self.checkpoints)[:-1]
        return np.unique([1, *between.round().astype(np.int64), self.K])

    @property
    def adamw(self) -> rules.Rule:
        """The rule whose conventions fill `hyper`. SGD reads only the learning rate from it."""
        return self.rule if isinstance(self.rule, rules.Rule) else rules.THEOREM

    @property
    def hyper(self) -> rules.Hyper:
        return self.adamw.hyper(self.settings, math.sqrt)


@dataclass(frozen=True, eq=False)
class Trace:
    """What a job recorded. `l1` and `x` have a row for each of `steps` and a column for each replica."""

    steps: NDArray[np.int64]
    l1: NDArray[np.float64]
    """The running mean (1/k) Σ ‖∇f(xᵗ)‖₁ over t ≤ k."""
    x: NDArray[np.float64]
    """The first coordinate of xᵏ⁺¹."""
    x_last: NDArray[np.float64]
    """The whole of xᴷ⁺¹, in the first replica."""
    max_abs_x: float
    """The largest ‖xᵏ‖∞ over k ≤ K, in any replica."""

    @property
    def metric(self) -> NDArray[np.float64]:
        """Each replica's (1/K) Σₖ ‖∇f(xᵏ)‖₁."""
        return np.asarray(self.l1[-1])

    @property
    def frozen(self) -> float:
        """‖∇f(x¹)‖₁: the metric of an optimizer that never moves."""
        return float(self.l1[0, 0])


class Backend(Protocol):
    """A module that runs jobs."""

    def execute(self, job: Job, device: str, threads: int | None, progress: Progress) -> Trace:
        """Run `job`, and tell `progress` now and then the share that is done."""


def simulate(
    job: Job,
    backend: str = "numba",
    device: str = "cpu",
    threads: int | None = None,
    progress: Progress | None = None,
) -> Trace:
    """Run a job as it is given, with no theorem in sight. By default it uses every core."""
    if backend not in BACKENDS:
        raise InputError("backend", f"must be {' or '.join(BACKENDS)}, not {backend!r}")
    if backend == "torch":
        require("torch", "torch")
    if job.K >= 2**62 or job.lanes >= 2**62:
        raise InputError("K" if job.lanes < job.K else "replicas", "a run cannot count beyond 2⁶²")
    _check_dtype(job)
    module: Backend = import_module(f"bounds.runs.{backend}_backend")
    return module.execute(job, device, threads, progress or (lambda share: None))


def check_memory(name: str, needed: int, free: int | None = None) -> None:
    """Refuse a run that needs more bytes than are free. `name` is the argument to blame."""
    free = psutil.virtual_memory().available if free is None else free
    if needed > free:
        raise InputError(name, f"this run needs about {needed / 1e9:.3g} GB, and {free / 1e9:.3g} GB is free")


def _check_dtype(job: Job) -> None:
    if job.dtype not in DTYPES:
        raise InputError("dtype", f"must be {' or '.join(DTYPES)}, not {job.dtype!r}")
    if fault := _fault(job, job.dtype):
        remedy = "no dtype is wide enough" if _fault(job, DTYPES[-1]) else f"{DTYPES[-1]} would do"
        raise InputError("dtype", f"{job.dtype} {fault}: {remedy}")


def _fault(job: Job, dtype: str) -> str | None:
    """Why a run in `dtype` would be a run of something else."""
    real, limits = np.dtype(dtype).type, np.finfo(dtype)
    problem, (lr, one_minus_theta, one_minus_beta, epsilon, _) = job.problem, job.settings
    squares = (problem.L * problem.gap / problem.d, problem.gap / problem.L / problem.d, job.noise.variance)
    room = float(limits.tiny / limits.eps)
    if not all(room < size < 1 / room for size in (*squares, epsilon, problem.L, abs(lr)) if size):
        return "cannot hold numbers of this size"
    for symbol, complement in (("θ", one_minus_theta), ("β", one_minus_beta)):
        if real(1 - complement) == 1:
            return f"rounds {symbol} = 1 − {complement:.3g} to 1"
    if 0 < abs(lr) * math.sqrt(one_minus_theta) < limits.eps * problem.x1_max:  # a step that noise drives
        return f"rounds away steps of lr = {lr:.3g} from weights of {problem.x1_max:.3g}"
    return None
