"""Random draws of mean 0 and variance 1, written once for NumPy, torch and Numba.

There is no generator to carry around. The draw for a given seed, lane and step is a function of those three
numbers, so every backend, at any thread count, sees the same noise. Draws are in single precision.

A law turns two random 32-bit integers into the draws of two steps, given its three parameters p and the
array module `xp`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from bounds.statements.rules import Value

Pair = tuple[Value, Value]
Law = Callable[[Value, Value, Value, Any], Pair]
CHANCES = 2**31

# SplitMix64 (Steele, Lea and Flood 2014), in the signed integers that torch has.
STRIDE = 0x9E3779B97F4A7C15 - 2**64
_FIRST, _SECOND = 0xBF58476D1CE4E5B9 - 2**64, 0x94D049BB133111EB - 2**64


def seed_key(seed: int) -> int:
    return int(np.random.SeedSequence(seed).generate_state(1, np.uint64).view(np.int64)[0])


def first_counter(key: Value, lane: Value) -> Value:
    """Where a lane's counter starts. It grows by `STRIDE` every two steps, modulo 2⁶⁴."""
    return _scramble(key ^ lane * STRIDE)


def bits(counter: Value, xp: Any) -> Pair:
    """The two random integers of a counter."""
    word = _scramble(counter)
    return xp.asarray(word, dtype=xp.int32), xp.asarray(word >> 32, dtype=xp.int32)


def two_point(a: Value, b: Value, p: Value, xp: Any) -> Pair:
    """p[1] in p[0] out of `CHANCES` cases, and otherwise p[2]."""
    return xp.where(_chance(a, xp) < p[0], p[1], p[2]), xp.where(_chance(b, xp) < p[0], p[1], p[2])


def gaussian(a: Value, b: Value, p: Value, xp: Any) -> Pair:
    """Box and Muller's transform."""
    radius = xp.sqrt(xp.log(_uniform(a, xp)) * np.float32(-2))
    angle = xp.asarray(b, dtype=xp.float32) * np.float32(np.pi / CHANCES)
    return radius * xp.cos(angle), radius * xp.sin(angle)


def pareto(a: Value, b: Value, p: Value, xp: Any) -> Pair:
    """Symmetric, with P(|ξ| > t) = 1/(4t⁴): the variance is finite and the fourth moment is not."""
    return _pareto(a, xp), _pareto(b, xp)


def _pareto(a: Value, xp: Any) -> Value:
    size = xp.reciprocal(xp.sqrt(xp.sqrt(_uniform(a, xp)) * np.float32(2)))
    return xp.where(a < 0, -size, size)


def _scramble(z: Value) -> Value:
    z = (z ^ (z >> 30) & (2**34 - 1)) * _FIRST
    z = (z ^ (z >> 27) & (2**37 - 1)) * _SECOND
    return z ^ (z >> 31) & (2**33 - 1)


def _chance(a: Value, xp: Any) -> Value:
    return xp.asarray(a & (CHANCES - 1), dtype=xp.int32)


def _uniform(a: Value, xp: Any) -> Value:
    """In (0, 1]."""
    return (xp.asarray(_chance(a, xp), dtype=xp.float32) + np.float32(0.5)) * np.float32(1 / CHANCES)
