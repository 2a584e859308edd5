"""Does the argument close for metric ≤ C₁T₁ + C₂T₂? This search is not trusted.

The range of ω = √α is halved until, on each piece, the witnesses that are best at its middle will do.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

import sympy

from bounds.calculator.tuning import tune
from bounds.statements import Theorem, rules, symbols
from bounds.statements.general import ADAMW_GENERAL
from bounds.statements.poster import ADAMW_SHARP
from proofs import kernel
from proofs.conclusion import Closer, Proof, conclude
from proofs.kernel import Fact
from proofs.lemma import Lemma, Stuck
from proofs.library import corollaries
from proofs.library.notation import G, alpha
from proofs.library.poster import DECAY, omega
from proofs.terms import K, sqrt
from proofs.translator import givens, read

_MOST_SPLITS = 40
_SCAN = [*(Fraction(n, 64) for n in range(64, 0, -1)), *(Fraction(1, 4**n) for n in range(4, 20))]


class Open(Stuck):
    """The argument does not close: `inequality` fails at `alpha`, or cannot be shown there."""

    def __init__(self, inequality: str, root: Fraction, cause: str) -> None:
        self.alpha = float(root**2)
        super().__init__(inequality, f"at α = {self.alpha:.3g}, the {inequality} {cause}")


@dataclass(frozen=True)
class Best:
    """The least bound that the argument gives at one α, in units of T₁, with the witnesses that give it."""

    bound: float
    rho: float
    r_over_alpha: float
    t_over_omega: float
    u_over_omega: float


@cache
def best(root: Fraction) -> Best:
    """At α = root², by the calculator's tuner. It is an estimate in floats.

    In units of T₁ the bound depends on α alone, so K, d, L and Δ may as well be 1.
    """
    if root < _SCAN[-1]:  # the limit has been reached, to ten digits
        return best(_SCAN[-1])
    share, s = root**2, symbols
    values = dict.fromkeys((s.K, s.d, s.L, s.gap, s.decay), Fraction(1)) | {
        s.eta: Fraction(1, 2),
        s.theta: 1 - share,
        s.beta: sympy.sqrt(s.theta),
        s.noise_variance: 1 / share**2,
        s.epsilon: 1 / share**2,
        s.x1_max: DECAY * root,
    }
    point = tune(ADAMW_GENERAL, values)
    figures = (ADAMW_GENERAL.bound * root, s.rho, s.r / share, s.t / root, s.u / root)
    return Best(*map(point.nearest, figures))


def with_constants(first: Fraction, second: Fraction) -> Theorem:
    """The poster's theorem, with these in place of 8 and 30."""
    bound = sympy.Rational(first) * symbols.T1 + sympy.Rational(second) * symbols.T2
    claim = symbols.mean_l1 <= bound
    return replace(ADAMW_SHARP, id="adamw-constants", claims=(claim,), scope="Your own constants.")


def prove(theorem: Theorem) -> list[Proof]:
    """Prove a theorem made by `with_constants`. Raises `Open` if the argument does not close."""
    first, second = (float(theorem.bound.coeff(unit)) for unit in (symbols.T1, symbols.T2))
    roots, lack = list(_SCAN), best(_SCAN[-1]).bound - first
    if 0 < lack < 2 * second * roots[-1]:  # however large C₂ is, it counts for nothing at a small enough α
        roots.append(Fraction(lack / (2 * second)))
    claimed = {root: first + second * root for root in roots}
    if short := [root for root in roots if best(root).bound > claimed[root]]:
        worst = max(short, key=lambda root: float(f"{best(root).bound - claimed[root]:.2g}"))
        raise Open(
            "final inequality",
            worst,
            f"fails: the argument gives {best(worst).bound:.5g} T₁ at best, and C₁T₁ + C₂T₂ is only "
            f"{claimed[worst]:.5g} T₁. That does not show the claim to be false.",
        )

    pieces: list[Lemma] = []
    fact = _cover(theorem, Fraction(0), Fraction(1), pieces, iter(range(_MOST_SPLITS)))
    p = Lemma("Closing, for every ω", [corollaries.momentum(), corollaries.noise(rules.THEOREM)])
    p.join("final inequality", fact, read(theorem.bound) >= G / K, pieces)
    return [conclude(theorem, rules.THEOREM, p.states("final inequality"))]


def _cover(
    theorem: Theorem, low: Fraction, high: Fraction, pieces: list[Lemma], tries: Iterator[int]
) -> Fact:
    middle = (low + high) / 2
    p = Lemma(
        f"Closing, for {low} < ω ≤ {high}",
        [corollaries.momentum(), corollaries.noise(rules.THEOREM)],
        corollaries.CLOSING,
    )
    within = [p.suppose("above", omega > low), p.suppose("below", omega <= high)]
    try:
        corollaries.close(p, theorem, _witnesses(low, high), within)
    except Stuck as stuck:
        if next(tries, None) is None:
            cause = (
                "could not be shown: the constants are within a hair of the least that the argument gives."
            )
            raise Open(stuck.inequality, middle, cause) from None
        below, above = (_cover(theorem, *ends, pieces, tries) for ends in ((low, middle), (middle, high)))
        return kernel.cases(sqrt(alpha) - middle, above, below)
    pieces.append(p.states("final inequality"))
    return Closer(p, givens(theorem, rules.THEOREM).values())(p.lines[-1].fact)


def _witnesses(low: Fraction, high: Fraction) -> corollaries.Witnesses:
    """The best at the middle, but with an r that is large enough for the step condition at both ends."""

    def short(number: float) -> Fraction:
        return Fraction(f"{number:.3g}")

    middle = (low + high) / 2
    centre, ends = best(middle), [best(root) for root in (low or middle / 64, middle, high)]
    r = max(end.r_over_alpha * (1 + centre.rho) / (1 + end.rho) for end in ends) * (1.01 + (high - low) / 2)
    return corollaries.Witnesses(
        short(centre.rho),
        short(r) * alpha,
        short(centre.t_over_omega) * omega,
        short(centre.u_over_omega) * omega,
        short(math.pow(1 - middle**2, 1 / 4)),
    )
