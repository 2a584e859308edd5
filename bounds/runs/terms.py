"""The gradients of the built-in problems, written once for NumPy, torch and Numba.

A term is a function of one coordinate x, of its four parameters p, and of the array module `xp`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bounds.statements.rules import Value

Term = Callable[[Value, Value, Any], Value]
PARAMETERS = 4


def linear(x: Value, p: Value, xp: Any) -> Value:
    return p[0] * (x - p[1])


def clipped(x: Value, p: Value, xp: Any) -> Value:
    return p[0] * xp.minimum(xp.maximum(x - p[1], p[2]), p[3])


def cauchy(x: Value, p: Value, xp: Any) -> Value:
    offset = x - p[1]
    return p[0] * offset / (p[2] + offset * offset)


def chain(x: Value, p: Value, xp: Any) -> Value:
    """The one term that is not separable: its x is a coordinate between its two neighbours."""
    left, middle, right = x
    return p[0] * (middle - p[1]) + p[2] * (left - p[1]) + p[3] * (right - p[1])


@dataclass(frozen=True, eq=False)
class Terms:
    """A gradient that is a sum of terms of one kind. `table[t, :, i]` is term t's p for coordinate i.

    Where all the coordinates are alike, the table has one column.
    """

    term: Term
    table: Value

    @classmethod
    def of(cls, term: Term, *parameters: tuple[ArrayLike, ...]) -> "Terms":
        table = np.zeros((len(parameters), PARAMETERS, max(map(np.size, parameters[0]))))
        for rows, values in zip(table, parameters, strict=True):
            for row, value in zip(rows, values, strict=False):
                row[:] = value
        return cls(term, table)

    def __call__(self, x: Value, xp: Any = np) -> Value:
        """∇f at x, whose last axis runs over the coordinates."""
        seen = (xp.roll(x, 1, -1), x, xp.roll(x, -1, -1)) if self.term is chain else x
        first, *others = (self.term(seen, p, xp) for p in self.table)
        return sum(others, first)
