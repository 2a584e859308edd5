"""The theorem's own settings, as numbers to paste into PyTorch."""

from dataclasses import dataclass
from decimal import Context
from fractions import Fraction

import sympy

from bounds.auditing import coverage
from bounds.auditing.configs import Hyperparameters, InTorch
from bounds.auditing.coverage import Guarantee, Problem
from bounds.calculator.bound import LIMITS
from bounds.calculator.evaluation import Point
from bounds.calculator.inputs import FIELDS
from bounds.calculator.intervals import Side
from bounds.calculator.reading import LARGEST
from bounds.statements import symbols as s
from bounds.statements.poster import ADAMW

_DIGITS = 7
_ROUNDING = {"lower": "ROUND_FLOOR", "upper": "ROUND_CEILING", "nearest": "ROUND_HALF_EVEN"}


@dataclass(frozen=True)
class Recipe:
    """Settings that are covered exactly as they are printed."""

    hyperparameters: InTorch
    bound: Guarantee
    max_weight_decay: float
    max_x1: float
    """The published limit on ‖x¹‖∞. Unless the start is known to be within it, the recipe has no decay."""

    @property
    def code(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.hyperparameters._asdict().items())
        return f"torch.optim.AdamW(model.parameters(), {arguments})"


def recipe(problem: Problem, estimated: bool) -> Recipe | None:
    """None if an input is missing, or if floats cannot hold the theorem's settings."""
    if coverage.missing(problem, *coverage.BOUND_INPUTS):
        return None
    given = {FIELDS[name][0]: value for name, value in problem.items()}
    poster = Point(ADAMW, {**given, **LIMITS})

    def short(expression: sympy.Expr, side: Side) -> Fraction:
        return Fraction(
            Context(_DIGITS, _ROUNDING[side]).create_decimal(repr(poster.rounded(expression, side)))
        )

    max_decay, max_x1 = short(s.decay, "lower"), short(s.x1_max, "lower")
    exact = (
        short(s.eta, "nearest"),
        1 - short(s.alpha, "nearest"),
        1 - short(1 - s.beta, "upper"),
        short(sympy.sqrt(s.epsilon), "nearest"),
        max_decay if "x1_max" in problem and problem["x1_max"] <= max_x1 else 0,
    )
    settings = Hyperparameters(*(Fraction(repr(float(x))) for x in exact))
    if settings.beta2 == 1 or not all(1 <= x * LARGEST <= LARGEST**2 for x in settings if x):
        return None
    bound = coverage.guarantee(settings, problem, estimated)
    return Recipe(settings.in_torch(), bound, float(max_decay), float(max_x1)) if bound else None
