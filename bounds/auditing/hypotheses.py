"""Each hypothesis at a config: it holds, it fails by some factor, or an input is missing."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, lru_cache

import sympy

from bounds.auditing import coverage
from bounds.auditing.configs import Hyperparameters
from bounds.auditing.coverage import GENERAL, Problem
from bounds.calculator import tuning
from bounds.calculator.evaluation import Point
from bounds.calculator.inputs import FIELDS
from bounds.statements import symbols as s
from bounds.statements.iterates import UPDATE_SIZE
from bounds.statements.poster import ADAMW_PYTORCH

_OWN_SETTINGS = replace(ADAMW_PYTORCH, choices={})
_PLAIN = dict(
    zip(coverage.PLAIN, ("lr > 0", "eps² > 0", "β₁² < β₂", "lr·weight_decay ≤ 1"), strict=True),
)
_RANGES = {  # The published hypotheses. A beta is measured by its distance from 1.
    "beta floor": ("1 − β₂ ≤ 1 − β₁", True),
    "beta ceiling": ("1 − β₂ ≥ 1 − √β₁", True),
    "decay limit": ("weight_decay ≤ its limit", False),
    "start limit": ("‖x¹‖∞ ≤ its limit", False),
}
_CHOICES = {
    "prescribed lr": ("lr = η", s.eta),
    "prescribed beta1": ("1 − β₁ = α", 1 - s.theta),
    "prescribed eps": ("eps = √ε", sympy.sqrt(s.epsilon)),
}


@dataclass(frozen=True)
class Hypothesis:
    """`statement` compares `value`, on its left, with `limit`, on its right."""

    name: str
    statement: str
    holds: bool | None
    value: float | None = None
    limit: float | None = None
    factor: float | None = None
    """How many times too large or too small the value is. With `wants`, it is at least that."""
    wants: tuple[str, ...] = ()
    """The inputs that this hypothesis needs and that are not known."""


def general(settings: Hyperparameters, problem: Problem) -> tuple[Hypothesis, ...]:
    """The hypotheses of `adamw-pytorch-general`, free of its witnesses."""
    point = tuning.tune(UPDATE_SIZE, coverage.at_kindest(settings, problem))
    point = Point(GENERAL, point.values)
    found = []
    for name, statement in _PLAIN.items():
        relation = GENERAL.hypotheses[name]
        holds = coverage.has_update_size(settings) if s.beta in relation.args else point.holds(relation)
        found.append(_judge(name, statement, holds, [point.nearest(side) for side in relation.args]))

    margins = coverage.margins(settings, problem)
    wants = coverage.wants(settings, problem)
    for_decay = tuple(name for name in wants if name != "L")
    has_r = coverage.has_update_size(settings)

    def verdict(name: str, lacking: tuple[str, ...]) -> bool | None:
        return None if name not in margins or (lacking and margins[name] < 1) else margins[name] < 1

    name, for_step = "step condition", coverage.missing(problem, "L")
    statement = "L·lr/eps < its limit at this β₁"
    figures = point.upper(s.z), step_limit(settings.beta1)
    found.append(_judge(name, statement, verdict(name, for_step), figures, for_step))
    if has_r:
        name, statement = "decay condition", "weight_decay·(the weights' reach) < 1"
        holds = verdict(name, for_decay)
        value = math.nan if holds is None else point.upper(s.c)
        found.append(_judge(name, statement, holds, (value, 1), for_decay))
    if settings.weight_decay and False not in (hypothesis.holds for hypothesis in found):
        name, statement = "step and decay together", "the sum of their shares < 1"
        holds = verdict(name, wants)
        found.append(_judge(name, statement, holds, (math.nan if holds is None else margins[name], 1), wants))
    return tuple(found)


def published(settings: Hyperparameters, problem: Problem) -> Iterator[Hypothesis]:
    """The hypotheses of Li, Dong and Lin's theorem, which `adamw-pytorch` shares."""
    own = Point(_OWN_SETTINGS, coverage.values(settings, problem))
    for name, (statement, from_one) in _RANGES.items():
        relation = ADAMW_PYTORCH.hypotheses[name]
        wants = _wants(_OWN_SETTINGS.expand(relation.lhs - relation.rhs), problem)
        sides = [own.nearest(1 - side if from_one else side) for side in relation.args]
        if sides[0] == 0 and not from_one:
            yield _judge(name, statement, True, sides)
        else:
            yield _judge(name, statement, own.holds(relation), sides, wants)
    theirs = Point(ADAMW_PYTORCH, own.values)
    for name, (statement, expression) in _CHOICES.items():
        (symbol,) = expression.free_symbols
        choice = _expanded(symbol)
        sign = own.compare(symbol, choice)
        sides = [own.nearest(expression), theirs.nearest(expression)]
        yield _judge(name, statement, None if sign is None else sign == 0, sides, _wants(choice, problem))


@lru_cache(maxsize=256)
def step_limit(beta1: Fraction) -> float:
    """The L·lr/eps below which the step condition holds, rounded down.

    >>> round(step_limit(Fraction("0.9")), 6)
    0.1
    """
    one = Fraction(1)
    low, high = float(1 - beta1) / 4, 1.0
    for _ in range(40):
        middle = math.sqrt(low * high)
        values = {s.theta: beta1, s.L: Fraction(middle), s.eta: one, s.epsilon: one}
        low, high = (middle, high) if tuning.margins(GENERAL, values)["step condition"] < 1 else (low, middle)
    return low


@cache
def _expanded(symbol: sympy.Symbol) -> sympy.Expr:
    return ADAMW_PYTORCH.expand(symbol)


def _wants(expression: sympy.Expr, problem: Problem) -> tuple[str, ...]:
    needed = [name for name in (*coverage.BOUND_INPUTS, "x1_max") if expression.has(FIELDS[name][0])]
    return coverage.missing(problem, *needed)


def _judge(
    name: str, statement: str, holds: bool | None, sides: Sequence[float], wants: tuple[str, ...] = ()
) -> Hypothesis:
    value, limit = sides
    factor = max(value / limit, limit / value) if holds is False and value and limit else math.nan
    return Hypothesis(name, statement, holds, _finite(value), _finite(limit), _finite(factor), wants)


def _finite(x: float) -> float | None:
    return float(x) if math.isfinite(x) else None
