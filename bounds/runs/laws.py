"""Random draws of mean 0 and variance 1, written once for NumPy, torch and Numba.

There is no generator to carry around. The draw for a given seed, replica, coordinate and step is a function
of those four numbers, so every backend, at any thread count, sees the same noise.

A law is a function of a random 64-bit `word`, of its three parameters p, and of the array module `xp`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from bounds.statements.rules import Value

Law = Callable[[Value, Value, Any], Value]

# SplitMix64 (Steele, Lea and Flood 2014), in the signed integers that torch has.
STRIDE = 0x9E3779B97F4A7C15 - 2**64
_FIRST, _SECOND = 0xBF58476D1CE4E5B9 - 2**64, 0x94D049BB133111EB - 2**64
CHANCES = 2**31


def scramble(z: Value) -> Value:
    """The word of a counter. A stream's counter at step k is its key plus k `STRIDE`s, modulo 2⁶⁴."""
    z = (z ^ (z >> 30) & (2**34 - 1)) * _FIRST
    z = (z ^ (z >> 27) & (2**37 - 1)) * _SECOND
    return z ^ (z >> 31) & (2**33 - 1)


def stream_key(seed_key: Value, lane: Value) -> Value:
    """The key of lane number replica · d + coordinate."""
    return scramble(seed_key ^ lane * STRIDE)


def seed_key(seed: int) -> int:
    return int(np.random.SeedSequence(seed).generate_state(1, np.uint64).view(np.int64)[0])


def two_point(word: Value, p: Value, xp: Any) -> Value:
    """p[1] in p[0] out of `CHANCES` cases, and otherwise p[2]."""
    return xp.where(_top(word) < p[0], p[1], p[2])


def gaussian(word: Value, p: Value, xp: Any) -> Value:
    """Box and Muller's transform, in single precision."""
    angle = _single(xp.asarray(word, dtype=xp.int32), xp) * _single(np.pi / 2**32, xp)
    return xp.sqrt(_single(-2, xp) * xp.log(_uniform(word, xp))) * xp.sin(angle)


def pareto(word: Value, p: Value, xp: Any) -> Value:
    """Symmetric, with P(|ξ| > t) = 1/(4t⁴): the variance is finite and the fourth moment is not."""
    signed = xp.where(xp.asarray(word, dtype=xp.int32) < 0, _single(-(0.5**0.5), xp), _single(0.5**0.5, xp))
    return signed / xp.sqrt(xp.sqrt(_uniform(word, xp)))


def _top(word: Value) -> Value:
    return (word >> 33) & (CHANCES - 1)


def _uniform(word: Value, xp: Any) -> Value:
    """In (0, 1], from the top half of the word."""
    return (_single(xp.asarray(_top(word), dtype=xp.int32), xp) + _single(0.5, xp)) * _single(1 / CHANCES, xp)


def _single(x: Value, xp: Any) -> Value:
    return xp.asarray(x, dtype=xp.float32)
