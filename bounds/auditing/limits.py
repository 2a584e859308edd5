"""What holds whatever the loss and the gradients are: the largest step, and the largest weight."""

import math
from dataclasses import dataclass
from fractions import Fraction

import sympy

from bounds.auditing import coverage
from bounds.auditing.configs import Hyperparameters
from bounds.auditing.coverage import Problem
from bounds.auditing.departures import Departure, Kind, Voids, voided
from bounds.calculator import tuning
from bounds.calculator.evaluation import Point
from bounds.statements import Basis, Theorem
from bounds.statements import symbols as s
from bounds.statements.iterates import ITERATE_BOUND, ITERATE_DRIFT, UPDATE_SIZE

# A smaller lr or a larger denominator only shortens a step. The kernel has not checked that argument.
_BEYOND_THE_PROOF = {Kind.SCHEDULE, Kind.AMSGRAD, Kind.VARIANT}


@dataclass(frozen=True)
class Limits:
    """Each is rounded up, is about exact arithmetic, and is None if it does not apply or lacks an input."""

    max_update: float | None = None
    """R: no step is longer than R times its lr, beside the decay."""
    max_step: float | None = None
    """lr·R."""
    max_growth: float | None = None
    """How much any weight can grow in K steps."""
    max_weight: float | None = None
    """The largest weight at any time in K steps from ‖x¹‖∞."""
    max_decayed_weight: float | None = None
    """The same, for the weights that decay. It is smaller only where some weights are exempt."""
    ceiling: float | None = None
    """R/λ: a weight that decays never climbs past this, in any number of steps."""
    basis: Basis = "proved"


def limits(settings: Hyperparameters, problem: Problem, departures: tuple[Departure, ...]) -> Limits:
    kinds = {departure.kind for departure in departures}
    if Kind.COUPLED in kinds:  # L2 decay is part of the gradient, of which nothing is assumed
        settings = settings._replace(weight_decay=Fraction(0))
    values = coverage.values(settings, problem)

    def upper(theorem: Theorem, expression: sympy.Expr, start: Fraction | None = None) -> float | None:
        point = tuning.tune(theorem, values if start is None else {**values, s.x1_max: start})
        applies = all(map(point.holds, theorem.hypotheses.values()))
        return figure if applies and math.isfinite(figure := point.upper(expression)) else None

    basis: Basis = "tested" if kinds & _BEYOND_THE_PROOF else "proved"
    update = None if voided(departures) >= Voids.EVERYTHING else upper(UPDATE_SIZE, UPDATE_SIZE.bound)
    if voided(departures) >= Voids.DISTANCES:
        return Limits(update, basis=basis)

    drifted = upper(ITERATE_DRIFT, ITERATE_DRIFT.bound)
    decayed = upper(ITERATE_BOUND, ITERATE_BOUND.bound)
    if decayed is not None:  # from above R/λ the weights only fall, and the start is the largest
        decayed = max(decayed, Point(ITERATE_BOUND, values).upper(s.x1_max))
    return Limits(
        max_update=update,
        max_step=upper(UPDATE_SIZE, s.eta * UPDATE_SIZE.bound),
        max_growth=upper(ITERATE_DRIFT, ITERATE_DRIFT.bound, start=Fraction(0)),
        max_weight=drifted if decayed is None or Kind.EXEMPT in kinds else decayed,
        max_decayed_weight=decayed,
        ceiling=upper(ITERATE_BOUND, s.R / s.decay),
        basis=basis,
    )
