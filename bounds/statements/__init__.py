"""Symbols, update rules and theorems, as SymPy data."""

from bounds.statements import baselines, general, iterates, poster
from bounds.statements.theorem import Assumption, Basis, Theorem

__all__ = ["CONVERGENCE", "THEOREMS", "Assumption", "Basis", "Theorem"]

CONVERGENCE = (
    poster.ADAMW,
    poster.ADAMW_LOW_NOISE,
    poster.ADAMW_SHARP,
    general.ADAMW_GENERAL,
    poster.ADAMW_EPS_OUTSIDE,
    poster.ADAMW_PYTORCH,
    general.ADAMW_PYTORCH_GENERAL,
    baselines.SGD,
)
"""The upper bounds on the mean of E‖∇f‖₁."""

THEOREMS = {
    theorem.id: theorem
    for theorem in (
        *CONVERGENCE,
        baselines.SGD_LOWER,
        baselines.DETERMINISTIC_LOWER,
        iterates.UPDATE_SIZE,
        iterates.ITERATE_DRIFT,
        iterates.ITERATE_BOUND,
    )
}
