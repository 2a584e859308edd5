"""The poster's toy problem, on which too much weight decay keeps AdamW from the minimiser.

f = (x − x*)²/200 from x¹ = x* + 1, with x* = 5. With probability 0.1 the stochastic gradient is x − x* − 1,
and otherwise it is −(x − x* − 10/9)/10. Its variance grows with x, so the problem is outside the theorem.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bounds.calculator.reading import COUNT, NON_NEGATIVE, WHOLE, read
from bounds.runs.jobs import Job, Progress, Trace, simulate
from bounds.runs.noise import two_point
from bounds.runs.problems import Problem
from bounds.runs.terms import Terms, linear
from bounds.statements import rules

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MINIMISER = 5
DECAYS = (1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 0)
PROBLEM = Problem(Terms.of(linear, (0.01, MINIMISER)), np.array([MINIMISER + 1]), 0.01, 0.005, True, "toy")
# The same two gradients, as ∇f + (1/3 − 33∇f) ξ, where ξ is −3 with probability 0.1 and otherwise 1/3.
NOISE = replace(two_point(0.1, sign=-1, variance=1 / 9), name="toy", relative=-33)


def settings(K: int, weight_decay: Any) -> rules.Settings:
    """The poster's: η = 1 − θ = 1/√K, β = √θ and ε = 10⁻¹⁰."""
    small = 1 / math.sqrt(K)
    return rules.Settings(small, small, small / (1 + math.sqrt(1 - small)), 1e-10, weight_decay)


@dataclass(frozen=True, eq=False, repr=False)
class ToyResult:
    """One run for each λ. The columns of `trace` follow `decays`."""

    decays: NDArray[np.float64]
    trace: Trace

    @property
    def kkt_residual(self) -> NDArray[np.float64]:
        """λ⟨x, ∇f⟩ + ‖∇f‖₁ at the trace's steps. It is 0 at the KKT points of min f with ‖x‖∞ ≤ 1/λ."""
        gradient = PROBLEM.gradient(self.trace.x)
        return np.asarray(self.decays * self.trace.x * gradient + abs(gradient))

    def plot(self) -> "Figure":
        """The poster's two plots, and the KKT residual."""
        from bounds.display.runs import plot_toy

        return plot_toy(self)

    def __repr__(self) -> str:
        from bounds.display.runs import toy_report

        return toy_report(self).text()

    def _repr_html_(self) -> str:
        from bounds.display.runs import toy_report

        return toy_report(self).html()


def toy_experiment(
    K: Any = 10**10, decays: Sequence[Any] = DECAYS, seed: int = 0, progress: Progress | None = None
) -> ToyResult:
    """The poster's experiment. All the λ advance together, for the price of one."""
    steps, seed = int(read("K", K, COUNT)), int(read("seed", seed, WHOLE))
    each = np.array([float(read("decays", decay, NON_NEGATIVE)) for decay in decays])
    job = Job(PROBLEM, NOISE, rules.THEOREM, settings(steps, each), steps, len(each), seed, checkpoints=400)
    return ToyResult(each, simulate(job, progress=progress))
