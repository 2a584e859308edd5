"""What a search is up against: a bound, and the sizes at which it is tried."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from bounds.calculator.computing import Result, compute
from bounds.calculator.reading import COUNT, NON_NEGATIVE, read
from bounds.errors import InputError
from bounds.runs import RunResult
from bounds.statements import Theorem
from bounds.statements import symbols as s

# (K, α). Large α tests the second term of a bound, and small α its leading term.
_LADDER = ((10**3, 1), (10**4, 0.1), (10**5, 3e-3), (10**6, 1e-3), (10**7, 3e-4))
_DEEP = (10**7, 2e-5)  # as T₂/T₁ = √α, this shows a false C₁ behind a large C₂


@dataclass(frozen=True)
class Target:
    """`theorem`'s bound, or C₁T₁ + C₂T₂ under its hypotheses, at one K and one noise variance."""

    theorem: Theorem
    constants: tuple[Fraction, Fraction] | None
    sizes: dict[str, Any]

    @cached_property
    def poster(self) -> Result:
        return compute(**self.sizes)

    def figure(self, symbol: Any) -> float:
        return float(self.poster.bounds["adamw"].at.nearest(symbol))

    def bound(self, run: RunResult) -> float:
        assert run.bound is not None, run.reason
        if self.constants is None:
            return run.bound
        return float(
            self.poster.bounds["adamw"].at.upper(self.constants[0] * s.T1 + self.constants[1] * s.T2)
        )


def read_constants(constants: Any) -> tuple[Fraction, Fraction] | None:
    if constants is None:
        return None
    if isinstance(constants, str) or len(constants) != 2:
        raise InputError("constants", "must be two numbers, C₁ and C₂")
    first, second = (read("constants", x, NON_NEGATIVE) for x in constants)
    if not first + second:
        raise InputError("constants", "must not both be zero")
    return first, second


def ladder(K: Any, noise_variance: Any, L: float, gap: float, deep: bool) -> list[tuple[int, float]]:
    """The (K, σ²) to search at, cheapest first. Below the user's K, the rungs only warm the search up."""
    if K is None:
        rungs = [(steps, L * gap / (steps * alpha**2)) for steps, alpha in (*_LADDER, *[_DEEP] * deep)]
    else:
        top = int(read("K", K, COUNT))
        rungs = [(steps, L * gap) for steps, _ in _LADDER[2:] if 3 * steps < top] + [(top, L * gap)]
    if noise_variance is None:
        return rungs
    return [(steps, float(read("noise_variance", noise_variance, NON_NEGATIVE))) for steps, _ in rungs]
