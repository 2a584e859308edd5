"""The Numba backend: cuts a job into tasks, and runs them on all cores.

The cuts depend on the job alone, and the tasks' sums are added in order. So the threads change no digit.
"""

from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numba
import numpy as np

from bounds.errors import InputError
from bounds.runs import laws
from bounds.runs.fillers import gradient_filler, noise_filler
from bounds.runs.jobs import Job, Progress, Trace, check_memory
from bounds.runs.kernel import BLOCK, DONE, MARGIN, STOP, TABLE, kernel
from bounds.runs.terms import PARAMETERS, Terms
from bounds.statements import rules

_MOST_TASKS = 256
_LEAST_TASK = 2**21  # coordinate-steps: about a millisecond


def execute(job: Job, device: str, threads: int | None, progress: Progress) -> Trace:
    if device != "cpu":
        raise InputError("device", f"the numba backend runs on the cpu: {device!r} needs the torch backend")
    problem, noise, d, steps = job.problem, job.noise, job.problem.d, job.steps
    table = problem.gradient.table if isinstance(problem.gradient, Terms) else np.zeros((0, PARAMETERS, 1))
    width = _width(job)
    blocks = max(-(-job.lanes // (width * _MOST_TASKS)), _LEAST_TASK // (width * job.K), 1)
    firsts = range(0, job.lanes, blocks * width)
    threads = min(threads or numba.config.NUMBA_NUM_THREADS, len(firsts))
    room = max(width, BLOCK)
    shape = (TABLE + max(1, len(table)) * PARAMETERS, -(-room // MARGIN) * MARGIN + MARGIN)
    records = 4 * len(steps) * job.replicas
    scratch = 3 * d + threads * (shape[0] + 3) * shape[1]
    check_memory("replicas" if records > scratch else "d", 8 * (records + scratch))

    advance = kernel(job.dtype, width > BLOCK)
    common = (
        gradient_filler(problem, job.dtype),
        noise_filler(noise.law),
        problem.x1,
        np.broadcast_to(table, (*table.shape[:2], d)),
        np.broadcast_to(noise.sigma(d), d),
        np.broadcast_to(np.asarray(job.settings.weight_decay, dtype=float), job.replicas),
        noise.parameters,
        noise.relative,
        rules.Hyper._make(map(float, job.hyper._replace(weight_decay=0))),
        job.adamw.initial_mass,
        job.rule == rules.SGD,
        laws.seed_key(job.seed),
    )
    sums, path = np.zeros((2, len(steps), job.replicas))
    x_last, signals = np.empty(d), np.zeros((len(firsts), 2))

    def task(first: int, signal: Any) -> tuple[float, Any]:
        last = min(first + firsts.step, job.lanes)
        part = np.zeros((len(steps), (last - 1) // d - first // d + 1))
        drawing = _aligned(room, "uint64"), _aligned(2 * room, "int32"), _aligned(2 * room, "float32")
        scratch = _aligned(shape[0] * shape[1], job.dtype).reshape(shape), *drawing
        return advance(*common, first, last, width, steps, *scratch, part, path, x_last, signal), part

    pool = ThreadPoolExecutor(threads)
    try:
        futures = [pool.submit(task, first, signal) for first, signal in zip(firsts, signals, strict=True)]
        while wait(futures, timeout=0.1).not_done:
            progress(signals[:, DONE].sum() / (job.lanes * job.K))
    finally:
        signals[:, STOP] = 1
        pool.shutdown(cancel_futures=True)
    peaks, parts = zip(*(future.result() for future in futures), strict=True)
    for first, part in zip(firsts, parts, strict=True):
        sums[:, first // d :][:, : part.shape[1]] += part
    return Trace(steps, sums.cumsum(axis=0) / steps[:, None], path, x_last, max(peaks))


def _width(job: Job) -> int:
    """The lanes in a block. Few lanes are cut evenly in 2, 4, 8, … so that the cores finish together."""
    unit = 32 if job.problem.separable else job.problem.d
    blocks = 2 if job.lanes > BLOCK // 4 else 1
    while job.lanes > blocks * BLOCK:
        blocks *= 2
    width = job.lanes / blocks if blocks <= 32 else BLOCK
    return unit * max(1, min(-int(-width // unit), BLOCK // unit))


def _aligned(size: int, dtype: str) -> Any:
    """Zeros that start on a cache line, with a margin before them."""
    zeros = np.zeros(size + 2 * MARGIN, dtype)
    skip = MARGIN + -zeros.ctypes.data % 64 // zeros.itemsize
    return zeros[skip : skip + size]
