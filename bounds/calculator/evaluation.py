"""Evaluate a theorem's expressions rigorously, at one point."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

import sympy
from sympy.core.relational import Relational

from bounds.calculator import intervals
from bounds.calculator.intervals import Number, Side
from bounds.statements import Theorem
from bounds.statements.symbols import Harmonic

Values = Mapping[sympy.Symbol, Any]
"""For each symbol a fraction, an interval, or a SymPy expression in the other symbols."""

SIGNS = {"<": (-1,), "<=": (-1, 0), "==": (0,), ">=": (0, 1), ">": (1,)}
_FOLDS = {
    sympy.Add: intervals.add,
    sympy.Mul: intervals.multiply,
    sympy.Max: intervals.maximum,
    sympy.Min: intervals.minimum,
}


class Undefined(ArithmeticError):
    """An expression has a symbol with no value."""


class Point:
    """A theorem with values for some of its symbols. What cannot be evaluated there is NaN, or None.

    >>> from bounds.statements import THEOREMS, symbols as s
    >>> one = Fraction(1)
    >>> point = Point(THEOREMS["adamw"], {s.K: one, s.d: 2 * one, s.L: one, s.gap: one})
    >>> point.lower(s.T2), point.upper(s.T2), point.upper(s.T1)
    (1.414213562373095, 1.4142135623730951, nan)
    """

    def __init__(self, theorem: Theorem, values: Values) -> None:
        self.theorem, self.values = theorem, values
        self._equations = {**values, **theorem.equations}
        self._known: dict[sympy.Basic, Number] = {}

    def including(self, floats: Mapping[sympy.Symbol, float]) -> "Point":
        """This point, with more symbols set to the decimals that the floats print as. A NaN sets nothing."""
        more = {symbol: Fraction(repr(x)) for symbol, x in floats.items() if math.isfinite(x)}
        point = Point(self.theorem, {**more, **self.values})
        point._known = dict(self._known)
        return point

    def known(self, symbols: Iterable[sympy.Symbol]) -> dict[sympy.Symbol, Number]:
        """Those of `symbols` that have a value, in the form that another point takes."""
        known = {}
        for symbol in symbols:
            with suppress(ArithmeticError):
                known[symbol] = self._evaluate(symbol)
        return known

    def exact(self, expression: sympy.Expr, side: Side) -> Fraction | None:
        """The value if it is rational, and otherwise that end of a narrow interval around it."""
        try:
            return intervals.end(self._evaluate(expression), side)
        except ArithmeticError:
            return None

    def rounded(self, expression: sympy.Expr, side: Side) -> float:
        exact = self.exact(expression, side)
        return math.nan if exact is None else intervals.to_float(exact, side)

    def upper(self, expression: sympy.Expr) -> float:
        return self.rounded(expression, "upper")

    def lower(self, expression: sympy.Expr) -> float:
        return self.rounded(expression, "lower")

    def nearest(self, expression: sympy.Expr) -> float:
        return self.rounded(expression, "nearest")

    def holds(self, relation: Relational) -> bool | None:
        """True or False only if that is certain."""
        sign = self.compare(*relation.args)
        return None if sign is None else sign in SIGNS[relation.rel_op]

    def compare(self, left: sympy.Expr, right: sympy.Expr | Fraction) -> int | None:
        """The sign of left − right, if that is certain."""
        try:
            difference = intervals.add([self._evaluate(left), intervals.negate(self._evaluate(right))])
        except ArithmeticError:
            return None
        sign = intervals.sign(difference)
        return 0 if sign is None and self._closed_form(left - right) == 0 else sign

    def _closed_form(self, expression: sympy.Expr) -> sympy.Expr:
        """No interval can show that √2·√2 equals 2. SymPy can, slowly."""
        exact = {s: x for s in expression.free_symbols if not isinstance(x := self._equations[s], tuple)}
        return expression.xreplace(
            {s: self._closed_form(sympy.sympify(x, strict=True)) for s, x in exact.items()}
        )

    def _evaluate(self, node: Any) -> Number:
        if type(node) in (Fraction, tuple):
            return node  # type: ignore[no-any-return]
        number = self._known.get(node)
        if number is None:
            number = self._known[node] = self._work_out(node)
        return number

    def _work_out(self, node: sympy.Expr) -> Number:
        if node.is_Symbol:
            if node not in self._equations:
                raise Undefined(node)
            return self._evaluate(self._equations[node])
        if node.is_Rational:
            return Fraction(node.p, node.q)
        if fold := _FOLDS.get(type(node)):
            return fold([self._evaluate(argument) for argument in node.args])
        if node.is_Pow and isinstance(exponent := self._evaluate(node.exp), Fraction):
            return intervals.power(self._evaluate(node.base), exponent)
        if isinstance(node, Harmonic):
            return intervals.harmonic(math.ceil(intervals.end(self._evaluate(node.args[0]), "lower")))
        return _constant(node)


def _constant(node: sympy.Expr) -> Number:
    """A user's π or log(2): SymPy certifies 160 digits, of which the interval claims 150."""
    centre = Fraction(str(node.evalf(160, strict=True)))
    radius = abs(centre) / 10**150
    return intervals.between(centre - radius, centre + radius)
