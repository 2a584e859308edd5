"""The torch backend: blocks of replicas and coordinates as tensors, on the CPU or on a CUDA device.

Nothing in the loop reads a tensor from the host, so a GPU is never waited for. Long runs are compiled.
"""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from bounds.errors import InputError
from bounds.runs import laws
from bounds.runs.jobs import Job, Progress, Trace, check_memory
from bounds.runs.terms import Terms
from bounds.statements import rules

COMPILE_FROM = 5 * 10**8
"""The work, in coordinate-steps, from which compiling pays for itself."""
_OVERHEAD = {"cpu": 3_000, "cuda": 100_000}  # what an uncompiled step costs beside its lanes, in lanes
_BLOCK = {"cpu": 250_000, "cuda": 20_000_000}  # lanes at a time: larger tensors cost a CPU page faults
_BATCH = 2**15  # how many counters are turned into draws at once
_TENSORS = 24  # of the state's size, at the peak of an uncompiled step


class State(NamedTuple):
    """Tensors with a row for each replica, and the rule's two masses."""

    x: Tensor
    m: Tensor
    v: Tensor
    total: Tensor
    peak: Tensor
    m_mass: Any
    v_mass: Any


class Fixed(NamedTuple):
    """What a step reads and does not change. `relative` is None where it is 0."""

    gradient: Callable[..., Any]
    table: Tensor | None
    sigma: Tensor
    relative: Any
    hyper: rules.Hyper
    sgd: bool


