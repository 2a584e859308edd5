"""Tuned SGD, and the optimizer that never moves."""

from dataclasses import replace
from functools import cache

import sympy

from bounds.statements import Assumption, baselines, symbols
from bounds.statements.baselines import SGD
from bounds.statements.sources import THIS_PROJECT, Source
from proofs.lemma import Lemma, unbiased
from proofs.library.notation import G, expected, total
from proofs.library.problem import objective
from proofs.terms import K, d, k, maximum, mean, sqrt, sum_i, sum_k
from proofs.translator import F, L, a, eta, gap, noise_variance, read, s, xi

FROZEN = replace(
    SGD,
    id="frozen",
    source=Source(THIS_PROJECT),
    assumptions=(Assumption.SMOOTH, Assumption.BOUNDED_BELOW),
    choices={symbols.eta: sympy.S.Zero},
    claims=(symbols.mean_l1 <= baselines.FROZEN,),
    scope="An optimizer that never moves. It meets any bound above this one, which is therefore vacuous.",
)

length = sqrt(sum_i(a**2))
G2, squares = sum_k(mean(length)).named("G₂"), total(a**2).named("Γ")


@cache
def norms() -> Lemma:
    p = Lemma(
        "From squared gradients to norms",
        [],
        "Jensen's inequality, twice: the square of a deviation from the mean is not negative.",
    )
    centre = G / (d * K)
    tangent = p.have("ℓ₁ tangent", 2 * centre * abs(a) <= a**2 + centre**2, (abs(a) - centre) ** 2)
    p.have("ℓ₁", d * squares / K >= (G / K) ** 2, d / K * total(tangent))
    centre = G2 / K
    tangent = p.have("ℓ₂ tangent", 2 * centre * length <= sum_i(a**2) + centre**2, (length - centre) ** 2)
    p.have("ℓ₂", squares / K >= (G2 / K) ** 2, sum_k(mean(tangent)) / K)
    return p.states("ℓ₁", "ℓ₂")


@cache
def descent() -> Lemma:
    p = Lemma(
        "Descent for SGD",
        [objective()],
        "Add up the descent inequality. The cross term has mean zero.",
        opens=("SGD", "For comparison: the classical bound, and what an optimizer scores by never moving."),
    )
    p.given(SGD, "x")
    p.suppose("η > 0", eta > 0)
    short = p.suppose("Lη ≤ 1", L * eta <= 1)
    step = p.have(
        "step",
        a * s + L / 2 * s**2 <= eta * (L * eta * xi**2 / 2 + (L * eta - 1) * xi * a - a**2 / 2),
        eta * a**2 / 2 * short,
        [p["x"]],
    )
    each = (
        mean(p["descent"])
        + expected(step)
        + L * eta**2 / 2 * p["noise"]
        + eta * (1 - L * eta) * sum_i(unbiased(a))
    )
    p.have(
        "squares",
        squares / K <= 2 * gap / (K * eta) + L * eta * noise_variance,
        2 / (K * eta) * (sum_k(each) + p["total fall"]),
    )
    return p.states("squares")


@cache
def tuned() -> Lemma:
    p = Lemma(
        "The tuned step",
        [descent(), norms()],
        "The step balances the two terms, unless that would exceed 1/L.",
    )
    p.given(SGD, "eta")
    (noisy,) = (read(y).named("N") for y in (1 / SGD.choices[symbols.eta]).args if y != symbols.L)
    top, excess = maximum(L, noisy), L - noisy
    over, under = (
        p.have("over", excess <= abs(excess), power=2),
        p.have("under", -excess <= abs(excess), power=2),
    )
    first, second = p.have("L ≤ max", top >= L, over / 2), p.have("other ≤ max", noisy <= top, under / 2)
    both = p.have("max ≤ sum", abs(excess) <= L + noisy, power=2)
    p.meet("η > 0", using=[p["eta"]])
    p.meet("Lη ≤ 1", first / top, [p["eta"]])

    bound = read(SGD.claims[1].rhs).named("B")
    rate = read(sympy.sqrt(2 * symbols.noise_variance * symbols.L * symbols.gap / symbols.K))
    noise = p.have("noise term", 2 * gap * noisy / K <= rate, power=2)
    by = p["squares"] + gap / K * both + 2 * gap * noisy / (K * top) * second + 2 * noise
    most = p.have("tuned squares", squares / K <= bound**2, by, [p["eta"]])
    p.have("ℓ₂ bound", read(SGD.claims[1].rhs) >= G2 / K, p["ℓ₂"] + most, power=2)
    p.have("ℓ₁ bound", read(SGD.bound) >= G / K, p["ℓ₁"] + d * most, power=2)
    return p.states("ℓ₂ bound", "ℓ₁ bound")


@cache
def frozen() -> Lemma:
    p = Lemma("Standing still", [objective(), norms()], "f stays where it starts, and bounds the gradient.")
    p.given(FROZEN, "x", "eta")
    still = p.have("still", (a * s + L / 2 * s**2).equals(0), using=[p["x"], p["eta"]])
    level = p.induct("level", gap >= F, 1, [p["initial gap"]], 1, (p["descent"] - sum_i(still)).at(k - 1))
    by = p["ℓ₁"] + d / K * sum_k(mean(p["gradient size"] + 2 * L * level))
    p.have("frozen", read(FROZEN.bound) >= G / K, by, power=2)
    return p.states("frozen")
