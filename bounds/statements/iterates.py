"""How far the weights can move, whatever the gradients are: nothing is assumed of f or of the noise."""

from dataclasses import replace

from bounds.statements.rules import RULES
from bounds.statements.sources import THIS_PROJECT, Source
from bounds.statements.symbols import (
    K,
    R,
    alpha,
    beta,
    decay,
    epsilon,
    eta,
    theta,
    update_max,
    x1_max,
    x_last,
)
from bounds.statements.theorem import Theorem

# The two conditions on R force θ² < β, or else θ = β = 0. The least R² is α²β/((1 − β)(β − θ²)), or 1.
UPDATE_SIZE = Theorem(
    id="update-size",
    source=Source(THIS_PROJECT),
    basis="proved",
    rules=tuple(RULES.values()),
    assumptions=(),
    definitions={alpha: 1 - theta},
    witnesses=(R,),
    hypotheses={
        "non-negative theta": theta >= 0,
        "theta squared at most beta": theta**2 <= beta,
        "beta below 1": beta < 1,
        "positive epsilon": epsilon > 0,
        "non-negative R": R >= 0,
        "first update": alpha**2 <= R**2 * (1 - beta),
        "later updates": alpha**2 * beta <= R**2 * (1 - beta) * (beta - theta**2),
    },
    claims=(update_max <= R,),
    scope="Each step moves a weight by at most ηR, beside the decay.",
)

ITERATE_DRIFT = replace(
    UPDATE_SIZE,
    id="iterate-drift",
    hypotheses={
        **UPDATE_SIZE.hypotheses,
        "positive lr": eta > 0,
        "non-negative decay": decay >= 0,
        "decay does not overshoot": decay * eta <= 1,
    },
    claims=(x_last <= x1_max + K * eta * R,),
    scope="The largest weight after K steps, with or without decay.",
)

_KEPT = (1 - decay * eta) ** K

ITERATE_BOUND = replace(
    ITERATE_DRIFT,
    id="iterate-bound",
    hypotheses={**ITERATE_DRIFT.hypotheses, "positive decay": decay > 0},
    claims=(x_last <= _KEPT * x1_max + (1 - _KEPT) * R / decay,),
    scope="The largest weight after K steps with decay. It tends to R/λ.",
)