def execute(job: Job, device: str, threads: int | None, progress: Progress) -> Trace:
    place, d = _device(device), job.problem.d
    width = min(d, _BLOCK[place.type]) if job.problem.separable else d
    height = min(job.replicas, max(1, _BLOCK[place.type] // width))
    records, scratch = 4 * len(job.steps) * job.replicas, _TENSORS * width * height
    check_memory("replicas" if records > d else "d", 8 * (records + 3 * d + scratch))
    if place.type == "cuda":
        check_memory("d", 8 * scratch, torch.cuda.mem_get_info(place)[0])
    compiled = job.K * (job.lanes + _OVERHEAD[place.type]) >= COMPILE_FROM
    blocks = list(product(_cut(job.replicas, height), _cut(d, width)))
    (sums, path), x_last, peaks = np.zeros((2, len(job.steps), job.replicas)), np.empty(d), []
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(threads or torch.get_num_threads())
        if isinstance(job.problem.gradient, Terms):  # a user's gradient may need autograd
            stack.enter_context(torch.inference_mode())
        if compiled:  # anew for each kind of job, and not at all where there is no C++ compiler
            stack.enter_context(torch._dynamo.config.patch(cache_size_limit=256, suppress_errors=True))
        for done, (rows, columns) in enumerate(blocks):
            report = partial(lambda done, share: progress((done + share) / len(blocks)), done)
            outputs = loop(job, rows, columns, place, compiled, report)
            part, first, last, peak = (output.double().cpu().numpy() for output in outputs)
            sums[:, rows] += part
            peaks.append(peak)
            if columns.start == 0:
                path[:, rows] = first
            if rows.start == 0:
                x_last[columns] = last
    return Trace(job.steps, sums / job.steps[:, None], path, x_last, float(np.max(peaks)))


def loop(
    job: Job, rows: slice, columns: slice, device: torch.device, compiled: bool, progress: Progress
) -> tuple[Tensor, ...]:
    """Take the replicas `rows` of the coordinates `columns` from step 1 to step K.

    Returns the sums of ‖∇f‖₁ and x[:, 0] at the job's steps, the last x[0], and the largest |x|.
    """
    state, fixed = _start(job, rows, columns, device, compiled)
    prepare: Any = partial(torch.compile, dynamic=False) if compiled else lambda function: function
    step, draw = prepare(_step), prepare(_draw)
    replicas, coordinates = (torch.arange(cut.start, cut.stop, device=device) for cut in (rows, columns))
    lanes = replicas[:, None] * job.problem.d + coordinates
    pairs = min(max(1, _BATCH // lanes.numel()), (job.K + 1) // 2)
    strides = laws.STRIDE * torch.arange(pairs, device=device).view(-1, 1, 1)
    counters, leap = laws.first_counter(laws.seed_key(job.seed), lanes) + strides, strides[-1] + laws.STRIDE
    parameters = tuple(torch.tensor(p, device=device) for p in job.noise.parameters)
    checkpoints, sums, path = set(job.steps.tolist()), [], []
    for k in range(job.K):
        if k % (2 * pairs) == 0:
            draws, counters = draw(job.noise.law, counters, parameters), counters + leap
            progress(k / job.K)
        state = step(state, draws[k % 2][k // 2 % pairs], fixed)
        if k + 1 in checkpoints:
            sums.append(_row_sums(state.total))
            path.append(state.x[:, 0].clone())
    return torch.stack(sums), torch.stack(path), state.x[0], state.peak.max()


def _draw(law: laws.Law, counters: Tensor, parameters: tuple[Tensor, ...]) -> laws.Pair:
    return law(*laws.bits(counters, torch), parameters, torch)


def _step(state: State, draws: Tensor, fixed: Fixed) -> State:
    x, m, v, total, peak, m_mass, v_mass = state
    exact = fixed.gradient(x) if fixed.table is None else Terms(fixed.gradient, fixed.table)(x, torch)
    sigma = fixed.sigma if fixed.relative is None else fixed.sigma + fixed.relative * exact
    g = torch.addcmul(exact, sigma, draws)
    total, peak = total + exact.abs(), torch.maximum(peak, x.abs())
    if fixed.sgd:
        return State(rules.sgd_step(x, g, fixed.hyper.lr), m, v, total, peak, m_mass, v_mass)
    masses = rules.masses(m_mass, v_mass, fixed.hyper)
    return State(*rules.step(x, m, v, g, fixed.hyper, *masses, torch.sqrt), total, peak, *masses)


def _cut(size: int, piece: int) -> list[slice]:
    return [slice(start, min(start + piece, size)) for start in range(0, size, piece)]


def _start(
    job: Job, rows: slice, columns: slice, device: torch.device, compiled: bool
) -> tuple[State, Fixed]:
    problem, dtype = job.problem, getattr(torch, job.dtype)

    def tensor(values: Any, cut: slice = columns) -> Tensor:
        """The block's share of the last axis, unless one value stands for all."""
        array = np.atleast_1d(values)
        return torch.tensor(array[..., cut] if array.shape[-1] > 1 else array, dtype=dtype, device=device)

    def scalar(value: float) -> Any:
        """A float is the quicker, but each new one would be compiled anew."""
        return torch.tensor(value, dtype=torch.float64, device=device) if compiled else float(value)

    x = tensor(problem.x1).repeat(rows.stop - rows.start, 1)
    m, v, peak, total = (torch.zeros_like(x, dtype=kind) for kind in (dtype, dtype, dtype, torch.float64))
    state = State(x, m, v, total, peak, scalar(job.adamw.initial_mass), scalar(job.adamw.initial_mass))
    hyper = rules.Hyper._make([*map(scalar, job.hyper[:-1]), tensor(job.hyper.weight_decay, rows)[:, None]])
    gradient: Any = problem.gradient
    table = None
    if isinstance(gradient, Terms):
        gradient, table = gradient.term, tensor(gradient.table)
    else:
        gradient = _own(gradient if problem.separable else torch.vmap(gradient), x)
    sigma = tensor(job.noise.sigma(problem.d))
    relative = scalar(job.noise.relative) if job.noise.relative else None
    return state, Fixed(gradient, table, sigma, relative, hyper, job.rule == rules.SGD)


def _own(gradient: Callable[[Tensor], Any], x: Tensor) -> Callable[[Tensor], Any]:
    try:
        first = gradient(x)
    except (RuntimeError, TypeError) as error:
        raise InputError("problem", f"the gradient fails on torch's tensors: {error}") from error
    if not isinstance(first, Tensor) or first.shape != x.shape:
        raise InputError("problem", "the gradient must return a tensor of the shape that it is given")
    return lambda x: gradient(x).detach()


def _row_sums(total: Tensor) -> Tensor:
    """By halves, since the order in which torch's own `sum` adds depends on the thread count."""
    while (n := total.shape[1]) > 1:
        total = torch.cat([total[:, : n // 2] + total[:, n - n // 2 :], total[:, n // 2 : n - n // 2]], dim=1)
    return total[:, 0]


def _device(name: str) -> torch.device:
    kind, _, index = str(name).partition(":")
    if kind not in ("cpu", "cuda") or not (index or "0").isdecimal():
        raise InputError("device", f"must be cpu, cuda or cuda:N, not {name!r}")
    if kind == "cuda" and int(index or 0) >= (count := torch.cuda.device_count()):
        found = f"finds {count or 'no'} CUDA device(s)" if torch.version.cuda else "was built without CUDA"
        raise InputError("device", f"{name} is not available: this torch {found}")
    return torch.device(kind, int(index)) if index else torch.device(kind)
