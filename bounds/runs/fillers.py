"""The compiled functions that fill a block of lanes with gradients or with draws.

The kernel calls them by address. So it is compiled once, and a new problem or law compiles only its own loop.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.errors import NumbaError
from numba.extending import is_jitted

from bounds.errors import InputError
from bounds.runs import laws, scalars, terms
from bounds.runs.compiling import OPTIONS, cached
from bounds.runs.problems import Problem
from bounds.runs.terms import PARAMETERS, Terms


def gradient_signature(dtype: str) -> Any:
    """(out, x, table, its number of terms, the distance between its rows, the number of lanes)"""
    reals = types.CPointer(getattr(types, dtype))
    return types.void(reals, reals, reals, types.intp, types.intp, types.intp)


NOISE_SIGNATURE = types.void(
    *map(types.CPointer, (types.float32, types.int32, types.uint64)),
    *(types.intp, types.uint64, types.int32, types.float32, types.float32),
)
"""(out, scratch, counters, how many, what to add to each, the law's parameters). `out` gets two rows."""


@cache
def noise_filler(law: laws.Law) -> Any:
    def fill(out: Any, bits: Any, counters: Any, n: int, ahead: int, cases: int, a: float, b: float) -> None:
        for j in range(n):  # a loop of its own, since a vector holds half as many of these
            bits[j], bits[n + j] = laws.bits(np.int64(counters[j] + ahead), scalars)
        for j in range(n):
            out[j], out[n + j] = law(bits[j], bits[n + j], (cases, a, b), scalars)

    return cached(numba.cfunc, NOISE_SIGNATURE, fill, law.__name__)


def gradient_filler(problem: Problem, dtype: str) -> Any:
    if isinstance(problem.gradient, Terms):
        return _terms_filler(problem.gradient.term, dtype)
    try:
        return _own_filler(problem, dtype)
    except NumbaError as error:
        raise InputError(
            "problem",
            "Numba cannot compile the gradient: write it with the NumPy functions that Numba supports, "
            'or with torch\'s and use backend="torch"',
        ) from error


@cache
def _terms_filler(term: terms.Term, dtype: str) -> Any:
    chained = term is terms.chain

    def fill(out: Any, x: Any, table: Any, count: int, pitch: int, n: int) -> None:
        for t in range(count):
            at = t * PARAMETERS * pitch
            for j in range(n):
                p = table[at + j], table[at + pitch + j], table[at + 2 * pitch + j], table[at + 3 * pitch + j]
                value = term((x[j - 1], x[j], x[j + 1]), p, scalars) if chained else term(x[j], p, scalars)
                out[j] = out[j] + value if t else value

    return cached(numba.cfunc, gradient_signature(dtype), fill, f"{term.__name__}_{dtype}")


def _own_filler(problem: Problem, dtype: str) -> Any:
    """Never cached: Numba freezes the variables that a function reads, and they may have changed."""
    own: Callable[[Any], Any] = problem.gradient
    if not is_jitted(own):
        inner = own if isinstance(own, np.ufunc) else numba.njit(**OPTIONS)(own)
        own = numba.njit(**OPTIONS)(lambda x: inner(x))
    d, start = problem.d, problem.x1.astype(dtype)
    first = start[0] if problem.separable else start
    if np.shape(own(first)) != np.shape(first):
        raise InputError("problem", "the gradient must return one number for each that it is given")

    def each_lane(out: Any, x: Any, table: Any, count: int, pitch: int, n: int) -> None:
        for j in range(n):
            try:
                out[j] = own(x[j])
            except Exception:  # nothing can be raised from here, and the NaN is reported
                out[j] = np.nan

    def each_replica(out: Any, x: Any, table: Any, count: int, pitch: int, n: int) -> None:
        gradients, points = numba.carray(out, (n // d, d)), numba.carray(x, (n // d, d))
        for r in range(n // d):
            gradient = gradients[r]
            try:
                values = own(points[r].copy())
                for i in range(d):
                    gradient[i] = values[i]
            except Exception:
                gradient[:] = np.nan

    return numba.cfunc(gradient_signature(dtype), **OPTIONS)(each_lane if problem.separable else each_replica)
