import math
import sys
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from bounds.calculator import intervals
from bounds.calculator.evaluation import Point
from bounds.statements import THEOREMS, symbols


def encloses(number, exact):
    return intervals.end(number, "lower") <= exact <= intervals.end(number, "upper")


@pytest.mark.parametrize("n", [1, 2, 200, 201, 3000])
def test_the_harmonic_number_is_enclosed(n):
    number = intervals.harmonic(n)
    assert encloses(number, sum(Fraction(1, k) for k in range(1, n + 1)))
    assert intervals.end(number, "upper") - intervals.end(number, "lower") < 1e-16


@given(
    st.fractions(Fraction(1, 1000), 1000), st.integers(-12, 12).filter(bool), st.sampled_from([1, 2, 3, 4])
)
def test_a_root_raised_again_encloses_the_power(base, n, degree):
    root = intervals.power(base, Fraction(n, degree))
    assert encloses(intervals.power(root, Fraction(degree)), base**n)


@pytest.mark.parametrize("exponent", [Fraction(-1), Fraction(1, 2)])
def test_a_power_that_may_not_exist_is_refused(exponent):
    with pytest.raises(ArithmeticError):
        intervals.power(intervals.between(Fraction(-1), Fraction(1)), exponent)


def test_a_number_beyond_the_floats_is_still_rounded_to_the_safe_side():
    huge = Fraction(10**400)
    assert [intervals.to_float(huge, side) for side in ("upper", "lower")] == [math.inf, sys.float_info.max]
    assert intervals.to_float(-huge, "lower") == -math.inf


def test_a_tie_between_irrationals_is_decided_and_a_missing_value_is_not():
    K, d, L = symbols.K, symbols.d, symbols.L
    point = Point(THEOREMS["adamw"], {K: Fraction(2), d: Fraction(8)})
    assert point.holds(sympy.sqrt(K) * sympy.sqrt(d) <= 4) is True
    assert point.holds(sympy.sqrt(K) * sympy.sqrt(d) < 4) is False
    assert point.holds(L > 0) is None
