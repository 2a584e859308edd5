"""What AdamW's bound is compared with: standing still, tuned SGD, and two lower bounds."""

from dataclasses import replace

from sympy import Max, Min, root, sqrt

from bounds.statements import rules
from bounds.statements.poster import PROBLEM
from bounds.statements.sources import GHADIMI_LAN, JIANG_MALADKAR_MOKHTARI, Source
from bounds.statements.symbols import (
    K,
    L,
    cap,
    d,
    eta,
    gap,
    mean_l1,
    mean_l2,
    min_l1,
    noise_l1,
    noise_variance,
    rate,
)
from bounds.statements.theorem import Assumption, Theorem

FROZEN = sqrt(2 * d * L * gap)
"""No ‖∇f(x¹)‖₁ is larger, as ‖∇f‖² ≤ 2L(f − f*). An optimizer that never moves meets any bound above it."""

_SGD_L2 = sqrt(2 * L * gap / K + 2 * sqrt(2 * noise_variance * L * gap / K))

SGD = Theorem(
    id="sgd",
    source=Source(GHADIMI_LAN, "Corollary 2.2"),
    basis="proved",
    rules=(rules.SGD,),
    assumptions=tuple(Assumption),
    choices={eta: 1 / Max(L, sqrt(K * L * noise_variance / (2 * gap)), evaluate=False)},
    hypotheses=PROBLEM,
    claims=(mean_l1 <= sqrt(d) * _SGD_L2, mean_l2 <= _SGD_L2),
    scope="Tuned SGD, carried from ℓ₂ to ℓ₁ by a factor of √d. It is below the published AdamW bound at "
    "every input: AdamW matches SGD's worst-case rate, and is not shown to be faster.",
)

SGD_LOWER_ANY_NOISE = Theorem(
    id="sgd-lower",
    source=Source(JIANG_MALADKAR_MOKHTARI, "Theorem 6, with the constants of Appendix C.4"),
    basis="cited",
    rules=(rules.SGD,),
    assumptions=tuple(Assumption),
    definitions={
        rate: sqrt(d * L * gap / (2 * K)) / 16 + root(d * noise_l1**2 * L * gap / (2 * K), 4) / 8,
        cap: sqrt(L * gap / d) / 4,
    },
    hypotheses=PROBLEM,
    claims=(min_l1 >= Min(rate, cap, evaluate=False),),
    scope="About SGD with any constant step, and not about AdamW. The cap is the one that they print.",
)

SGD_LOWER = replace(
    SGD_LOWER_ANY_NOISE,
    definitions={
        **SGD_LOWER_ANY_NOISE.definitions,
        noise_l1: sqrt(d * noise_variance),
        cap: sqrt(d * L * gap) / 4,
    },
    scope="About SGD with any constant step, and not about AdamW. The cap is for equal σᵢ: it is "
    "this project's reading of their proof, and is not machine-checked.",
)

DETERMINISTIC_LOWER = Theorem(
    id="deterministic-lower",
    source=Source(JIANG_MALADKAR_MOKHTARI, "Theorem 5"),
    basis="cited",
    rules=(rules.DETERMINISTIC,),
    assumptions=(Assumption.SMOOTH, Assumption.BOUNDED_BELOW),
    hypotheses=PROBLEM,
    claims=(min_l1 >= sqrt(d * L * gap / K),),
    scope="About every deterministic method that sees only gradients, with no noise.",
)
