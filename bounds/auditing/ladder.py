"""The decimals of three digits as a ladder of integers, so that a search ends on a number to type."""

from collections.abc import Callable
from decimal import ROUND_FLOOR, Context
from fractions import Fraction

_PER_DECADE = 900
BOTTOM, TOP = -60 * _PER_DECADE, 60 * _PER_DECADE


def value(rung: int) -> Fraction:
    """
    >>> [float(value(n)) for n in (-1, 0, 1, 900)]
    [0.999, 1.0, 1.01, 10.0]
    """
    decade, step = divmod(rung, _PER_DECADE)
    return (100 + step) * Fraction(10) ** (decade - 2)


def rung(x: Fraction) -> int:
    """The highest rung that is at most the positive `x`."""
    floor = Context(prec=3, rounding=ROUND_FLOOR).divide(x.numerator, x.denominator)
    return floor.adjusted() * _PER_DECADE + int(floor.scaleb(2 - floor.adjusted())) - 100


def edge(is_good: Callable[[int], bool], good: int, bad: int) -> int:
    """The good rung that is nearest to `bad`, given that the two kinds meet only once between them."""
    while abs(good - bad) > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if is_good(middle) else (good, middle)
    return good


def lowest(score: Callable[[int], float], low: int, high: int) -> int:
    """The rung with the least score, given that the score falls and then rises."""
    while high - low > 2:
        third = (high - low) // 3
        low, high = (low, high - third) if score(low + third) < score(high - third) else (low + third, high)
    return min(range(low, high + 1), key=score)
