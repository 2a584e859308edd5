"""PyTorch's rule, with bias correction, for free settings: `adamw-pytorch-general`."""

from functools import cache

from bounds.statements import rules, symbols
from bounds.statements.general import ADAMW_PYTORCH_GENERAL as GENERAL
from proofs.lemma import Lemma, telescope
from proofs.library.descent import descent, error, fresh_noise, old_error, signal, split_denominator
from proofs.library.notation import (
    A0,
    S0,
    S1,
    A,
    G,
    S,
    X,
    Y,
    Z,
    alpha,
    defined,
    delta,
    e,
    e2,
    expected,
    iota,
    kappa,
    nu,
    rho,
    total,
    u,
    z,
)
from proofs.library.updates import adamw
from proofs.terms import K, d, k, sqrt, sum_k
from proofs.translator import a, beta, h, m_mass, noise_variance, read, theta, v_mass

mu, tau, w = map(read, (symbols.mu, symbols.tau, symbols.w))
harmonic = read(symbols.Harmonic(symbols.K))


@cache
def momentum() -> Lemma:
    p = Lemma(
        "The momentum's error, with bias correction",
        [descent(), fresh_noise()],
        "The early steps average less noise, which costs a harmonic sum.",
        opens=(
            "Free settings, with bias correction",
            "The plan is the same, but the corrected denominator can fall fast in the first steps. So S is "
            "bounded by G and by the length of the path, X, for which the descent also pays.",
        ),
    )
    empty = p.suppose("ι = 0", iota.equals(0))
    margin = p.let(mu, defined(GENERAL, symbols.mu))
    room = p.suppose("A₀ covers", defined(GENERAL, symbols.A0) <= A0)

    P, old_mass, steps = old_error, m_mass.at(k - 1), [p["φ"], p["alpha"]]
    starts = [p["φ starts"], empty]
    grows = p.have("φ grows", old_mass <= m_mass, alpha * p["φ ≤ 1"].at(k - 1), steps)
    by = alpha**2 * k * p["φ ≤ 1"].at(k - 1)
    weight = p.induct("weight", alpha * k * (1 - m_mass) <= m_mass, 0, starts, 1, by, steps)
    young = p.have(
        "Young",
        P.at(k + 1) ** 2 <= theta * error**2 + theta * m_mass**2 * h**2 / alpha,
        theta * (alpha * error + theta * m_mass * h) ** 2 / alpha + theta * m_mass**2 * h**2,
        [p["alpha"]],
    )
    B = p.sequence("B", 0, theta, theta / alpha * expected(h**2))
    p.induct("B ≥ 0", B >= 0, 0, [p["B starts"]], theta, theta / alpha * expected(h**2), [p["B"]])
    first = p.have("first", (P.at(1) ** 2).equals(0), using=[p["m starts"], *starts])
    widening = B.at(k - 1) * (m_mass + old_mass) * grows
    old = p.induct(
        "old error",
        expected(P.at(k + 1) ** 2) <= theta * alpha * m_mass * noise_variance + m_mass**2 * B,
        0,
        [-expected(first), *starts],
        theta,
        expected(young) + theta * (p["fresh noise"] + widening),
        [p["B"], *steps],
    )
    same = p.have("same", (delta**2).equals(error**2 / m_mass**2), using=[p["M"]])
    each = p.have(
        "error",
        expected(delta**2) <= (alpha + 1 / k) * noise_variance + B.at(k - 1),
        (p["fresh noise"] + old.at(k - 1) + widening) / m_mass**2
        + noise_variance / (k * m_mass) * weight
        - expected(same),
        steps,
    )
    by = telescope(B.at(k - 1)) + B.at(K) - p["B starts"] - sum_k(p["B"])
    drift = p.have("drift errors", sum_k(B.at(k - 1)) <= theta * Y / alpha**2, by, [p["alpha"]], times=alpha)
    errors = p.have(
        "errors", noise_variance * (K * alpha + harmonic) + theta * Y / alpha**2 >= Z, sum_k(each) + drift
    )
    by = p["budget"] + room + (1 + rho) / e * (errors + theta / alpha**2 * p["gradient drift"])
    p.have("A", A + mu * X <= A0 + kappa * S, by, [margin])
    return p.states("A")


