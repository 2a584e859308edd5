"""Bounds for free hyperparameters, under a step condition and a decay condition.

z = Lη/√ε is the step measured against the curvature, and c bounds λ‖xᵏ‖∞.
"""

from dataclasses import replace

from sympy import sqrt

from bounds.statements import rules
from bounds.statements.iterates import ITERATE_DRIFT
from bounds.statements.poster import PROBLEM
from bounds.statements.symbols import (
    A0,
    S0,
    S1,
    Harmonic,
    K,
    L,
    R,
    alpha,
    b,
    beta,
    c,
    d,
    decay,
    epsilon,
    eta,
    gap,
    kappa,
    mean_l1,
    mu,
    noise_variance,
    p,
    r,
    rho,
    t,
    tau,
    theta,
    u,
    w,
    x1_max,
    x_max,
    z,
)
from bounds.statements.theorem import Assumption

_DEFINITIONS = {
    **ITERATE_DRIFT.definitions,
    z: L * eta / sqrt(epsilon),
    c: decay * (x1_max + (K - 1) * eta * R),
    kappa: (1 + 1 / rho) * c**2,
}
_HYPOTHESES = {**PROBLEM, **ITERATE_DRIFT.hypotheses, "positive rho": rho > 0, "positive u": u > 0}

ADAMW_GENERAL = replace(
    ITERATE_DRIFT,
    id="adamw-general",
    rules=(rules.THEOREM,),
    assumptions=tuple(Assumption),
    witnesses=(R, rho, r, t, u),
    definitions={
        **_DEFINITIONS,
        b: 1 + sqrt(beta),
        p: alpha * (2 - alpha) - theta**2 * r,  # 1 − θ²(1 + r), in a form that survives a tiny α
        A0: 2 * gap / eta
        + (1 + rho) * (2 * theta**2 * L * gap + K * alpha**2 * noise_variance) / (sqrt(epsilon) * p),
        S0: K * sqrt(d * (noise_variance + d * epsilon)),
        S1: (2 * t * S0 + b * A0) / (t * (2 - t) - b * kappa),
    },
    hypotheses={
        **_HYPOTHESES,
        "positive r": r > 0,
        "positive t": t > 0,
        "momentum error contracts": p > 0,
        "step condition": z + (1 + rho) * z**2 * theta**2 * (1 + 1 / r) / p <= 1,
        "decay condition": b * kappa < t * (2 - t),
    },
    claims=(mean_l1 <= ((A0 + kappa * S1) / u + u * S1) / (2 * K), decay * x_max <= c),
    scope="Any settings that meet the step and decay conditions.",
)

ADAMW_PYTORCH_GENERAL = replace(
    ADAMW_GENERAL,
    id="adamw-pytorch-general",
    rules=(rules.PYTORCH,),
    witnesses=(R, rho, u),
    definitions={
        **_DEFINITIONS,
        tau: 1 - sqrt(beta),
        mu: 1 - z - (1 + rho) * theta * z**2 / alpha**2,
        w: (u + kappa / u) / 2,
        A0: 2 * gap / eta + (1 + rho) * noise_variance * (K * alpha + Harmonic(K)) / sqrt(epsilon),
        S0: K * (d * sqrt(epsilon) + sqrt(d * noise_variance)),
        S1: S0 + K * d * sqrt(epsilon) * u * w * z**2 / (2 * mu * tau**2),
    },
    hypotheses={**_HYPOTHESES, "step condition": mu > 0, "decay condition": w < 1},
    claims=(mean_l1 <= (A0 / (2 * u) + w * S1) / (K * (1 - w)), *ADAMW_GENERAL.claims[1:]),
    scope="Any lr, betas, eps and weight_decay of torch.optim.AdamW that meet the step and decay conditions.",
)
