"""The number formats that parameters are stored in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


class Format(NamedTuple):
    """`unit` bounds a rounding's relative error, and `tiny` the absolute error of an underflow."""

    unit: float
    tiny: float
    largest: float


# Hardware may flush the subnormal numbers of float32 and bfloat16 to zero. It keeps those of float16.
SINGLE = Format(2.0**-24, 2.0**-126, 2.0**127)
FORMATS = {
    "float32": SINGLE,
    "float64": SINGLE,  # correct optimizers pass it through float32, so it is held to no more
    "bfloat16": SINGLE._replace(unit=2.0**-8),
    "float16": Format(2.0**-11, 2.0**-24, 2.0**15),
    "complex64": SINGLE,
}
DTYPES = tuple(FORMATS)
HALVES = ("bfloat16", "float16")


def stored(values: ArrayLike, dtype: str) -> Array:
    """`values` as `dtype` holds them.

    >>> stored([0.999, 0.9, 257], "bfloat16").tolist(), stored([1e-8], "float16").tolist()
    ([1.0, 0.8984375, 256.0], [0.0])
    """
    if dtype == "float64":
        return np.asarray(values, np.float64)
    single = np.asarray(values, np.float32)
    if dtype == "bfloat16":
        fraction, exponent = np.frexp(single)
        single = np.ldexp(np.round(fraction * 256) / 256, exponent)
    return np.asarray(single.astype(np.float16) if dtype == "float16" else single, np.float64)
