"""One theorem at the user's inputs: whether it applies, and what it then gives."""

import math
from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from typing import TYPE_CHECKING, Any

import sympy
from sympy.core.relational import Relational

from bounds.calculator import tuning
from bounds.calculator.evaluation import Point
from bounds.calculator.inputs import SETTINGS, Inputs
from bounds.calculator.intervals import Side
from bounds.statements import CONVERGENCE, Basis, Theorem
from bounds.statements import symbols as s
from bounds.statements.baselines import FROZEN
from bounds.statements.iterates import ITERATE_DRIFT
from bounds.statements.poster import ADAMW
from bounds.statements.rules import Rule

if TYPE_CHECKING:
    from bounds.calculator.sweeping import Grid

LIMITS = {
    s.beta: ADAMW.hypotheses["beta ceiling"].rhs,
    s.decay: ADAMW.hypotheses["decay limit"].rhs,
    s.x1_max: ADAMW.hypotheses["start limit"].rhs,
}
"""Where the poster allows a range, a setting that is left out takes its upper end."""

_SETTINGS = frozenset(symbol for symbol, _ in SETTINGS.values())
_OWN = {symbol: sympy.Symbol(f"own_{symbol}") for symbol in ADAMW.choices}


def locate(inputs: Inputs) -> "Point | Grid":
    """Where the poster's theorem, and all that share its hypotheses, are evaluated."""
    values = {x: limit for x, limit in LIMITS.items() if x not in inputs} | dict(inputs.numbers)
    values |= {own: inputs.numbers[x] for x, own in _OWN.items() if x in inputs.numbers}
    if inputs.shape is None:
        return Point(ADAMW, values)
    from bounds.calculator.sweeping import Grid

    return Grid(ADAMW, values)


