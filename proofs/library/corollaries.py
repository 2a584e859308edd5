"""The bounds C₁T₁ + C₂T₂: the general bounds at the poster's settings, with witnesses that depend on ω."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from bounds.statements import Theorem, rules
from bounds.statements.poster import (
    ADAMW,
    ADAMW_EPS_OUTSIDE,
    ADAMW_LOW_NOISE,
    ADAMW_PYTORCH,
    ADAMW_SHARP,
    NOISE_FLOOR,
)
from proofs.lemma import Lemma
from proofs.library import corrected, uncorrected
from proofs.library.corrected import harmonic, tau
from proofs.library.descent import split_denominator
from proofs.library.notation import A0, S0, G, alpha, e, e2, nu, rho, u
from proofs.library.poster import T2, choices, gamma, omega, settings, sigma_hat2, unit_interval, units
from proofs.library.uncorrected import b, contraction, r, t
from proofs.library.updates import adamw
from proofs.terms import STEPS, K, Operand, Term, d, sqrt, variable
from proofs.translator import beta, decay, noise_variance, read, theta, x

zeta = variable("ζ")
ROOT_TWO = Fraction(99, 70)  # just above √2
CLOSING = "Put in the values, and clear the denominators, which are positive."


class Witnesses(NamedTuple):
    """Values for the free numbers of the bound without bias correction. ζ is an estimate of √β."""

    rho: Operand
    r: Operand
    t: Operand
    u: Operand
    zeta: Operand


@cache
def noise(rule: rules.Rule) -> Lemma:
    p = Lemma(
        f"The noise at the published settings, for the rule “{rule.name}”",
        [split_denominator(), adamw(rule), settings()],
        "The choice of ε makes the noise no larger than the denominator's floor.",
    )
    values = [
        p.let(S0, K * (d * e2 + nu)),
        p.let(nu, (ROOT_TWO if rule.epsilon_inside else 1) * d * e),
        p["e₁"],
    ]
    p.meet("ν ≥ 0", using=values)
    p.meet("ν covers", d * p["σ² ≤ σ̂²"], [*values, *units()])
    return p.states("ν covers")


@cache
def momentum() -> Lemma:
    p = Lemma(
        "A₀ and b at the published settings",
        [uncorrected.bound(), settings()],
        "The fourth root of θ lies below its tangent at any point, and √β is at most that root.",
    )
    p.suppose("ζ > 0", zeta > 0)
    first = p.let(A0, K * T2 * (4 + (1 + rho) * alpha * (1 + 2 * theta**2) / contraction))
    tangent = p.let(b, 1 + (3 * zeta + theta / zeta**3) / 4)
    p.meet("A₀ covers", (1 + rho) * K * alpha**2 / (e * contraction) * p["σ² ≤ σ̂²"], [first, *units()])
    root = sqrt(beta)
    by = (p["β² ≤ θ"] + (root - zeta) ** 2 * (beta + 2 * root * zeta + 3 * zeta**2)) / (4 * zeta**3)
    p.meet("b covers", by, [tangent])
    return p.states("A₀ covers", "b covers")


def close(p: Lemma, theorem: Theorem, witnesses: Witnesses, within: Sequence[Term]) -> Term:
    """Prove the theorem's first claim for the ω in `within`, in a lemma that uses `momentum` and `noise`."""
    values = [p.let(name, value) for name, value in zip((rho, r, t, u, zeta), witnesses, strict=True)]
    defined = [p[name] for name in ("S1", "S0", "A0", "ν", "e₂", "b", "kappa", "p", "c", "z = α/2")]
    using = [*defined, *values, *units()]
    for name in ("positive rho", "positive r", "positive t", "positive u", "ζ > 0"):
        p.meet(name, using=using, within=within)
    for name in ("momentum error contracts", "step condition", "decay condition"):
        p.meet(name, using=using, within=within)
    return p.have("final inequality", read(theorem.bound) >= G / K, p["bound"], using, within=within)


@cache
def sharp() -> Lemma:
    p = Lemma("Closing, for the published rule", [momentum(), noise(rules.THEOREM)], CLOSING)
    chosen = Witnesses(
        (1 + 2 * omega) / 4,
        alpha / 5,
        8 * omega / (4 + 5 * omega),
        2 * omega / (1 + 2 * omega),
        1 - alpha / 3,
    )
    close(p, ADAMW_SHARP, chosen, unit_interval())
    return p.states("final inequality")


@cache
def published() -> Lemma:
    p = Lemma("The published constants", [sharp()], "They are larger.")
    p.have("8 and 30", read(ADAMW.bound) >= G / K, p["final inequality"])
    p.have("λ‖x‖ < 1", (decay * abs(x) < 1).on(STEPS), p["decay stays small"])
    return p.states("8 and 30", "λ‖x‖ < 1")


@cache
def low_noise() -> Lemma:
    p = Lemma("Low noise", [published()], "Here σ̂² is at its floor, so that α = γ.")
    p.given(ADAMW_LOW_NOISE, "low noise")
    floor = read(NOISE_FLOOR)
    size = p.have("size", abs(noise_variance - floor) <= floor - noise_variance, power=2)
    most = p.have("σ̂² ≤ floor", sigma_hat2 <= floor, size / 2, [p["sigma_hat2"]])
    same = p.have(
        "√γ ≤ ω", sqrt(gamma) <= omega, gamma**2 / sigma_hat2 * most, [p["ω"], choices()["alpha"]], power=4
    )
    by = p["8 and 30"] + 30 * T2 / omega * p["ω ≤ 1"] + 38 * T2 / (omega * sqrt(gamma)) * same
    p.have("38", read(ADAMW_LOW_NOISE.bound) >= G / K, by, [p["unit of T₁"]])
    return p.states("38")


@cache
def eps_outside() -> Lemma:
    p = Lemma("Closing, with ε outside the root", [momentum(), noise(rules.EPS_OUTSIDE)], CLOSING)
    share = omega / (1 + omega)
    close(
        p,
        ADAMW_EPS_OUTSIDE,
        Witnesses(Fraction(1, 2), alpha / 4, 2 * share, 3 * share / 2, 1),
        unit_interval(),
    )
    return p.states("final inequality")


@cache
def pytorch() -> Lemma:
    p = Lemma("Closing, for PyTorch's rule", [corrected.bound(), noise(rules.PYTORCH)], CLOSING)
    values = [
        p.let(A0, T2 * (6 * K + 2 * harmonic / alpha)),
        p.let(rho, 1),
        p.let(u, 2 * omega / (1 + omega)),
        p.let(tau, alpha / 4),
    ]
    defined = [p[name] for name in ("S1", "S0", "ν", "e₂", "w", "mu", "kappa", "c", "z = α/2")]
    using, within = [*defined, *values, *units()], unit_interval()
    p.meet("A₀ covers", 2 * (K * alpha + harmonic) / e * p["σ² ≤ σ̂²"], using)
    p.have("α < 4", 1 - alpha / 4 > 0, using=using, within=within)
    root = p.have("√β ≤ 1 − α/4", sqrt(beta) <= 1 - alpha / 4, p["β² ≤ θ"], using, power=4, within=within)
    p.meet("τ covers", root, using)
    for name in ("positive rho", "positive u", "τ > 0", "step condition", "decay condition"):
        p.meet(name, using=using, within=within)
    p.have("final inequality", read(ADAMW_PYTORCH.bound) >= G / K, p["bound"], using, within=within)
    return p.states("final inequality")
