"""Evaluate a theorem's expressions on NumPy arrays, in ordinary floating point."""

import operator
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cache, reduce
from typing import Any

import numpy as np
import sympy
from sympy.codegen.cfunctions import expm1, log1p
from sympy.core.relational import Relational

from bounds.calculator.evaluation import Values
from bounds.calculator.intervals import Side
from bounds.errors import InputError
from bounds.statements import Theorem
from bounds.statements.symbols import alpha

_ROUNDING = 1e-12
"""Two floats count as equal within this relative distance, so that a setting may sit at its limit."""
_ALMOST_ONE = 1 - 1e-15
_COMPARE = {"<": operator.lt, "<=": operator.lt, ">": operator.gt, ">=": operator.gt}


class Grid:
    """What `Point` is for one input, for arrays of them. Its results are not rounded to the safe side."""

    def __init__(self, theorem: Theorem, values: Values) -> None:
        self.theorem = theorem
        self.values = {s: np.float64(x) if isinstance(x, Fraction) else x for s, x in values.items()}
        self._known = {**self.values, **theorem.equations}

    def including(self, floats: Mapping[sympy.Symbol, Any]) -> "Grid":
        grid = Grid(self.theorem, {**floats, **self.values})
        grid._known.update(self._known)
        return grid

    def known(self, symbols: Iterable[sympy.Symbol]) -> dict[sympy.Symbol, Any]:
        return {symbol: self.nearest(symbol) for symbol in symbols}

    def nearest(self, expression: sympy.Expr) -> Any:
        if expression.is_Symbol:
            if isinstance(self._known[expression], sympy.Basic):
                value = self.nearest(self._known[expression])
                # With low noise α is exactly 1. One rounding above it would make θ negative.
                self._known[expression] = (
                    np.where(value > _ALMOST_ONE, 1, value) if expression == alpha else value
                )
            return self._known[expression]
        symbols, function = _compile(expression)
        arguments = [self.nearest(symbol) for symbol in symbols]
        under: Any = "ignore" if _long_powers(expression) else "call"
        with np.errstate(all="ignore", over="call", under=under, call=_out_of_range):
            return function(*arguments)

    upper = lower = nearest

    def rounded(self, expression: sympy.Expr, side: Side) -> Any:
        return self.nearest(expression)

    def holds(self, relation: Relational) -> Any:
        left, right = map(self.nearest, relation.args)
        holds = relation.rel_op in _COMPARE and _COMPARE[relation.rel_op](left, right)
        if "=" in relation.rel_op and not np.all(holds):
            return holds | (abs(left - right) <= _ROUNDING * abs(right))
        return holds


def _long_powers(expression: sympy.Expr) -> list[sympy.Pow]:
    """Such as (1 − λη)ᴷ. These may vanish harmlessly; any other underflow would be a wrong number."""
    return [power for power in expression.atoms(sympy.Pow) if not power.exp.is_number]


def _out_of_range(kind: str, _: int) -> None:
    raise InputError(
        "arrays", f"these magnitudes {kind} floating point: pass them as scalars, which are exact"
    )


def _harmonic(n: Any) -> Any:
    from scipy.special import digamma

    return digamma(n + 1) + np.euler_gamma


@cache
def _compile(expression: sympy.Expr) -> tuple[list[sympy.Symbol], Callable[..., Any]]:
    symbols = sorted(expression.free_symbols, key=str)
    for power in _long_powers(expression):  # 1 − λη may round to 1
        logarithm = power.exp * log1p(power.base - 1)
        expression = expression.xreplace({1 - power: -expm1(logarithm), power: sympy.exp(logarithm)})
    for extreme, name in ((sympy.Max, "maximum"), (sympy.Min, "minimum")):  # NumPy's, which broadcast
        expression = expression.replace(extreme, lambda *args, f=name: reduce(sympy.Function(f), args))
    return symbols, sympy.lambdify(symbols, expression, [{"Harmonic": _harmonic}, "numpy"], use_imps=False)
