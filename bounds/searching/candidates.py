"""The problems that the search looks through. Each point of a cube gives one that meets the hypotheses.

Slopes are in units of T₁ and the noise's skewness in units of 1/√α, so that a point which is hard at one K
is nearly as hard at another.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

from bounds.calculator.computing import Result
from bounds.runs import NOISES, problems, two_point
from bounds.statements import symbols as s

_INSIDE = 1 - 1e-7  # keeps the true L and gap below the stated ones, whatever the rounding
_RAREST = 1e-9
_LAWS = ("two-point", "gaussian", "heavy-tailed")
_SCRIPT = """\
from dataclasses import replace

import bounds
from bounds.runs import problems, two_point

knots = {c.knots!r}
slopes = {c.slopes!r}
shape = problems.piecewise(knots, slopes, x1={c.d} * [{c.x1!r}])
result = bounds.run(
    replace(shape, L={c.L!r}, gap={c.gap!r}),
    {noise},
{arguments})
print(result.mean_l1)
"""


class Knobs(NamedTuple):
    slope: Any
    first_tilt: Any
    last_tilt: Any
    bowl: Any
    law: Any
    skew: Any
    beta: Any
    decay: Any
    start: Any


# A knob that is clipped has a range a little wider than its clip, so that the search can land on the edge.
RANGES = Knobs(
    slope=(0.5, 3.5),
    first_tilt=(-0.5, 0.5),
    last_tilt=(-0.5, 0.5),
    bowl=(0.05, 1.3),
    law=(-3, len(_LAWS) - 0.01),
    skew=(-3, 3),
    beta=(-0.3, 1.3),
    decay=(-0.3, 1.3),
    start=(-1.3, 1.3),
)


@dataclass(frozen=True)
class Candidate:
    """A problem, a noise and settings, as plain numbers. The descent runs towards −∞."""

    knots: list[float]
    slopes: list[float]
    x1: float
    d: int
    L: float
    gap: float
    law: str
    probability: float
    """Of the upper value, if the law is two-point."""
    settings: dict[str, float]

    @property
    def arguments(self) -> dict[str, Any]:
        """For `bounds.run`."""
        shape = problems.piecewise(self.knots, self.slopes, self.d * [self.x1])
        assert shape.L <= self.L and shape.gap <= self.gap
        noise = NOISES.get(self.law) or two_point(self.probability)
        return {"problem": replace(shape, L=self.L, gap=self.gap), "noise": noise, **self.settings}

    def code(self, others: dict[str, Any]) -> str:
        """A script that calls `bounds.run` on this candidate, with the `others` arguments."""
        noise = repr(self.law) if self.law in NOISES else f"two_point({self.probability!r})"
        arguments = "".join(f"    {name}={x!r},\n" for name, x in (self.settings | others).items())
        return _SCRIPT.format(c=self, noise=noise, arguments=arguments)


def candidate(point: NDArray[np.float64], poster: Result, adaptive: bool) -> Candidate:
    """The problem at that point of `RANGES`. Only an `adaptive` rule has β and λ."""
    knobs, limits = Knobs(*point.round(6).tolist()), poster.parameters
    d, L, gap, T1 = (poster.bounds["adamw"].at.nearest(x) for x in (s.d, s.L, s.gap, s.T1))
    knots, slopes, distance = _shape(knobs, T1 / d, L * _INSIDE, gap / d * _INSIDE)
    x1 = min(max(knobs.start, -1), 1) * limits.x1_max
    skewness = knobs.skew / math.sqrt(limits.one_minus_theta)
    probability = min(max((1 - skewness / math.hypot(skewness, 2)) / 2, _RAREST), 1 - _RAREST)
    settings = {
        "beta2": float(np.interp(knobs.beta, (0, 1), (limits.beta_min, limits.beta_max))),
        "weight_decay": float(np.interp(knobs.decay, (0, 1), (0, limits.lambda_max))),
    }
    law = _LAWS[max(int(knobs.law), 0)]
    return Candidate(
        (knots + x1 - distance).tolist(),
        slopes.tolist(),
        x1,
        int(d),
        L,
        gap,
        law,
        probability,
        settings if adaptive else {},
    )


def _shape(knobs: Knobs, unit: float, L: float, gap: float) -> tuple[Any, Any, float]:
    """f′ rises out of a bowl at 0, then changes along two stretches; and how far out f has risen by `gap`."""
    last, middle, first = unit * knobs.slope * np.exp([knobs.last_tilt, 0, knobs.first_tilt])
    rim, stretch = last / (L * min(knobs.bowl, 1)), gap / (2 * middle)
    lengths = np.maximum(stretch, abs(np.diff([last, middle, first])) / L)
    knots, slopes = np.array([-rim, rim, *(rim + lengths.cumsum())]), np.array([-last, last, middle, first])

    def excess(x: float) -> float:
        along = np.array([0, *knots[1:][knots[1:] < x], x])
        heights = np.interp(along, knots, slopes)
        return float(np.diff(along) @ (heights[:-1] + heights[1:])) / 2 - gap

    farthest = knots[-1] + gap / first
    return knots, slopes, brentq(excess, 0, farthest, xtol=1e-300, rtol=1e-12)
