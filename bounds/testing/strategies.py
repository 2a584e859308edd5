"""Hypothesis strategies for runs across the whole range of the published theorem, edges included.

@given(cases())
def test_the_bound(case):
    assert case.run(replicas=32).verdict != "violated"
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from bounds.calculator.computing import Result, compute
from bounds.runs import NOISES, PROBLEMS, Noise, Problem, RunResult, run, two_point
from bounds.runs import problems as built_in
from bounds.statements.rules import RULES, Rule

Placed = Callable[[float], Problem]
"""A problem, given where it starts."""

_PLAIN = (built_in.quadratic, built_in.ill_conditioned, built_in.rotated, built_in.non_convex)


@dataclass(frozen=True)
class Case:
    """A run that meets the theorem's hypotheses. η, θ and ε are the ones that the theorem prescribes."""

    problem: Problem
    noise: Noise
    rule: str
    K: int
    gamma: float
    beta2: float
    weight_decay: float
    seed: int

    def run(self, **options: Any) -> RunResult:
        """`bounds.run` on this case, with further arguments such as `replicas` and `backend`."""
        return run(**{**vars(self), **options})


def shares() -> st.SearchStrategy[float]:
    """Numbers in [0, 1], often at its ends."""
    return st.sampled_from([1.0, 0.0]) | st.integers(1, 999).map(lambda n: n / 1000)


def noises(variance: float = 1) -> st.SearchStrategy[Noise]:
    """Each named law, and two-point laws skewed either way."""
    named = st.sampled_from([noise for noise in NOISES.values() if noise.variance])
    skewed = st.builds(two_point, _magnitudes(-4, -0.3), st.sampled_from([1, -1]))
    return (named | skewed).map(lambda noise: replace(noise, variance=variance))


def problems(max_d: int = 16) -> st.SearchStrategy[Problem]:
    """Quadratics, ramps and non-convex problems at many scales, starting at 0."""
    return _placed(max_d).map(lambda place: place(0))


@st.composite
def cases(
    draw: st.DrawFn,
    max_K: int = 10**6,
    max_d: int = 16,
    rules: Sequence[str] = tuple(RULES),
    telling: bool = True,
) -> Case:
    """Problems, noise, K, d and γ, with β, λ and x¹ anywhere that the theorem allows.

    A `telling` case is long enough for an optimizer that never moves to score twice the bound. Where that
    would take more than `max_K` steps, the noise is lowered and γ is raised. The hard ramp, on which no K
    would do, is drawn now and then all the same. Otherwise K is anything from 1 on.
    """
    place, rule = draw(_placed(max_d)), RULES[draw(st.sampled_from(rules))]
    problem = place(0)
    variance = problem.L * problem.gap * draw(_magnitudes(-4, 1)) * (draw(st.integers(0, 5)) < 5)
    gamma = 0.01 ** (1 - draw(shares()))
    if telling:
        while (least := _least_K(problem, variance, gamma, rule)) > max_K and (gamma < 1 or variance):
            variance, gamma = variance / 4 * (variance * max_K > problem.L * problem.gap), min(1, 2 * gamma)
        K = draw(st.integers(min(least, max_K), min(2 * least, max_K)))
    else:
        K = round(max_K ** draw(shares()))
    poster = _poster(problem, variance, gamma, K)
    limits, seed = poster.parameters, draw(st.integers(0, 2**32))
    if draw(st.integers(0, 15)) == 15:
        hard = PROBLEMS["hard-ramp"](poster, None)
        noise = replace(hard.noise, variance=variance)
        return Case(hard.problem, noise, rule.name, K, gamma, limits.beta_min, limits.lambda_max, seed)
    beta2 = float(np.interp(draw(shares()), [0, 1], [limits.beta_min, limits.beta_max]))
    x1 = draw(st.sampled_from([1, -1])) * draw(shares()) * limits.x1_max
    decay = draw(shares()) * limits.lambda_max
    return Case(place(x1), draw(noises(variance)), rule.name, K, gamma, beta2, decay, seed)


def _magnitudes(low: float, high: float) -> st.SearchStrategy[float]:
    return st.integers(round(10 * low), round(10 * high)).map(lambda n: 10 ** (n / 10))


@st.composite
def _placed(draw: st.DrawFn, max_d: int) -> Placed:
    d, L, gap = draw(st.integers(1, max_d)), draw(_magnitudes(-3, 3)), draw(_magnitudes(-3, 3))
    slope, width = math.sqrt(L * gap / d), math.sqrt(gap / (L * d))
    kind: Any = draw(st.sampled_from([*_PLAIN, built_in.ramp, built_in.piecewise]))
    if kind is built_in.ramp:
        return partial(built_in.ramp, d, L, gap, slope=slope * draw(_magnitudes(-0.3, 0.2)))
    if kind is not built_in.piecewise:
        return partial(kind, d, L, gap)
    slopes = slope * np.array([-1, *(draw(shares()) - 0.75 for _ in range(draw(st.integers(1, 3)))), 0.5])

    def bumpy(x1: float) -> Problem:
        return built_in.piecewise(x1 + width * np.arange(len(slopes)), slopes, np.full(d, x1))

    at_0 = bumpy(0)  # moving the knots rounds them, which must not move the limit on x¹
    return lambda x1: replace(bumpy(x1), L=at_0.L, gap=at_0.gap)


def _poster(problem: Problem, variance: float, gamma: float, K: int) -> Result:
    return compute(K=K, d=problem.d, L=problem.L, gap=problem.gap, noise_variance=variance, gamma=gamma)


def _least_K(problem: Problem, variance: float, gamma: float, rule: Rule) -> int:
    """To within a factor of 2. The bound is at its largest with β, λ and x¹ at their limits, or nearly so."""
    K, frozen = 128, abs(problem.gradient(problem.x1)).sum()
    while (bound := _poster(problem, variance, gamma, K).tightest(rule)) and 2.05 * bound.value > frozen:
        K *= 2
    return K
