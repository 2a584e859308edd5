"""The problems that `bounds.run` knows by name. Some come with a noise and with settings of their own."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from bounds.calculator.computing import Result
from bounds.runs import problems, toy
from bounds.runs.noise import NOISES, Noise, two_point
from bounds.runs.problems import Problem
from bounds.statements import symbols as s


@dataclass(frozen=True)
class Setup:
    """A problem, with the noise and the arguments of `bounds.run` to use where the user gives none."""

    problem: Problem
    noise: Noise = NOISES["gaussian"]
    settings: Mapping[str, float] = field(default_factory=dict)


Builder = Callable[[Result, float | None], Setup]
"""Makes a setup for the calculator's K, d, L, gap and noise variance, starting at the given x¹, if any."""


def _sizes(result: Result) -> tuple[int, float, float]:
    numbers = result.inputs.numbers
    return int(numbers[s.d]), float(numbers[s.L]), float(numbers[s.gap])


def _plain(make: Callable[[int, float, float, float], Problem]) -> Builder:
    return lambda result, x1: Setup(make(*_sizes(result), x1 or 0))


def _sloped(result: Result, x1: float, multiple: float) -> Problem:
    """The ramp on which ‖∇f‖₁ is that multiple of T₁."""
    d, L, gap = _sizes(result)
    return problems.ramp(d, L, gap, x1, slope=multiple * result.bounds["adamw"].at.nearest(s.T1) / d)


def _ramp(result: Result, x1: float | None) -> Setup:
    return Setup(_sloped(result, x1 or 0, 2**0.75))


def _hard_ramp(result: Result, x1: float | None) -> Setup:
    """Decay opposes the descent, and rare spikes along the gradient swell v just when m is large."""
    limits = result.parameters
    problem = replace(_sloped(result, -limits.x1_max if x1 is None else x1, 1.79), name="hard-ramp")
    spikes = two_point(
        limits.one_minus_theta / (limits.one_minus_theta + 0.75**2), -1 if problem.x1[0] >= 0 else 1
    )
    return Setup(problem, spikes, {"beta2": limits.beta_min})


def _toy(result: Result, x1: float | None) -> Setup:
    K = int(result.inputs.numbers[s.K])
    lr, one_minus_theta, _, epsilon, decay = toy.settings(K, 0)
    theta = 1 - one_minus_theta
    settings = {"lr": lr, "beta1": theta, "beta2": math.sqrt(theta), "epsilon": epsilon}
    return Setup(toy.PROBLEM, toy.NOISE, {**settings, "weight_decay": decay})


PROBLEMS: dict[str, Builder] = {
    "quadratic": _plain(problems.quadratic),
    "ill-conditioned": _plain(problems.ill_conditioned),
    "rotated": _plain(problems.rotated),
    "non-convex": _plain(problems.non_convex),
    "ramp": _ramp,
    "hard-ramp": _hard_ramp,
    "toy": _toy,
}
