"""Decide whether independent runs refute a bound on their expectation.

One run above such a bound refutes nothing. The test here bets against it instead. If X ≥ 0 and E X ≤ B,
then staking a share b of one's wealth on each replica multiplies it by 1 − b + b X/B, which is at most 1 on
average. So is any mixture of such bets, and by Markov's inequality it reaches 1/p with probability at most p.
Nothing else is assumed of X: not its variance, nor its tails.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

FALSE_ALARM_RATE = 1e-6
Word = Literal["within", "violated", "inconclusive", "vacuous", "not-covered"]

# Staking everything is best when the replicas agree, and small stakes are best when they are far apart.
_STAKES = 0.5 ** np.arange(9)
_LOG_WEIGHTS = np.log([0.2, *8 * [0.1]])


@dataclass(frozen=True)
class Verdict:
    """A word, the reason for it and, if it is `inconclusive`, the number of replicas that would decide."""

    word: Word
    reason: str
    replicas_needed: int | None = None


def rejects(values: ArrayLike, bound: float, rate: float = FALSE_ALARM_RATE) -> bool:
    """Whether independent, non-negative `values` refute "their expectation is at most `bound`".

    If it is at most `bound`, the answer is True with probability at most `rate`.

    >>> rejects(23 * [2.0], 1.0), rejects(22 * [2.0], 1.0), rejects([1e5, *63 * [0.0]], 1.0)
    (True, False, False)
    """
    return bool(np.logaddexp.reduce(_LOG_WEIGHTS + _growth(values, bound)) >= -math.log(rate))


def replicas_to_reject(values: ArrayLike, bound: float, rate: float = FALSE_ALARM_RATE) -> int | None:
    """How many replicas like `values` it takes to refute `bound`, or None if no number would.

    >>> [replicas_to_reject(ratio, 1.0) for ratio in (1.2, 2, 5, 1)]
    [85, 23, 10, None]
    """
    growth = _growth(values, bound) / np.size(values)
    winning = growth > 0
    needed = (-math.log(rate) - _LOG_WEIGHTS[winning]) / growth[winning]
    return max(1, math.ceil(needed.min())) if needed.size else None


def judge(values: ArrayLike, bound: float, frozen: float, rate: float = FALSE_ALARM_RATE) -> Verdict:
    """The verdict on the replicas' `values`. `frozen` is the score of an optimizer that never moves."""
    if rejects(values, bound, rate):
        return Verdict("violated", f"the replicas refute the bound at a false-alarm rate of {rate:g}")
    if np.mean(np.asarray(values)) > bound:
        needed = replicas_to_reject(values, bound, rate)
        more = f": about {needed} replicas like these would refute it" if needed else ""
        return Verdict("inconclusive", f"the mean is above the bound, which may be chance{more}", needed)
    needed = replicas_to_reject(frozen, bound, rate)
    if needed is None:
        return Verdict("vacuous", "an optimizer that never moves would meet the bound too")
    if not rejects(np.full(np.size(values), frozen), bound, rate):
        reason = f"it takes {needed} replicas to reject even an optimizer that never moves"
        return Verdict("inconclusive", reason, needed)
    return Verdict("within", "the mean is below the bound, and an optimizer that never moves would fail")


def _growth(values: ArrayLike, bound: float) -> NDArray[np.float64]:
    """The logarithm of each bet's final wealth."""
    ratios = np.ravel(values).astype(float) / bound
    if not (ratios >= 0).all():
        raise ValueError("the test needs non-negative values and a positive bound")
    with np.errstate(divide="ignore"):
        return np.array([np.log(1 - stake + stake * ratios).sum() for stake in _STAKES])
