"""The part of the argument that the three rules share."""

from functools import cache

from bounds.statements import symbols
from bounds.statements.general import ADAMW_GENERAL
from proofs.lemma import Lemma, unbiased
from proofs.library.notation import (
    A,
    D,
    G,
    R,
    S,
    X,
    Y,
    Z,
    alpha,
    c,
    defined,
    delta,
    e,
    e1,
    e2,
    expected,
    kappa,
    nu,
    rho,
    total,
    u,
    z,
)
from proofs.library.problem import objective
from proofs.library.updates import averages, denominator, iterates
from proofs.terms import STEPS, K, d, k, mean, recurrence, sqrt, sum_i, sum_k
from proofs.translator import (
    a,
    beta,
    decay,
    eta,
    gap,
    m,
    m_mass,
    noise_variance,
    s,
    theta,
    v,
    v_mass,
    x,
    xi,
)

error = (m - m_mass * a).named("y")
old_error = (theta * (m.at(k - 1) - m_mass.at(k - 1) * a)).named("P")
signal = recurrence(0, beta, (1 - beta) * a**2).named("Q")


@cache
def descent() -> Lemma:
    p = Lemma(
        "Descent",
        [objective(), iterates()],
        "Complete the square in one step, and add up the descent inequality. What remains is to bound the "
        "momentum's error Z and the denominators S.",
    )
    p.given(ADAMW_GENERAL, "positive rho", "positive u")
    room = p.suppose("c covers", c >= defined(ADAMW_GENERAL, symbols.c))
    weight, ratio = (
        p.let(y, defined(ADAMW_GENERAL, name)) for y, name in ((kappa, symbols.kappa), (z, symbols.z))
    )

    by = room + decay * p["drift"] + decay * eta * R * (K - k)
    small = p.have("small iterates", (decay * abs(x) <= c).on(STEPS), by)
    p.have("c ≥ 0", c >= 0, small + decay * abs(x))
    product = p.have(
        "inner product",
        a * s <= eta / 2 * (kappa * D + (1 + rho) * delta**2 / e - a**2 / D) - e * s**2 / (2 * eta),
        (s**2 / (2 * eta) + eta * (1 + rho) * delta**2 / (2 * e * D)) * p["D ≥ e"]
        + eta / (2 * rho * D) * (rho * delta - decay * x * D) ** 2
        + eta * (1 + 1 / rho) * D / 2 * (c + decay * abs(x)) * small,
        [p["move"], weight],
    )
    by = 2 / eta * (total(product) + sum_k(mean(p["descent"])) + p["total fall"])
    p.have("budget", A + (1 - z) * X <= 2 * gap / eta + (1 + rho) * Z / e + kappa * S, by, [ratio])
    p.have("gradient drift", z**2 * e * X >= Y, sum_k(mean(p["Lipschitz"])), [ratio])
    split = p.have("split", 2 * abs(a) <= a**2 / (u * D) + u * D, (abs(a) - u * D) ** 2 / (u * D))
    p.have("norm", A / u + u * S >= 2 * G, total(split))
    return p.states("small iterates", "budget", "gradient drift", "norm")


@cache
def fresh_noise() -> Lemma:
    p = Lemma(
        "The new noise in the momentum",
        [objective(), averages()],
        "The momentum's error is a part that is fixed before the draw, plus the new noise. The cross term "
        "has mean zero.",
    )
    steps = [p["m"], p["φ"], p["alpha"]]
    parts = p.have(
        "parts", (error**2).equals(old_error**2 + 2 * alpha * xi * old_error + alpha**2 * xi**2), using=steps
    )
    by = alpha**2 * p["noise"] - expected(parts) - 2 * alpha * sum_i(unbiased(old_error))
    p.have("fresh noise", expected(error**2) <= expected(old_error**2) + alpha**2 * noise_variance, by)
    return p.states("fresh noise")


@cache
def split_denominator() -> Lemma:
    p = Lemma(
        "The noise's part of the denominator",
        [objective(), denominator()],
        "Minkowski's inequality parts the noise from the signal, and Jensen's bounds the noise's part.",
    )
    p.suppose("ν ≥ 0", nu >= 0)
    room = p.suppose("ν covers", nu**2 >= d * (noise_variance + d * e1**2))
    N, Q = p.sequence("N", 0, beta, (1 - beta) * xi**2), p.sequence("Q", 0, beta, (1 - beta) * a**2)
    steps, starts = [p["N"], p["Q"], p["v"]], [p["N starts"], p["Q starts"], p["v starts"]]
    p.induct("N ≥ 0", N >= 0, 0, starts[:1], beta, (1 - beta) * xi**2, steps[:1])
    p.induct("Q ≥ 0", Q >= 0, 0, starts[1:2], beta, (1 - beta) * a**2, steps[1:2])

    both, old_N, old_Q = sqrt(N) * sqrt(Q), sqrt(N.at(k - 1)), sqrt(Q.at(k - 1))
    schwarz = p.have(
        "Cauchy–Schwarz",
        beta * old_N * old_Q + (1 - beta) * a * xi <= both,
        beta * (1 - beta) * (old_N * a - old_Q * xi) ** 2,
        steps[:2],
        power=2,
    )
    parted = p.induct(
        "Minkowski", v <= N + Q + 2 * both, 0, [*starts, 2 * both.at(0)], beta, 2 * schwarz, steps
    )
    n = sqrt(N / v_mass + e1**2).named("n")
    wider = p.have("wider", both / v_mass <= n * sqrt(Q / v_mass), power=2)
    by = parted / v_mass + 2 * wider - p["radicand"]
    split = p.have("split", D - e2 <= n + sqrt(Q / v_mass), by, [p["V"]], power=2)

    level = p.induct(
        "noise level",
        expected(N) <= v_mass * noise_variance,
        0,
        [-expected(p["N starts"]), v_mass.at(0) * noise_variance],
        beta,
        (1 - beta) * p["noise"] - expected(p["N"]),
        [p["ψ"]],
    )
    centre = expected(n).named("n̄")
    tangent = p.have(
        "tangent", 2 * n * centre <= d * (N / v_mass + e1**2) + centre**2 / d, (d * n - centre) ** 2 / d
    )
    jensen = p.have("Jensen", centre <= nu, room + expected(tangent) + d * level / v_mass, power=2)
    p.have("denominator", K * (d * e2 + nu) + total(sqrt(Q / v_mass)) >= S, total(split) + sum_k(jensen))
    return p.states("denominator")
