"""The noise on the gradient: gᵢ = ∇ᵢf + σᵢ ξ, with independent draws ξ of mean 0 and variance 1."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from bounds.calculator.reading import NON_NEGATIVE, read
from bounds.errors import InputError
from bounds.runs import laws

_NO_PARAMETERS = (np.int32(0), np.float32(0), np.float32(0))


@dataclass(frozen=True)
class Noise:
    """A law for ξ, and how the total `variance` σ² is shared: σᵢ² is proportional to i^−`falloff`.

    `relative` adds `relative` · ∇ᵢf to σᵢ. The variance then has no bound, and no theorem applies.
    """

    name: str
    law: laws.Law
    parameters: tuple[np.int32, np.float32, np.float32] = _NO_PARAMETERS
    variance: float = 1.0
    falloff: float = 0.0
    relative: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "variance", float(read("noise_variance", self.variance, NON_NEGATIVE)))

    def sigma(self, d: int) -> NDArray[np.float64]:
        """σᵢ for each coordinate, or one value if they are all equal."""
        if not self.falloff:
            return np.array([math.sqrt(self.variance / d)])
        shares = np.arange(1.0, d + 1)
        shares **= -self.falloff  # in place: at a large d, copies take longer than a short run
        shares *= self.variance / shares.sum()
        return np.asarray(np.sqrt(shares, out=shares))

    def draws(self, K: int, lanes: int, seed: int = 0) -> NDArray[np.float64]:
        """The ξ that a run sees, by step and lane. Lane number replica · d + i is that replica's xᵢ."""
        counters = (
            laws.first_counter(laws.seed_key(seed), np.arange(lanes)) + laws.STRIDE * np.c_[: (K + 1) // 2]
        )
        pairs = self.law(*laws.bits(counters, np), self.parameters, np)
        return np.stack(pairs, axis=1, dtype=float).reshape(-1, lanes)[:K]


def two_point(probability: float, sign: float = 1, variance: float = 1) -> Noise:
    """ξ is `sign` · √((1 − p)/p) with probability p, and otherwise what makes its mean 0.

    p is rounded to a multiple of 2⁻³¹ before the two values are worked out.

    >>> np.unique(two_point(0.2, sign=-1).draws(50, 1)).tolist()
    [-2.0, 0.5]
    """
    cases = round(read("probability", probability) * laws.CHANCES)
    if not 0 < cases < laws.CHANCES:
        raise InputError("probability", f"must be between 2⁻³¹ and 1 − 2⁻³¹, not {probability}")
    rare = math.copysign(math.sqrt((laws.CHANCES - cases) / cases), sign)
    return Noise(
        "two-point", laws.two_point, (np.int32(cases), np.float32(rare), np.float32(-1 / rare)), variance
    )


NOISES = {
    noise.name: noise
    for noise in (
        replace(two_point(0.5), name="none", variance=0),
        Noise("gaussian", laws.gaussian),
        replace(two_point(0.5), name="rademacher"),
        replace(two_point(0.001), name="spikes"),
        Noise("heavy-tailed", laws.pareto),
        Noise("unequal", laws.gaussian, falloff=1),
    )
}
