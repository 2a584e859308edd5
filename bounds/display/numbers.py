"""Numbers to seven digits, rounded to a stated side."""

import decimal
from fractions import Fraction

from bounds.calculator.intervals import Side

DIGITS = 7
_ROUNDING = {"upper": decimal.ROUND_CEILING, "lower": decimal.ROUND_FLOOR, "nearest": decimal.ROUND_HALF_EVEN}


def rounded(x: float | Fraction, side: Side, digits: int = DIGITS) -> str:
    """
    >>> [rounded(Fraction(2, 3) * 10**n, "lower") for n in (-9, 0, 9)], rounded(5e4, "upper")
    (['6.666666e-10', '0.6666666', '6.666666e8'], '50000')
    """
    context = decimal.Context(prec=digits, rounding=_ROUNDING[side])
    exact = context.divide(x.numerator, x.denominator) if isinstance(x, Fraction) else decimal.Decimal(str(x))
    number = context.normalize(exact)
    return format(number, "f" if -5 < number.adjusted() < digits else "e").replace("e+", "e")


def up(x: float | Fraction) -> str:
    return rounded(x, "upper")


def down(x: float | Fraction) -> str:
    return rounded(x, "lower")


def near(x: float | Fraction) -> str:
    return rounded(x, "nearest")
