"""Problems whose L and gap are known exactly.

Each built-in one starts with every weight at `x1`, and has its minimiser on the far side of the start from
the origin, so that weight decay pulls against the descent.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bounds.calculator.reading import POSITIVE, read
from bounds.errors import InputError
from bounds.runs.terms import Terms, cauchy, chain, clipped, linear

CONDITION_NUMBER = 100


@dataclass(frozen=True, eq=False)
class Problem:
    """A function f, known by its gradient, with a start and the constants that the theorems ask for.

    `gradient` maps the vector x to the vector ∇f(x). The Numba backend compiles it, so it may use the NumPy
    functions that Numba knows. The torch backend calls it on tensors. If it applies one and the same
    function to each coordinate, say `separable=True`: it is then many times faster.

    >>> Problem(np.tanh, x1=[2.0, -1.0], L=1, gap=1.76, separable=True).d
    2
    """

    gradient: Callable[[Any], Any]
    x1: NDArray[np.float64]
    L: float
    gap: float
    separable: bool = False
    name: str = "own"

    def __post_init__(self) -> None:
        object.__setattr__(self, "x1", _vector("x1", self.x1))
        for name in ("L", "gap"):
            object.__setattr__(self, name, float(read(name, getattr(self, name), POSITIVE)))

    @property
    def d(self) -> int:
        return len(self.x1)

    @property
    def x1_max(self) -> float:
        return float(max(self.x1.max(), -self.x1.min()))


def quadratic(d: int, L: float = 1, gap: float = 1, x1: float = 0) -> Problem:
    """f = (L/2)‖x − x*‖²."""
    centre = _beyond(x1, math.sqrt(2 * gap / (d * L)))
    return _built_in("quadratic", Terms.of(linear, (L, centre)), d, L, gap, x1)


def ill_conditioned(d: int, L: float = 1, gap: float = 1, x1: float = 0) -> Problem:
    """f = ½ Σ Lᵢ (xᵢ − x*ᵢ)², with Lᵢ falling geometrically from L to L/100."""
    curvatures = np.geomspace(L, L / CONDITION_NUMBER, d)
    centre = _beyond(x1, math.sqrt(2 * gap / curvatures.sum()))
    return _built_in("ill-conditioned", Terms.of(linear, (curvatures, centre)), d, L, gap, x1)


def rotated(d: int, L: float = 1, gap: float = 1, x1: float = 0) -> Problem:
    """A quadratic with curvatures from L/100 to L along sine waves, which mix all the coordinates.

    Its Hessian is tridiagonal, with eigenvalues `middle` + 2 `side` cos(πj/(d + 1)) for j = 1, …, d.
    """
    least = L / CONDITION_NUMBER if d > 1 else L
    middle, side = (L + least) / 2, (L - least) / (4 * math.cos(math.pi / (d + 1)))
    centre = _beyond(x1, math.sqrt(2 * gap / (d * middle + 2 * (d - 1) * side)))
    left = side * (np.arange(d) > 0)
    return _built_in("rotated", Terms.of(chain, (middle, centre, left, left[::-1])), d, L, gap, x1)


def non_convex(d: int, L: float = 1, gap: float = 1, x1: float = 0) -> Problem:
    """f = (Ls²/2) Σ log(1 + (xᵢ − x*ᵢ)²/s²), from 2s away. It is concave beyond s."""
    s2 = 2 * gap / (d * L * math.log(5))
    terms = Terms.of(cauchy, (L * s2, _beyond(x1, 2 * math.sqrt(s2)), s2))
    return _built_in("non-convex", terms, d, L, gap, x1)


def ramp(d: int, L: float = 1, gap: float = 1, x1: float = 0, *, slope: float) -> Problem:
    """∇ᵢf = clip(L (xᵢ − x*ᵢ), −slope, slope): a long even descent into a bowl."""
    rim = min(slope / L, math.sqrt(2 * gap / (d * L)))
    centre = _beyond(x1, gap / (d * L * rim) + rim / 2)
    return _built_in("ramp", Terms.of(clipped, (L, centre, -slope / L, slope / L)), d, L, gap, x1)


def piecewise(knots: ArrayLike, slopes: ArrayLike, x1: ArrayLike) -> Problem:
    """f = Σ φ(xᵢ), where φ′ is `slopes` at the `knots`, linear between them and constant beyond them.

    `x1` is a number (d = 1) or a vector. L and the gap are worked out.

    >>> bowl = piecewise([-1, 1], [-2, 2], x1=[3, 0])
    >>> bowl.L, bowl.gap, bowl.gradient(np.array([3, 0.25])).tolist()
    (2.0, 5.0, [2.0, 0.5])
    """
    at, slope, start = _vector("knots", knots), _vector("slopes", slopes), _vector("x1", x1)
    if len(at) < 2 or (np.diff(at) <= 0).any():
        raise InputError("knots", "must be two or more numbers in increasing order")
    if len(slope) != len(at) or slope[0] > 0 or slope[-1] < 0:
        raise InputError("slopes", "must be one for each knot, the first at most 0 and the last at least 0")
    low, high, curvature = at[:-1], at[1:], np.diff(slope) / np.diff(at)

    def height(x: NDArray[np.float64]) -> Any:
        along = np.clip(x[:, None], low, high) - low
        outside = slope[0] * np.minimum(x - at[0], 0) + slope[-1] * np.maximum(x - at[-1], 0)
        return outside + (along * (slope[:-1] + curvature * along / 2)).sum(axis=1)

    rising = (slope[:-1] < 0) & (slope[1:] > 0)
    zeros = np.concatenate([at[slope == 0], low[rising] - slope[:-1][rising] / curvature[rising]])
    lowest = zeros[[height(zeros).argmin()]]
    anchor = np.clip(lowest, low, high)
    terms = Terms.of(clipped, *zip(curvature, anchor, low - anchor, high - anchor, strict=True))
    gap = (height(start) - height(lowest)).sum()
    return Problem(terms, start, abs(curvature).max(), gap, separable=True, name="piecewise")


def _beyond(x1: float, distance: float) -> float:
    return x1 + (distance if x1 >= 0 else -distance)


def _built_in(name: str, terms: Terms, d: int, L: float, gap: float, x1: float) -> Problem:
    return Problem(terms, np.broadcast_to(float(x1), d), L, gap, terms.term is not chain, name)


def _vector(name: str, numbers: ArrayLike) -> NDArray[np.float64]:
    vector = np.atleast_1d(np.asarray(numbers, dtype=float))
    if vector.ndim > 1 or not vector.size or not np.isfinite([vector.min(), vector.max()]).all():
        raise InputError(name, "must be a vector of finite numbers")
    return vector
