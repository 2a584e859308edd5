"""Which theorem covers a run, and what it says of the run's trace."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from bounds.calculator.bound import Bound
from bounds.calculator.computing import Result, compute
from bounds.calculator.inputs import SETTINGS
from bounds.calculator.reading import read
from bounds.errors import InputError
from bounds.runs.jobs import Trace
from bounds.runs.noise import Noise
from bounds.runs.problems import Problem
from bounds.runs.verdict import Verdict, judge
from bounds.statements import CONVERGENCE, Theorem, rules
from bounds.statements import symbols as s
from bounds.statements.baselines import FROZEN

_ROUNDING = 1e-14  # how far a formula typed in floats may land from the theorem's exact value
_SLACK = 1e-3  # how far a run's own rounding may carry it past an equality, in float32


@dataclass(frozen=True)
class Coverage:
    """The settings to run at, and the bound that covers them, or why none does."""

    settings: rules.Settings
    calculation: Result
    bound: Bound | None
    why_not: str = ""

    def verdict(self, trace: Trace) -> Verdict:
        if trace.frozen > (1 + _SLACK) * self.calculation.bounds["adamw"].at.upper(FROZEN):
            raise InputError("problem", "its L or its gap is too small: ‖∇f(x¹)‖₁ is above √(2dLΔ)")
        if self.bound is None:
            return Verdict("not-covered", self.why_not)
        if not np.isfinite(trace.metric).all():
            raise InputError("problem", "its gradient failed, or was not finite, at some point of the run")
        reached = self.bound.at.including({s.x_max: trace.max_abs_x * (1 - _SLACK)})
        if any(reached.holds(claim) is False for claim in self.bound.theorem.claims if claim.has(s.x_max)):
            return Verdict("violated", "a weight grew beyond the theorem's limit on λ‖x‖∞")
        return judge(trace.metric, self.bound.value, trace.frozen)


def cover(
    problem: Problem,
    noise: Noise,
    rule: rules.Rule | rules.Method,
    theorem: Theorem | None,
    K: int,
    gamma: Any,
    own: Mapping[str, Any],
) -> Coverage:
    """Take `theorem`, or else the tightest that covers the user's `own` settings, and the poster's others."""
    sizes = {"K": K, "d": problem.d, "L": problem.L, "gap": problem.gap, "noise_variance": noise.variance}
    poster = compute(**sizes, gamma=gamma)
    if rule == rules.SGD:
        calculation, (settings, why_not) = poster, _sgd(poster, own)
    else:
        calculation = compute(**sizes, gamma=gamma, **_snapped({**own, "x1_max": problem.x1_max}, poster))
        settings, why_not = calculation.settings, ""
    if noise.relative:
        why_not = "the noise's variance grows with the gradient, and every theorem needs a bound on it"
    if why_not:
        return Coverage(settings, calculation, None, why_not)
    bound = calculation.bounds[theorem.id] if theorem else calculation.tightest(rule)
    if bound and bound.covered:
        return Coverage(settings, calculation, bound)
    widest = theorem or [t for t in CONVERGENCE if rule in t.rules][-1]
    failed = ", ".join(calculation.bounds[widest.id].failed) or "its conditions, which are too close to call"
    return Coverage(settings, calculation, None, f"the settings miss the hypotheses of {widest.id}: {failed}")


def _sgd(poster: Result, own: Mapping[str, Any]) -> tuple[rules.Settings, str]:
    if others := sorted(own.keys() - {"lr"}):
        raise InputError(others[0], "is not a setting of SGD, which has only a learning rate")
    tuned = poster.bounds["sgd"].figure(s.eta, "nearest")
    lr = float(read("lr", own.get("lr", tuned), SETTINGS["lr"][1]))
    why_not = "" if math.isclose(lr, tuned, rel_tol=_ROUNDING) else f"sgd is about one step size, {tuned!r}"
    return rules.Settings(lr, 1.0, 1.0, 0.0, 0.0), why_not


def _snapped(own: Mapping[str, Any], poster: Result) -> dict[str, Any]:
    """The user's settings, with any that is one of the poster's but for rounding put exactly there."""
    p = poster.parameters
    prescribed = {"lr": p.eta, "beta1": 1 - p.one_minus_theta, "epsilon": p.epsilon, "eps": p.epsilon**0.5}
    edges = {"beta2": (p.beta_min, p.beta_max), "weight_decay": (p.lambda_max,), "x1_max": (p.x1_max,)}

    def near(name: str, target: float) -> bool:
        value, floor = read(name, own[name], SETTINGS[name][1]), _ROUNDING / 10 * name.startswith("beta")
        return math.isclose(value, target, rel_tol=_ROUNDING, abs_tol=floor)

    return {
        name: next((edge for edge in edges.get(name, ()) if near(name, edge)), value)
        for name, value in own.items()
        if not (name in prescribed and near(name, prescribed[name]))
    }