@dataclass(frozen=True, repr=False)
class Bound:
    """Each figure is worked out when it is first read. With array inputs, each is an array."""

    theorem: Theorem
    inputs: Inputs
    poster: "Point | Grid"

    @property
    def basis(self) -> Basis:
        """What the theorem rests on: `proved` by the kernel, or `cited`."""
        return self.theorem.basis

    @property
    def side(self) -> Side:
        """The safe side to round this bound to."""
        return "lower" if self.theorem.is_lower else "upper"

    @cached_property
    def start(self) -> "Point | Grid":
        """The inputs, with the poster's settings wherever the user gives none. β follows the θ in use."""
        if self.theorem.choices is ADAMW.choices:
            return self.poster
        borrowed = [x for x in _SETTINGS - {s.beta} if x not in self.inputs and self.theorem.witnesses]
        return type(self.poster)(self.theorem, {**self.poster.values, **self.poster.known(borrowed)})

    @cached_property
    def at(self) -> "Point | Grid":
        return tuning.with_witnesses(self.start)  # type: ignore[type-var]

    @cached_property
    def covered(self) -> Any:
        """Whether the hypotheses hold; None if that depends on a free symbol, or is too close to call."""
        verdicts = self._verdicts.values()
        if self.inputs.shape is not None:
            return reduce(lambda x, y: x & y, verdicts, self.broadcast(True))
        return False if False in verdicts else None if None in verdicts else True

    @property
    def failed(self) -> tuple[str, ...]:
        """The hypotheses that do not hold (at some point, for arrays)."""
        if self.inputs.shape is not None:
            return tuple(name for name, holds in self._verdicts.items() if not self.broadcast(holds).all())
        return tuple(name for name, holds in self._verdicts.items() if holds is False)

    @cached_property
    def value(self) -> Any:
        """The bound, rounded to the safe side. None (NaN in an array) unless it is known to apply."""
        return self.figure(self.theorem.bound, self.side)

    @cached_property
    def formula(self) -> sympy.Expr:
        """The bound with the inputs put in exactly. One with witnesses keeps its theorem's abbreviations."""
        return self.theorem.bound if self.theorem.witnesses else self.substitute(self.theorem.bound)

    @property
    def terms(self) -> dict[str, Any]:
        """The terms of a sum, or the rate and the cap of a minimum."""
        return {str(part): self.figure(part, self.side) for part in parts(self.theorem)}

    @property
    def witnesses(self) -> dict[str, Any]:
        """The numbers at which the hypotheses were confirmed."""
        return {str(symbol): self.figure(symbol, "nearest") for symbol in self.theorem.witnesses}

    @property
    def vacuous(self) -> Any:
        """Whether an optimizer that never moves meets this bound on every problem."""
        if self.theorem not in CONVERGENCE or self.value is None:
            return None
        return self.value >= self.at.lower(FROZEN)

    def figure(self, expression: sympy.Expr, side: Side) -> Any:
        """Any expression in the theorem's symbols, where the theorem applies."""
        if self.inputs.shape is None:
            figure = self.at.rounded(expression, side) if self.covered else math.nan
            return None if math.isnan(figure) else figure
        import numpy as np

        figure = self.broadcast(self.at.rounded(expression, side))
        return np.where(self.covered, figure, np.nan) if self._verdicts else figure

    def substitute(self, expression: sympy.Expr, keep: Container[sympy.Symbol] = ()) -> sympy.Expr:
        """`expression` in what is left free. Arrays stay symbols."""
        given = {**self.inputs.numbers, **self.inputs.formulas}
        scalars = {x: sympy.sympify(v, strict=True) for x, v in given.items() if not getattr(v, "ndim", 0)}
        return self.theorem.expand(expression, keep).xreplace(scalars)

    def broadcast(self, value: Any) -> Any:
        import numpy as np

        same = np.shape(value) == self.inputs.shape
        return value if same else np.full(self.inputs.shape or (), value)

    @cached_property
    def _verdicts(self) -> Mapping[str, Any]:
        own = frozenset(symbol for symbol in _SETTINGS if symbol in self.inputs)
        verdicts = {name: self.at.holds(h) for name, h in _open_hypotheses(self.theorem, own).items()}
        if self.theorem.id in tuning.TUNED and self.inputs.shape is None and not all(verdicts.values()):
            return self._without_witnesses(verdicts)
        return verdicts

    def _without_witnesses(self, verdicts: Mapping[str, Any]) -> Mapping[str, Any]:
        """That the search's own witnesses fail says nothing. What fails for all witnesses does."""
        margins = tuning.margins(self.theorem, self.start.values)
        return {
            **{name: verdicts[name] for name in ITERATE_DRIFT.hypotheses if name in verdicts},
            **{name: figure < 1 for name, figure in margins.items()},
            "witnesses found": None,
        }

    def __repr__(self) -> str:
        return f"Bound({self.theorem.id!r}, {self.basis}, value={self.value})"


@cache
def parts(theorem: Theorem) -> tuple[sympy.Expr, ...]:
    """What a bound is the sum or the minimum of, leading part first."""
    if theorem.witnesses or not isinstance(theorem.bound, sympy.Add | sympy.Min):
        return ()
    return tuple(sorted(theorem.bound.args, key=lambda x: (len(x.free_symbols), x == s.cap, x.has(s.T2))))


@cache
def _open_hypotheses(theorem: Theorem, own: frozenset[sympy.Symbol]) -> dict[str, Relational]:
    """What is left to check, once the inputs are in their domains and `own` are the user's settings.

    The poster's settings meet its hypotheses, and any that speaks of settings alone. Where a theorem
    prescribes a setting, the user's own must equal it.
    """
    hypotheses = {
        name: h
        for name, h in theorem.hypotheses.items()
        if own & h.free_symbols or not (name in ADAMW.hypotheses or h.free_symbols <= _SETTINGS)
    }
    if isinstance(theorem.rules[0], Rule):
        for symbol in sorted(own.intersection(theorem.choices), key=str):
            hypotheses[f"prescribed {symbol}"] = sympy.Eq(_OWN[symbol], symbol, evaluate=False)
    return hypotheses
