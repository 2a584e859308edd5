"""Whether the theorem for free settings covers a set of them, from as much of the problem as is known."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import sympy

from bounds.auditing.configs import Hyperparameters
from bounds.calculator import tuning
from bounds.calculator.computing import compute
from bounds.calculator.evaluation import Point
from bounds.calculator.inputs import FIELDS
from bounds.statements import Basis, rules
from bounds.statements import symbols as s
from bounds.statements.general import ADAMW_PYTORCH_GENERAL

GENERAL = ADAMW_PYTORCH_GENERAL

Problem = Mapping[str, Fraction]
"""Whichever of K, d, L, gap, noise_variance, gamma and x1_max are known."""

BOUND_INPUTS = ("K", "d", "L", "gap", "noise_variance")
PLAIN = ("positive lr", "positive epsilon", "theta squared at most beta", "decay does not overshoot")
"""The hypotheses that speak of the settings alone, and that reading a config does not already ensure."""

_KINDEST = {s.K: Fraction(1), s.x1_max: Fraction(0)}
_IRRELEVANT = dict.fromkeys((s.d, s.gap, s.noise_variance), Fraction(1))


@dataclass(frozen=True)
class Guarantee:
    """(1/K) Σₖ E‖∇f(xᵏ)‖₁ is at most `value`."""

    theorem: str
    value: float
    basis: Basis
    vacuous: bool
    """Whether an optimizer that never moves meets the bound too."""


def values(settings: Hyperparameters, problem: Problem) -> dict[sympy.Symbol, Fraction]:
    """The known numbers, by symbol."""
    given = {**problem, **settings._asdict(), "eps": settings.eps**2}
    return {FIELDS[name][0]: value for name, value in given.items()}


def missing(problem: Problem, *names: str) -> tuple[str, ...]:
    return tuple(name for name in names if name not in problem)


def wants(settings: Hyperparameters, problem: Problem) -> tuple[str, ...]:
    """The inputs that the conditions need and that are not known. With no decay, they need only L."""
    return missing(problem, "L", *(("K", "x1_max") if settings.weight_decay else ()))


def is_sound(settings: Hyperparameters) -> bool:
    """Whether the plain hypotheses hold, and R exists."""
    point = Point(GENERAL, values(settings, {}))
    return all(point.holds(GENERAL.hypotheses[name]) for name in PLAIN) and has_update_size(settings)


def has_update_size(settings: Hyperparameters) -> bool:
    """Whether some R meets the hypotheses of `update-size`, which needs the first of them to be strict."""
    sign = Point(GENERAL, values(settings, {})).compare(*GENERAL.hypotheses[PLAIN[2]].args)
    return sign == -1 or settings.beta1 == settings.beta2 == 0


def at_kindest(settings: Hyperparameters, problem: Problem) -> dict[sympy.Symbol, Fraction]:
    """With an unknown K or ‖x¹‖∞ at its least: a condition that fails there fails whatever they are."""
    return _KINDEST | values(settings, problem)


def margins(settings: Hyperparameters, problem: Problem) -> dict[str, float]:
    return tuning.margins(GENERAL, at_kindest(settings, problem))


def fails(settings: Hyperparameters, problem: Problem) -> bool:
    """Whether some hypothesis fails, whatever the unknown inputs are."""
    return not is_sound(settings) or any(margin >= 1 for margin in margins(settings, problem).values())


def covers(settings: Hyperparameters, problem: Problem) -> bool | None:
    """True only if every hypothesis is confirmed in exact arithmetic. d, Δ and σ² enter none of them."""
    if fails(settings, problem):
        return False
    if wants(settings, problem):
        return None
    point = tuning.tune(GENERAL, _IRRELEVANT | at_kindest(settings, problem))
    return all(map(point.holds, GENERAL.hypotheses.values())) or None


def guarantee(settings: Hyperparameters, problem: Problem, estimated: bool) -> Guarantee | None:
    """The least bound on PyTorch's rule at these settings, if one covers them and its inputs are known."""
    if missing(problem, *BOUND_INPUTS) or not covers(settings, problem):
        return None
    result = compute(**{"x1_max": 0, **problem, **settings._asdict()})  # unknown only where there is no decay
    best = result.tightest(rules.PYTORCH)
    if best is None:
        return None
    return Guarantee(best.theorem.id, best.value, "estimated" if estimated else best.basis, best.vacuous)
