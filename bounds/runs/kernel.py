"""The Numba backend's loop. It takes a block of lanes from step 1 to step K without leaving the cache.

A lane is one coordinate of one replica, numbered replica · d + coordinate.
"""

from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import register_jitable

from bounds.runs import laws, scalars
from bounds.runs.compiling import OPTIONS, cached
from bounds.runs.fillers import gradient_signature, noise_signature
from bounds.statements import rules

X, M, V, GRADIENT, DRAW, SIGMA, DECAY, TOTAL, PEAK, TABLE = range(10)  # the rows of the work array
DONE, STOP = range(2)  # the entries of the signals
MARGIN = 16  # spare lanes in each row: `terms.chain` reads one beyond each end
_STRIDE = np.int64(laws.STRIDE).astype(np.uint64)


@cache
def kernel(dtype: str) -> Any:
    """The compiled loop. It runs lanes `first` to `last` in blocks of `width`, and returns max |x|."""
    real = getattr(np, dtype)

    def advance(  # type: ignore[no-untyped-def]
        fill_gradient, fill_draws, x1, table, sigma, decay, law, relative, hyper, mass, sgd, key,
        first, last, width, steps, work, counters, sums, path, x_last, signals,
    ):  # fmt: skip
        d, pitch, largest = len(x1), work.shape[1], 0.0
        x, m, v, gradient, draws = work[X], work[M], work[V], work[GRADIENT], work[DRAW]
        sigmas, decays, total, peak, parameters = (
            work[SIGMA],
            work[DECAY],
            work[TOTAL],
            work[PEAK],
            work[TABLE],
        )
        lr, one_minus_theta, one_minus_beta = real(hyper.lr), real(hyper[1]), real(hyper[2])
        inside, outside, growth = real(hyper.inside), real(hyper.outside), real(relative)
        for start in range(first, last, width):
            n = min(width, last - start)
            batch = len(counters) // n  # a narrow block draws for several steps at once
            _load(work, counters, start, n, x1, table, sigma, decay, key)
            k, used, m_mass, v_mass = 0, batch, mass, mass
            for checkpoint in range(len(steps)):
                while k < steps[checkpoint]:
                    count = min(steps[checkpoint] - k, 256, 1 + 2**22 // n)
                    for _ in range(count):
                        if used == batch:
                            ahead = np.uint64(k) * _STRIDE
                            fill_draws(
                                draws.ctypes,
                                counters.ctypes,
                                batch * n,
                                ahead,
                                law[0],
                                real(law[1]),
                                real(law[2]),
                            )
                            used = 0
                        fill_gradient(gradient.ctypes, x.ctypes, n, parameters.ctypes, len(table), pitch)
                        m_mass, v_mass = rules.masses(m_mass, v_mass, hyper)
                        at = np.uint64(used * n)
                        for j in range(np.uint64(n)):
                            a, old = gradient[j], x[j]
                            g = a + (sigmas[j] + growth * a) * draws[at + j]
                            total[j] += abs(a)
                            peak[j] = scalars.maximum(abs(old), peak[j])
                            if sgd:
                                x[j] = rules.sgd_step(old, g, lr)
                            else:
                                h = rules.Hyper(
                                    lr, one_minus_theta, one_minus_beta, inside, outside, decays[j]
                                )
                                x[j], m[j], v[j] = rules.step(
                                    old, m[j], v[j], g, h, real(m_mass), real(v_mass), np.sqrt
                                )
                        k, used = k + 1, used + 1
                    _collect(total, start, n, d, sums[checkpoint], first // d)
                    signals[DONE] += count * n
                    if signals[STOP]:
                        return largest
                for j in range(-start % d, n, d):
                    path[checkpoint, (start + j) // d] = x[j]
            for j in range(n):
                largest = scalars.maximum(np.float64(peak[j]), largest)
            for j in range(min(n, d - start)):
                x_last[start + j] = x[j]
        return largest

    f8, i8, given = types.float64, types.int64, types.Array(types.float64, 1, "A", readonly=True)
    signature = f8(
        types.FunctionType(gradient_signature(dtype)), types.FunctionType(noise_signature(dtype)),
        given, given.copy(ndim=3), given, given, types.Tuple((i8, f8, f8)), f8,
        types.NamedUniTuple(f8, 6, rules.Hyper), f8, types.boolean, i8,
        i8, i8, i8, i8[::1], getattr(types, dtype)[:, ::1], types.uint64[::1],
        f8[:, ::1], f8[:, ::1], f8[::1], f8[::1],
    )  # fmt: skip
    return cached(numba.njit, signature, advance, dtype, nogil=True)


@register_jitable(**OPTIONS)
def _load(work, counters, start, n, x1, table, sigma, decay, key):  # type: ignore[no-untyped-def]
    """Put the lanes from `start` on into the work array, as they are before step 1."""
    replica, i = divmod(start, len(x1))
    for j in range(n):
        work[X, j], work[SIGMA, j], work[DECAY, j] = x1[i], sigma[i], decay[replica]
        work[M, j] = work[V, j] = work[PEAK, j] = 0
        for t in range(table.shape[0]):
            for p in range(table.shape[1]):
                work[TABLE + t * table.shape[1] + p, j] = table[t, p, i]
        counters[j] = laws.stream_key(key, start + j)
        i += 1
        if i == len(x1):
            replica, i = replica + 1, 0
    for j in range(n, len(counters)):
        counters[j] = counters[j - n] + _STRIDE


@register_jitable(fastmath={"reassoc"}, error_model="numpy")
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
