"""Rigorous arithmetic. A number is an exact fraction for as long as it can be, and then an interval."""

import math
import sys
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, Literal

from mpmath import libmp

BITS = 512  # 1 − θ can be as small as 1e-120, and θ must still carry it to 30 digits
Interval = tuple[Any, Any]  # mpmath's raw endpoints
Number = Fraction | Interval
Side = Literal["lower", "nearest", "upper"]

_LONGEST_EXACT_POWER = 8
_LONGEST_EXACT_SUM = 200


def enclose(x: Number) -> Interval:
    if isinstance(x, tuple):
        return x
    if x.denominator == 1:
        return (libmp.from_int(x.numerator),) * 2
    low, high = (libmp.from_rational(x.numerator, x.denominator, BITS, way) for way in "fc")
    return low, high


def between(low: Number, high: Number) -> Interval:
    return enclose(low)[0], enclose(high)[1]


def add(terms: Sequence[Number]) -> Number:
    return _fold(terms, Fraction.__add__, libmp.mpi_add)


def multiply(factors: Sequence[Number]) -> Number:
    return Fraction(0) if 0 in factors else _fold(factors, Fraction.__mul__, libmp.mpi_mul)


def maximum(numbers: Sequence[Number]) -> Number:
    return _fold(numbers, max, lambda x, y, _: tuple(map(_larger, x, y)))


def minimum(numbers: Sequence[Number]) -> Number:
    return negate(maximum([negate(x) for x in numbers]))


def negate(x: Number) -> Number:
    return libmp.mpi_neg(x) if isinstance(x, tuple) else -x


def power(base: Number, exponent: Fraction) -> Number:
    """Raises `ArithmeticError` unless the power is certainly a real number."""
    n, degree = exponent.numerator, exponent.denominator
    if n < 0 and not sign(base):
        raise ZeroDivisionError
    if degree > 1 and sign(base) not in (0, 1):
        raise ArithmeticError("the root of a number that may be negative")
    if degree % 2 == 0:
        return power(_sqrt(base), Fraction(n, degree // 2))
    if degree > 1:
        return libmp.mpi_pow(enclose(base), enclose(exponent), BITS)  # type: ignore[no-any-return]
    if n == 1:
        return base
    if not isinstance(base, tuple) and (abs(n) <= _LONGEST_EXACT_POWER or base in (0, 1)):
        return base**n
    return libmp.libmpi.mpi_pow_int(enclose(base), n, BITS)  # type: ignore[no-any-return]


def harmonic(n: int) -> Number:
    """1 + 1/2 + … + 1/n. The remainder of the Euler–Maclaurin series is less than its next term."""
    if n <= _LONGEST_EXACT_SUM:
        common = math.lcm(*range(1, n + 1))
        return Fraction(sum(common // k for k in range(1, n + 1)), common)
    series = Fraction(60 * n**3 - 10 * n**2 + 1, 120 * n**4)
    euler = (libmp.mpf_euler(BITS, "f"), libmp.mpf_euler(BITS, "c"))
    logarithm = libmp.mpi_log(enclose(Fraction(n)), BITS // 2)
    return add([logarithm, euler, between(series - Fraction(1, 252 * n**6), series)])


def sign(x: Number) -> int | None:
    """−1, 0 or 1; or None if the interval does not settle it."""
    if not isinstance(x, tuple):
        return (x.numerator > 0) - (x.numerator < 0)
    low, high = libmp.mpf_sign(x[0]), libmp.mpf_sign(x[1])
    return low if low == high else None


def end(x: Number, side: Side) -> Fraction:
    return Fraction(*libmp.to_rational(x[side == "upper"])) if isinstance(x, tuple) else x


def to_float(x: Fraction, side: Side) -> float:
    """Round so that both the float and the decimal that it prints as are on the safe side.

    >>> to_float(Fraction(1, 3), "lower"), to_float(Fraction(1, 3), "upper")
    (0.3333333333333333, 0.33333333333333337)
    """
    if side == "lower":
        return 0.0 - to_float(-x, "upper")
    if abs(x) > sys.float_info.max:
        return math.inf if x > 0 else -sys.float_info.max if side == "upper" else -math.inf
    result = float(x)
    while side == "upper" and (Fraction(result) < x or Fraction(repr(result)) < x):
        result = math.nextafter(result, math.inf)
    return result


def _fold(numbers: Sequence[Number], exact: Callable[..., Any], inexact: Callable[..., Any]) -> Number:
    """Combine the fractions first, so that only one of them is rounded."""
    fractions = [x for x in numbers if not isinstance(x, tuple)]
    rest: list[Number] = [x for x in numbers if isinstance(x, tuple)]
    if fractions:
        rest.append(reduce(exact, fractions))
    return reduce(lambda x, y: inexact(x, enclose(y), BITS), rest)


def _larger(x: Any, y: Any) -> Any:
    return x if libmp.mpf_ge(x, y) else y


def _sqrt(x: Number) -> Number:
    if not isinstance(x, tuple):
        top, bottom = math.isqrt(x.numerator), math.isqrt(x.denominator)
        if top * top == x.numerator and bottom * bottom == x.denominator:
            return Fraction(top, bottom)
    return libmp.mpi_sqrt(enclose(x), BITS)  # type: ignore[no-any-return]
