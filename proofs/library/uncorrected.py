"""The two rules without bias correction, for free settings: `adamw-general`."""

from functools import cache

from bounds.statements import rules, symbols
from bounds.statements.general import ADAMW_GENERAL
from proofs.lemma import Lemma, telescope
from proofs.library.descent import descent, error, fresh_noise, old_error, signal, split_denominator
from proofs.library.notation import (
    A0,
    S0,
    S1,
    A,
    D,
    G,
    S,
    X,
    Y,
    Z,
    alpha,
    defined,
    delta,
    e,
    e1,
    e2,
    expected,
    iota,
    kappa,
    nu,
    rho,
    total,
    u,
)
from proofs.library.updates import adamw, averages
from proofs.terms import K, d, k, mean, sqrt, sum_k
from proofs.translator import L, a, beta, epsilon, g, gap, h, m_mass, noise_variance, read, theta, v, v_mass

b, r, t, contraction = map(read, (symbols.b, symbols.r, symbols.t, symbols.p))


@cache
def full_mass() -> Lemma:
    p = Lemma(
        "The masses stay full",
        [averages()],
        "An average of ones that starts at 1 stays there.",
        opens=(
            "Free settings, without bias correction",
            "We bound the momentum's error, which gives A in terms of S. We then split the denominator into "
            "noise and signal, which gives S in terms of A.",
        ),
    )
    full = p.suppose("ι = 1", iota.equals(1))
    for name, mass, rate in (("φ", m_mass, theta), ("ψ", v_mass, beta)):
        above = p.induct(f"{name} ≥ 1", mass >= 1, 0, [p[f"{name} starts"], full], rate, using=[p[name]])
        p.equate(f"{name} = 1", mass.equals(1), above, p[f"{name} ≤ 1"])
    return p.states("φ = 1", "ψ = 1")


@cache
def momentum() -> Lemma:
    p = Lemma(
        "The momentum's error, without bias correction",
        [descent(), fresh_noise(), full_mass()],
        "The error contracts at each step, and grows with the gradient's movement. The step condition lets "
        "the descent pay for that movement.",
    )
    p.given(ADAMW_GENERAL, "positive r", "momentum error contracts", "step condition")
    rate = p.let(contraction, defined(ADAMW_GENERAL, symbols.p))
    room = p.suppose("A₀ covers", defined(ADAMW_GENERAL, symbols.A0) <= A0)

    one, P = p["φ = 1"], old_error
    same = p.have("same", (delta**2).equals(error**2), using=[p["M"], one])
    young = p.have(
        "Young",
        P.at(k + 1) ** 2 <= theta**2 * ((1 + r) * error**2 + (1 + 1 / r) * h**2),
        theta**2 * (r * error + h) ** 2 / r,
        [one],
    )
    first = p.have("first", (P.at(1) ** 2).equals(theta**2 * a.at(1) ** 2), using=[p["m starts"], one.at(0)])
    errors = p.have(
        "errors",
        contraction * Z
        <= 2 * theta**2 * L * gap + K * alpha**2 * noise_variance + theta**2 * (1 + 1 / r) * Y,
        sum_k(p["fresh noise"])
        + total(young)
        + telescope(expected(P**2))
        + expected(P.at(K + 1) ** 2 - first)
        + theta**2 * mean(p["first gradient"])
        - contraction * total(same),
        [rate, p["alpha"]],
    )
    by = (1 + rho) / (e * contraction) * (errors + theta**2 * (1 + 1 / r) * p["gradient drift"])
    p.have("A", A0 + kappa * S >= A, p["budget"] + room + X * p["step condition"] + by)
    return p.states("A")


@cache
def signal_share() -> Lemma:
    p = Lemma(
        "The signal's part of the denominator, without bias correction",
        [split_denominator(), full_mass()],
        "The denominator falls by at most a factor √β a step, so Q/D is at most a moving average of a²/D.",
    )
    p.given(ADAMW_GENERAL, "positive t")
    room = p.suppose("b covers", b >= defined(ADAMW_GENERAL, symbols.b))
    base = p.suppose("S₀ covers", K * (d * e2 + nu) <= S0)

    Q, root, old_D, one = signal, sqrt(beta), D.at(k - 1), p["ψ = 1"]
    fades = p.have("√β < 1", root < 1, p["beta below 1"], power=2)
    radicand = p.have("radicand with ψ = 1", ((D - e2) ** 2).equals(v + e1**2), p["radicand"], [p["V"], one])
    by = (1 - beta) * (g**2 + e1**2) + radicand - beta * radicand.at(k - 1)
    slow = p.have("slow", root * (old_D - e2) <= D - e2, by, [p["v"]], power=2)
    C = p.sequence("C", 0, root, (1 - beta) * a**2 / D)
    steps = [p["C"], p["Q"]]
    by = root * Q.at(k - 1) / (D * old_D) * (slow + e2 * fades)
    opening = [*(step.at(1) for step in steps), p["C starts"], p["Q starts"]]
    share = p.induct("share", Q / D <= C, 1, opening, root, by, steps)
    p.have("C ≥ 0", C >= 0, share + Q / D)
    by = root * (telescope(expected(C.at(k - 1))) + expected(C.at(K) - p["C starts"])) - total(p["C"])
    shares = p.have("shares", total(C) <= (1 + root) * A, by, times=1 - root)
    part = sqrt(Q / v_mass)
    tangent = p.have("tangent", 2 * t * part <= C + t**2 * D, share + (part - t * D) ** 2 / D, [one])
    by = 2 * t * (p["denominator"] + base) + total(tangent) + shares + A * room
    p.have("S", t * (2 - t) * S <= 2 * t * S0 + b * A, by)
    return p.states("S")


@cache
def bound() -> Lemma:
    p = Lemma(
        "The bound without bias correction",
        [momentum(), signal_share()],
        "A is bounded in terms of S, and S in terms of A. The decay condition closes the loop.",
    )
    p.given(ADAMW_GENERAL, "decay condition")
    value = p.let(S1, defined(ADAMW_GENERAL, symbols.S1))
    p.have("b > 0", b > 0, p["b covers"] + 1 + sqrt(beta))
    most = p.have("S ≤ S₁", S <= S1, p["S"] + b * p["A"], [value], times=t * (2 - t) - b * kappa)
    p.have("κ ≥ 0", kappa >= 0, using=[p["kappa"]])
    by = (p["norm"] + p["A"] / u + (kappa / u + u) * most) / (2 * K)
    p.have("bound", read(ADAMW_GENERAL.bound) >= G / K, by)
    return p.states("bound")


@cache
def general() -> Lemma:
    p = Lemma("Free settings, for the published rule", [adamw(rules.THEOREM), bound()], "Take the least ν.")
    p.given(ADAMW_GENERAL, "S0")
    values = [p["S0"], p.let(nu, sqrt(d * (noise_variance + d * epsilon))), p["e₁"], p["e₂"], p["ι"]]
    for name in ("ν ≥ 0", "ν covers", "S₀ covers"):
        p.meet(name, using=values)
    return p.states("ν covers", "S₀ covers")
