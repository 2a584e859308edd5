"""The array module `xp` that terms and laws get inside Numba: functions of one number, without branches.

LLVM turns a loop over these into vector instructions. One call to the C library's `log` or `sin` would
prevent that, so they are series here, good to single precision.
"""

import math
from typing import Any

from numpy import float32, int32, reciprocal, sqrt

__all__ = [
    "asarray",
    "cos",
    "float32",
    "int32",
    "log",
    "maximum",
    "minimum",
    "reciprocal",
    "sin",
    "sqrt",
    "where",
]

_PI = float32(math.pi)
_ROOT_HALF = int(float32(math.sqrt(0.5)).view(int32))
_LOG = tuple(float32(2 / n) for n in (9, 7, 5, 3, 1))
_SIN = tuple(float32((-1) ** (n // 2) / math.factorial(n)) for n in (11, 9, 7, 5, 3, 1))


def asarray(x: Any, dtype: Any) -> Any:
    return dtype(x)


def where(condition: Any, a: Any, b: Any) -> Any:
    return a if condition else b


def minimum(a: Any, b: Any) -> Any:
    return a if a < b else b


def maximum(a: Any, b: Any) -> Any:
    return a if a > b else b


def log(x: Any) -> Any:
    """With x = 2ᵉm and m near 1, log m = 2 artanh((m − 1)/(m + 1))."""
    bits = float32(x).view(int32)
    exponent = int32(int32(bits - _ROOT_HALF) >> 23)
    m = int32(bits - (exponent << 23)).view(float32)
    return float32(exponent) * float32(math.log(2)) + odd_series((m - float32(1)) / (m + float32(1)), _LOG)


def sin(x: Any) -> Any:
    """For |x| ≤ π."""
    return odd_series(maximum(minimum(x, _PI - x), -_PI - x), _SIN)


def cos(x: Any) -> Any:
    """For |x| ≤ π."""
    return odd_series(_PI / float32(2) - abs(x), _SIN)


def odd_series(x: Any, coefficients: Any) -> Any:
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = total * (x * x) + coefficient
    return total * x
