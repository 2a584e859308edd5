from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy

from bounds.calculator.reading import COUNT, NON_NEGATIVE, POSITIVE, read
from bounds.errors import InputError

SPELLINGS = [
    "50000",
    "5e4",
    "5E+04",
    "50_000",
    "50k",
    "50K",
    "50 k",
    "0.05M",
    " 50000\n",
    "+50000.",
    "100k/2",
    "５００００",
]


@pytest.mark.parametrize(
    "value", [*SPELLINGS, 5e4, np.int32(50000), np.array(5e4), Decimal("5e4"), sympy.Float(5e4)]
)
def test_spellings_of_one_number(value):
    assert read("K", value, COUNT) == 50000


def test_decimals_are_exact():
    assert read("L", 0.1) == read("L", ".1") == read("L", "1e−1") == Fraction(1, 10)
    assert read("d", "175B") == 175 * 10**9
    assert read("L", "1e60") * read("L", 1e-60) == 1
    assert read("noise_variance", "0", NON_NEGATIVE) == 0


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("50,000", "comma"),
        ("0,5", "comma"),
        ("0", "positive"),
        (-1, "positive"),
        ("nan", "finite"),
        (float("inf"), "finite"),
        ("", "finite"),
        ("5m", "finite"),
        ("10²", "finite"),
        ("10⁵", "finite"),
        ("2**10", "finite"),
        ("__import__('os')", "finite"),
        ("1/0", "zero"),
        ("1.1e60", "1e60"),
        ("9e-61", "1e60"),
        ("1e999999999999", "1e60"),
        pytest.param(10**5000, "1e60", id="a huge integer"),
        pytest.param("1" * 10**6, "characters", id="a huge text"),
    ],
)
def test_refusals_name_the_input_and_the_cause(value, cause):
    with pytest.raises(InputError, match=f"^L: .*{cause}"):
        read("L", value, POSITIVE)