@cache
def signal_share() -> Lemma:
    p = Lemma(
        "The signal's part of the denominator, with bias correction",
        [split_denominator()],
        "The average of past gradients exceeds the present one by at most the gradient's recent movement.",
    )
    p.suppose("τ > 0", tau > 0)
    room = p.suppose("τ covers", tau <= defined(GENERAL, symbols.tau))

    Q, root, old_mass = signal, sqrt(beta), v_mass.at(k - 1)
    fades = p.have("√β < 1", root < 1, p["beta below 1"], power=2)
    J = p.sequence("J", 0, root, root * abs(h))
    p.induct("J ≥ 0", J >= 0, 0, [p["J starts"]], root, root * abs(h), [p["J"]])
    grows = p.have("ψ grows", old_mass <= v_mass, (1 - beta) * p["ψ ≤ 1"].at(k - 1), [p["ψ"]])
    inner = p.have("inner", -a.at(k + 1) * h <= abs(a.at(k + 1)) * abs(h), power=2)
    triangle = p.have("triangle", abs(a) <= abs(a.at(k + 1)) + abs(h), 2 * inner, power=2)
    lag = (J.at(k - 1) + abs(h)).at(k - 1)
    sides = abs(a) + lag + abs(a).at(k - 1) + J.at(k - 2)
    near = p.induct(
        "near",
        v_mass * (abs(a) + J.at(k - 1)) ** 2 >= Q,
        1,
        [p["Q"].at(1), p["Q starts"], p["J starts"], p["ψ"].at(1), beta * v_mass.at(0) * a.at(1) ** 2],
        beta,
        beta * old_mass * sides * triangle.at(k - 1)
        + 2 * root * abs(a) * lag * (grows + old_mass * fades)
        + beta * lag**2 * grows,
        [p["Q"], p["ψ"], p["J"].at(k - 1)],
    )
    part = p.have("part", sqrt(Q / v_mass) <= abs(a) + J.at(k - 1), near / v_mass, power=2)
    by = telescope(expected(J.at(k - 1))) + expected(J.at(K) - p["J starts"]) - total(p["J"])
    moves = total(abs(h))
    lags = p.have("lags", tau * total(J.at(k - 1)) <= moves, by + total(J.at(k - 1)) * room + moves * fades)
    p.have("S", K * (d * e2 + nu) + G + moves / tau >= S, p["denominator"] + total(part) + lags / tau)
    return p.states("S")


@cache
def bound() -> Lemma:
    p = Lemma(
        "The bound with bias correction",
        [momentum(), signal_share()],
        "The weight in Young's inequality is chosen so that X cancels. The decay condition then closes the "
        "loop.",
    )
    p.given(GENERAL, "step condition", "decay condition")
    base = p.suppose("S₀ covers", K * (d * e2 + nu) <= S0)
    weight, value = p.let(w, defined(GENERAL, symbols.w)), p.let(S1, defined(GENERAL, symbols.S1))

    p.have("w > 0", w > 0, using=[weight, p["kappa"]])
    p.have("z > 0", z > 0, using=[p["z"]])
    scale = u * w * z**2 * e / (mu * tau)
    young = p.have("Young", 2 * abs(h) <= h**2 / scale + scale, (abs(h) - scale) ** 2 / scale)
    by = p["S"] + base + (total(young) + p["gradient drift"] / scale) / (2 * tau)
    most = p.have("S ≤ S₁", S1 + G + mu * X / (2 * u * w) >= S, by, [value])
    by = (p["norm"] + p["A"] / u) / 2 + w * most
    p.have("bound", read(GENERAL.bound) >= G / K, by, [weight], times=K * (1 - w))
    return p.states("bound")


@cache
def general() -> Lemma:
    p = Lemma("Free settings, for PyTorch's rule", [adamw(rules.PYTORCH), bound()], "Take the least ν.")
    p.given(GENERAL, "S0", "tau")
    values = [p["S0"], p["tau"], p.let(nu, sqrt(d * noise_variance)), p["e₁"], p["e₂"]]
    for name in ("ν ≥ 0", "ν covers", "S₀ covers", "τ covers"):
        p.meet(name, using=values)
    p.meet("τ > 0", p["√β < 1"], values)
    return p.states("ν covers", "S₀ covers", "τ > 0")
