"""The Numba backend's loop. It takes a block of lanes from step 1 to step K without leaving the cache.

A lane is one coordinate of one replica, numbered replica · d + coordinate. The block lives in `work`, which
has a column for each lane. The loop allocates nothing, so it is compiled without reference counts.
"""

from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import register_jitable

from bounds.runs import laws
from bounds.runs.compiling import OPTIONS, cached
from bounds.runs.fillers import NOISE_SIGNATURE, gradient_signature
from bounds.runs.terms import PARAMETERS
from bounds.statements import rules

X, M, V, GRADIENT, SIGMA, DECAY, TOTAL, PEAK, TABLE = range(9)  # the rows of `work`
DONE, STOP = range(2)  # the entries of `signals`
BLOCK = 256
MARGIN = 16  # spare columns: `terms.chain` reads one beyond each end
_STRIDE = np.int64(laws.STRIDE).astype(np.uint64)


@cache
def kernel(dtype: str, wide: bool) -> Any:
    """The compiled loop. It runs lanes `first` to `last` in blocks of `width`, and returns the largest |x|.

    Unless the blocks are `wide`, the rows' length is a constant, and LLVM need not check them for overlap.
    """
    real = getattr(np, dtype)

    def advance(  # type: ignore[no-untyped-def]
        fill_gradient, fill_draws, x1, table, sigma, decay, law, relative, hyper, mass, sgd, key,
        first, last, width, steps, rows, counters, bits, draws, sums, path, x_last, signals,
    ):  # fmt: skip
        d, largest = len(x1), 0.0
        work = rows.reshape(len(rows), rows.shape[1] if wide else BLOCK + MARGIN)
        differentiating = work[GRADIENT].ctypes, work[X].ctypes, work[TABLE].ctypes, len(table), work.shape[1]
        drawing = draws.ctypes, bits.ctypes, counters.ctypes
        for start in range(first, last, width):
            n = min(width, last - start)
            pairs = len(counters) // n  # a narrow block draws for many steps at once
            _load(work, counters, start, n, x1, table, sigma, decay, key)
            k, used, masses = 0, 2 * pairs, (mass, mass)
            for checkpoint in range(len(steps)):
                while k < steps[checkpoint]:
                    count = min(steps[checkpoint] - k, 256, 1 + 2**22 // n)
                    for _ in range(count):
                        if used == 2 * pairs:
                            fill_draws(*drawing, pairs * n, np.uint64(k // 2) * _STRIDE, *law)
                            used = 0
                        fill_gradient(*differentiating, n)
                        masses = rules.masses(*masses, hyper)
                        at = (used % 2 * pairs + used // 2) * n
                        _step(work, draws[at:], n, relative, hyper, masses, sgd, real)
                        k, used = k + 1, used + 1
                    _collect(work[TOTAL], start, n, d, sums[checkpoint], first // d)
                    signals[DONE] += count * n
                    if signals[STOP]:
                        return largest
                for j in range(-start % d, n, d):
                    path[checkpoint, (start + j) // d] = work[X, j]
            for j in range(n):
                largest = max(largest, work[PEAK, j])
            for j in range(min(n, d - start)):
                x_last[start + j] = work[X, j]
        return largest

    f8, i8, given = types.float64, types.int64, types.Array(types.float64, 1, "A", readonly=True)
    signature = f8(
        types.FunctionType(gradient_signature(dtype)), types.FunctionType(NOISE_SIGNATURE),
        given, given.copy(ndim=3), given, given, types.Tuple(NOISE_SIGNATURE.args[-3:]), f8,
        types.NamedUniTuple(f8, 6, rules.Hyper), f8, types.boolean, i8,
        i8, i8, i8, i8[::1], getattr(types, dtype)[:, ::1], types.uint64[::1], types.int32[::1],
        types.float32[::1], f8[:, ::1], f8[:, ::1], f8[::1], f8[::1],
    )  # fmt: skip
    return cached(numba.njit, signature, advance, f"{dtype}_{wide}", nogil=True, _nrt=False)


@register_jitable(inline="always")
def _step(work, draws, n, relative, hyper, masses, sgd, real):  # type: ignore[no-untyped-def]
    """Add the noise, update the statistics and move, in one pass."""
    m_mass, v_mass = real(masses[0]), real(masses[1])
    shared = real(hyper[0]), real(hyper[1]), real(hyper[2]), real(hyper[3]), real(hyper[4])
    for j in range(np.uint64(n)):
        x, exact = work[X, j], work[GRADIENT, j]
        g = exact + (work[SIGMA, j] + real(relative) * exact) * draws[j]
        work[TOTAL, j] += abs(exact)
        work[PEAK, j] = max(work[PEAK, j], abs(x))
        if sgd:
            work[X, j] = rules.sgd_step(x, g, shared[0])
        else:
            h = rules.Hyper(shared[0], shared[1], shared[2], shared[3], shared[4], work[DECAY, j])
            moved = rules.step(x, work[M, j], work[V, j], g, h, m_mass, v_mass, np.sqrt)
            work[X, j], work[M, j], work[V, j] = moved


@register_jitable(_nrt=False, **OPTIONS)
def _load(work, counters, start, n, x1, table, sigma, decay, key):  # type: ignore[no-untyped-def]
    """Put the lanes from `start` on into `work`, as they are before step 1."""
    replica, i = divmod(start, len(x1))
    for j in range(n):
        work[X, j], work[SIGMA, j], work[DECAY, j] = x1[i], sigma[i], decay[replica]
        work[M, j] = work[V, j] = work[PEAK, j] = 0
        for t in range(len(table)):
            for p in range(PARAMETERS):
                work[TABLE + t * PARAMETERS + p, j] = table[t, p, i]
        counters[j] = laws.first_counter(key, start + j)
        i += 1
        if i == len(x1):
            replica, i = replica + 1, 0
    for j in range(n, len(counters)):
        counters[j] = counters[j - n] + _STRIDE


@register_jitable(_nrt=False, fastmath={"reassoc"}, error_model="numpy")
def _collect(total, start, n, d, sums, first_replica):  # type: ignore[no-untyped-def]
    """Move each lane's total to its replica's sum, which is in double precision."""
    replica, low, high = start // d - first_replica, 0, min(n, d - start % d)
    while low < n:
        part = 0.0
        for j in range(np.uint64(low), np.uint64(high)):
            part += total[j]
            total[j] = 0
        sums[replica] += part
        replica, low, high = replica + 1, high, min(n, high + d)
