"""The published formulas, typed independently of the source, at 200 digits."""

from fractions import Fraction

import mpmath
from hypothesis import strategies as st

mp = mpmath.mp.clone()
mp.dps = 200

REFERENCE = {"K": 50000, "d": "124M", "L": 10, "gap": 8, "noise_variance": "0.0124"}
REFERENCE_OPTIONS = "-K 50000 -d 124M -L 10 --gap 8 --noise-variance 0.0124"


def number(x):
    x = Fraction(x)
    return mp.mpf(x.numerator) / x.denominator


def published(K, d, L, gap, noise_variance, gamma=1):
    K, d, L, gap, variance, gamma = map(number, (K, d, L, gap, noise_variance, gamma))
    hat = max(variance, L * gap / (K * gamma**2))
    alpha = min(mp.sqrt(L * gap / (K * hat)), 1)
    t1, t2 = mp.sqrt(d) * mp.root(hat * L * gap / K, 4), mp.sqrt(d * L * gap / K)
    rate = mp.sqrt(d * L * gap / (2 * K)) / 16 + mp.root(d * d * variance * L * gap / K, 4) / (
        8 * mp.root(2, 4)
    )
    return {
        "one_minus_theta": alpha,
        "eta": mp.sqrt(gap / (4 * K * d * L)),
        "epsilon": hat / d,
        "lambda_max": mp.sqrt(d) / (mp.sqrt(72) * K ** mp.mpf(0.75)) * mp.root(L**3 / (hat * gap), 4),
        "x1_max": mp.sqrt(K * gap / (d * L)),
        "adamw": 8 * t1 + 30 * t2,
        "adamw-sharp": 3 * t1 + 6.5 * t2,
        "adamw-eps-outside": 4 * t1 + 9 * t2,
        "adamw-pytorch": 4 * t1 + 8 * t2 + 11 * t1 * mp.harmonic(K) / (5 * K * alpha),
        "sgd": mp.sqrt(d) * mp.sqrt(2 * L * gap / K + 2 * mp.sqrt(variance) * mp.sqrt(2 * L * gap / K)),
        "sgd-lower": min(rate, mp.sqrt(d * L * gap) / 4),
        "deterministic-lower": t2,
    }


def problems(decades):
    """Inputs of every magnitude up to 10 to the ±`decades`."""

    def decimals(low, high):
        return st.builds(
            lambda m, e: Fraction(m, 1000) * Fraction(10) ** e,
            st.integers(100, 1000),
            st.integers(low + 1, high),
        )

    count = decimals(0, decades).map(round)
    real = decimals(-decades, decades)
    return st.fixed_dictionaries(
        {
            "K": count,
            "d": count,
            "L": real,
            "gap": real,
            "noise_variance": st.just(0) | real,
            "gamma": st.just(1) | decimals(-decades, 0),
        }
    )
