"""Choose a theorem's witnesses. This search is not trusted: the hypotheses are confirmed afterwards.

It runs in floats, on scalars or on arrays alike.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import sympy
from sympy import sqrt

from bounds.calculator.evaluation import Point, Values
from bounds.statements import Theorem
from bounds.statements.general import ADAMW_GENERAL, ADAMW_PYTORCH_GENERAL
from bounds.statements.iterates import UPDATE_SIZE
from bounds.statements.symbols import A0, S0, S1, Harmonic, R, alpha, b, c, kappa, r, rho, t, theta, u, z

if TYPE_CHECKING:
    from bounds.calculator.sweeping import Grid

At = TypeVar("At", Point, "Grid")

_FIRST_R, _LATER_R = (
    sqrt(UPDATE_SIZE.hypotheses[name].lhs / (UPDATE_SIZE.hypotheses[name].rhs / R**2))
    for name in ("first update", "later updates")
)
_GOLDEN, _NARROWINGS = (math.sqrt(5) - 1) / 2, 20
_inertia, _pull, _share, _load, _ratio, _floor, _knob1, _knob2 = sympy.symbols(
    "inertia pull share load ratio floor knob1 knob2"
)


@dataclass(frozen=True)
class _Search:
    """How knobs in (0, 1) map to witnesses.

    Some ρ meets the step condition if z + inertia < 1, and some ρ meets the decay condition if pull < 1.
    One ρ meets both if inertia/(1 − z) < 1/(1 + ρ) < 1 − pull; the first knob moves it across that range.
    """

    theorem: Theorem
    inertia: sympy.Expr
    pull: sympy.Expr
    best: Mapping[sympy.Symbol, sympy.Expr]
    turns: tuple[int, ...]

    @cached_property
    def compiled(self) -> tuple[list[sympy.Expr], Callable[..., Any]]:
        """What is fixed during the search, and (knobs, fixed) → (bound, witnesses)."""
        equations = {
            **self.theorem.equations,
            **self.best,
            _share: (1 - _knob1) * _inertia / (1 - z) + _knob1 * (1 - _pull),
            rho: 1 / _share - 1,
        }
        fixed = {_inertia: self.inertia, _pull: self.pull}
        moving = {_knob1: _knob1, _knob2: _knob2}

        def visit(expression: sympy.Expr) -> sympy.Expr:
            for call in expression.atoms(Harmonic):
                fixed[name := sympy.Symbol("harmonic")] = call
                expression = expression.xreplace({call: name})
            for symbol in sorted(expression.free_symbols, key=str):
                if symbol not in fixed and symbol not in moving:
                    definition = visit(equations[symbol]) if symbol in equations else symbol
                    if definition.free_symbols.isdisjoint(moving):
                        fixed[symbol] = symbol
                    else:
                        moving[symbol] = definition
            return expression

        outputs = [visit(output) for output in (self.theorem.bound, *self.theorem.witnesses[1:])]
        steps = list(moving.items())[2:]
        used = sorted(
            set().union(*(e.free_symbols for e in [*moving.values(), *outputs])) - set(moving), key=str
        )
        function = sympy.lambdify(
            [_knob1, _knob2, *used],
            outputs,
            [{"sqrt": lambda x: abs(x) ** 0.5}, "math"],
            cse=lambda outputs: (steps, outputs),
            docstring_limit=0,
        )
        return [fixed[symbol] for symbol in used], function


def _balance(pull: sympy.Expr) -> sympy.Expr:
    """The x that minimises (x² + ratio + pull)/(x(2 − x) − pull), and (2x + ratio)/(x(2 − x) − pull)."""
    return 2 * (_ratio + pull) / (_ratio + sqrt(_ratio**2 + 4 * (_ratio + pull)))


_SEARCHES = (
    _Search(
        ADAMW_GENERAL,
        inertia=(theta * z / alpha) ** 2,
        pull=b * c**2,
        best={
            # The least r that meets the step condition, with room for rounding.
            _load: (1 + 1e-9) * (1 + rho) * _inertia / (1 - z),
            r: alpha * 1e-12
            + 2
            * alpha
            * _load
            / (2 - alpha * (1 + _load) + sqrt((1 - _load) * ((2 - alpha) ** 2 - _load * alpha**2))),
            _ratio: b * A0 / S0,
            t: _balance(b * kappa),
            u: sqrt(A0 / S1 + kappa),
        },
        turns=(0,),
    ),
    _Search(
        ADAMW_PYTORCH_GENERAL,
        inertia=theta * (z / alpha) ** 2,
        pull=c**2,
        best={
            # u lies between the least that meets the decay condition, and the best if S₁ were S₀.
            _ratio: A0 / S0,
            _floor: kappa / (1 + sqrt(1 - kappa)),
            u: _floor + (_balance(kappa) - _floor) * _knob2**2,
        },
        turns=(0, 1, 0),
    ),
)
TUNED = {search.theorem.id: search for search in _SEARCHES}


def tune(theorem: Theorem, values: Values) -> Point:
    """The point with its witnesses chosen. Where no choice can work, some hypothesis does not hold."""
    return with_witnesses(Point(theorem, values))


def margins(theorem: Theorem, values: Values) -> dict[str, float]:
    """The conditions of a general theorem, free of witnesses: it applies if each figure is below 1.

    A condition is left out if it needs a missing value, and the last also if the first two do not hold.
    """
    point, search = _with_update_size(Point(theorem, values)), TUNED[theorem.id]
    figures = {"step condition": point.upper(z + search.inertia), "decay condition": point.upper(search.pull)}
    if all(figure < 1 for figure in figures.values()):
        figures["step and decay together"] = point.upper(search.pull + search.inertia / (1 - z))
    return {name: figure for name, figure in figures.items() if not math.isnan(figure)}


def with_witnesses(at: At) -> At:
    if R in at.theorem.witnesses:
        at = _with_update_size(at)
    if search := TUNED.get(at.theorem.id):
        expressions, function = search.compiled
        fixed = [at.nearest(expression) for expression in expressions]
        try:
            knobs = _descend(lambda knobs: function(*knobs, *fixed)[0], search.turns)
            at = at.including(dict(zip(at.theorem.witnesses[1:], function(*knobs, *fixed)[1:], strict=True)))
        except ArithmeticError:
            pass  # only Python's floats raise, and the witnesses then stay unset
    return at


def _with_update_size(at: At) -> At:
    first, later = at.upper(_FIRST_R), at.upper(_LATER_R)
    if isinstance(at, Point):
        return at.including({R: later if later > first else first})
    import numpy as np

    return at.including({R: np.fmax(first, later)})


def _descend(objective: Callable[[list[Any]], Any], turns: tuple[int, ...]) -> list[Any]:
    """Golden-section search on one knob at a time. It has no branches, so that it runs on arrays."""
    knobs: list[Any] = [0.5, 0.9]
    for turn in turns:
        near, far, best = 0.0, 1.0, 1 - _GOLDEN
        knobs[turn] = best
        least = objective(knobs)
        for _ in range(_NARROWINGS):
            trial = knobs[turn] = near + far - best
            value = objective(knobs)
            better, worse = value < least, value >= least
            near, far = better * best + worse * trial, better * far + worse * near
            best, least = better * trial + worse * best, better * value + worse * least
        knobs[turn] = best
    return knobs
