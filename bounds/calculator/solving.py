"""`bounds.solve`: the least K, or the largest noise variance, d or L, at which a bound meets a target."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from bounds.calculator.bound import Bound
from bounds.calculator.computing import compute
from bounds.calculator.evaluation import Point
from bounds.calculator.inputs import PROBLEM
from bounds.calculator.intervals import to_float
from bounds.calculator.reading import LARGEST, POSITIVE, choose, read
from bounds.errors import InputError
from bounds.statements import CONVERGENCE

UNKNOWNS = ("K", "noise_variance", "d", "L")
_DECADES = len(str(LARGEST)) - 1
_REAL_DIGITS = 15


@dataclass(frozen=True)
class Solution:
    """`value` meets the target and its neighbour does not; or it is None, and `reason` says why."""

    unknown: str
    target: Fraction
    value: int | float | None
    bound: Bound
    """The theorem at `value`; without one, at the input that came nearest."""
    reason: str = ""

    def to_dict(self) -> dict[str, Any]:
        return {
            "for": self.unknown,
            "target": float(self.target),
            "value": self.value,
            "reason": self.reason,
            "theorem": self.bound.theorem.id,
            "rule": self.bound.theorem.rules[0].name,
            "basis": self.bound.basis,
            "bound": self.bound.value,
            "vacuous": self.bound.vacuous,
        }

    def __repr__(self) -> str:
        from bounds.display.solutions import answer

        return answer(self).text()


def solve(unknown: str = "K", *, target: Any, theorem: str = "adamw", **inputs: Any) -> Solution:
    """Invert one of the convergence bounds. The other inputs are those of `compute`, as single numbers.

    >>> solve("K", target=500, d="124M", L=10, gap=8, noise_variance=0.0124).value
    1826106840
    """
    unknown = choose("unknown", unknown, {name: name for name in UNKNOWNS})
    theorem = choose("theorem", theorem, {upper.id: upper.id for upper in CONVERGENCE})
    goal = read("target", target, POSITIVE)
    _check(unknown, inputs)

    @cache
    def bound(x: Fraction) -> Bound:
        return compute(**{**inputs, unknown: x}).bounds[theorem]

    def meets(x: Fraction) -> bool:
        at = bound(x).at
        assert isinstance(at, Point)
        return bool(bound(x).covered) and at.compare(bound(x).theorem.bound, goal) in (-1, 0)

    whole = PROBLEM[unknown][1].whole
    candidates = [Fraction(10) ** n for n in range(0 if whole else -_DECADES, _DECADES + 1)]
    if unknown != "K":
        candidates = candidates[::-1] + [Fraction(0)] * (unknown == "noise_variance")
    if not any(map(meets, candidates)):
        best = _least(lambda x: bound(x).value or math.inf, candidates, whole)
        if not meets(best):
            return Solution(unknown, goal, None, bound(best), _why_not(unknown, bound(best)))
        candidates = sorted({*candidates, best}, reverse=unknown != "K")
    first = next(index for index, x in enumerate(candidates) if meets(x))
    good, bad = candidates[first], candidates[max(first - 1, 0)]
    while (middle := _between(good, bad, whole)) not in (good, bad):
        good, bad = (middle, bad) if meets(middle) else (good, middle)
    reason = "the largest supported value meets the target" if good == LARGEST and unknown != "K" else ""
    return Solution(unknown, goal, int(good) if whole else to_float(good, "lower"), bound(good), reason)


def _check(unknown: str, inputs: dict[str, Any]) -> None:
    if inputs.get(unknown) is not None:
        raise InputError(unknown, "is what you are solving for: leave it out")
    given = compute(**{**inputs, unknown: 1}).inputs
    for name, (symbol, _) in PROBLEM.items():
        if symbol not in given.numbers:
            raise InputError(name, f"is needed, as a number, to solve for {unknown}")
    if given.shape is not None or given.formulas:
        raise InputError("unknown", "can be solved for only if every other input is a single number")


def _between(x: Fraction, y: Fraction, whole: bool) -> Fraction:
    """A whole number or a short decimal near the midpoint. It is an end if there is no room between them."""
    if whole:
        return Fraction((x + y) // 2)
    return Fraction(f"{float((x + y) / 2):.{_REAL_DIGITS}g}") if x and y else min(x, y)


def _least(value: Callable[[Fraction], float], candidates: Sequence[Fraction], whole: bool) -> Fraction:
    """Where `value` is least. Some bounds fall and then rise, or hold only up to a point."""
    while True:
        best = min(candidates, key=value)
        index = candidates.index(best)
        near = candidates[max(index - 1, 0) : index + 2]
        finer = sorted({*near, *(_between(best, x, whole) for x in near)})
        if len(finer) == len(near) or value(best) == math.inf:
            return best
        candidates = finer


def _why_not(unknown: str, nearest: Bound) -> str:
    if nearest.value is not None:
        return f"the bound is above the target at every supported {unknown}"
    return f"no {unknown} was found at which the hypotheses hold. Not met: {', '.join(nearest.failed)}"
