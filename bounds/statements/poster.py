"""Li, Dong and Lin's theorem, and the bounds that hold under the same hypotheses."""

from dataclasses import replace

from sympy import Max, Rational, root, sqrt

from bounds.statements import rules
from bounds.statements.sources import LI_DONG_LIN, THIS_PROJECT, Source
from bounds.statements.symbols import (
    T1,
    T2,
    Harmonic,
    K,
    L,
    alpha,
    beta,
    d,
    decay,
    epsilon,
    eta,
    gamma,
    gap,
    mean_l1,
    noise_variance,
    sigma_hat2,
    theta,
    x1_max,
    x_max,
)
from bounds.statements.theorem import Assumption, Theorem

PROBLEM = {"positive L": L > 0, "positive gap": gap > 0, "non-negative noise": noise_variance >= 0}
NOISE_FLOOR = L * gap / (K * gamma**2)

ADAMW = Theorem(
    id="adamw",
    source=Source(LI_DONG_LIN),
    basis="proved",
    rules=(rules.THEOREM,),
    assumptions=tuple(Assumption),
    definitions={
        sigma_hat2: Max(noise_variance, NOISE_FLOOR, evaluate=False),
        T1: sqrt(d) * root(sigma_hat2 * L * gap / K, 4),
        T2: sqrt(d * L * gap / K),
    },
    choices={
        alpha: sqrt(L * gap / (K * sigma_hat2)),
        theta: 1 - alpha,
        eta: sqrt(gap / (4 * K * d * L)),
        epsilon: sigma_hat2 / d,
    },
    hypotheses={
        **PROBLEM,
        "positive gamma": gamma > 0,
        "gamma at most 1": gamma <= 1,
        "beta floor": beta >= theta,
        "beta ceiling": beta <= sqrt(theta),
        "non-negative decay": decay >= 0,
        "decay limit": decay <= sqrt(d / 72) / K ** Rational(3, 4) * root(L**3 / (sigma_hat2 * gap), 4),
        "start limit": x1_max <= sqrt(K * gap / (d * L)),
    },
    claims=(mean_l1 <= 8 * T1 + 30 * T2, decay * x_max < 1),
    scope="The published bound. It is not about the rule that PyTorch runs.",
)

ADAMW_LOW_NOISE = replace(
    ADAMW,
    id="adamw-low-noise",
    source=Source(LI_DONG_LIN, "the low-noise case"),
    hypotheses={**ADAMW.hypotheses, "low noise": noise_variance <= NOISE_FLOOR},
    claims=(mean_l1 <= 38 * T2 / sqrt(gamma), *ADAMW.claims[1:]),
    scope="The published corollary for low noise, where 1 − θ = γ.",
)

SMALL_ITERATES = decay * x_max < Rational(19, 100)

ADAMW_SHARP = replace(
    ADAMW,
    id="adamw-sharp",
    source=Source(THIS_PROJECT),
    claims=(mean_l1 <= 3 * T1 + Rational(13, 2) * T2, SMALL_ITERATES),
    scope="The published hypotheses, with smaller constants.",
)

ADAMW_EPS_OUTSIDE = replace(
    ADAMW_SHARP,
    id="adamw-eps-outside",
    rules=(rules.EPS_OUTSIDE,),
    claims=(mean_l1 <= 4 * T1 + 9 * T2, SMALL_ITERATES),
    scope="The published hypotheses, with eps = √ε added after the root.",
)

ADAMW_PYTORCH = replace(
    ADAMW_SHARP,
    id="adamw-pytorch",
    rules=(rules.PYTORCH,),
    claims=(mean_l1 <= 4 * T1 + 8 * T2 + Rational(11, 5) * T1 * Harmonic(K) / (K * alpha), SMALL_ITERATES),
    scope="The published hypotheses, for the rule that PyTorch and optax run, with eps = √ε.",
)
