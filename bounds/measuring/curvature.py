"""The Hessian's eigenvalue of largest size, by ARPACK's Lanczos on Hessian-vector products."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import torch
from scipy.sparse.linalg import LinearOperator, eigsh
from torch import Tensor

from bounds.errors import InputError
from bounds.measuring.batching import Batch
from bounds.measuring.objective import Objective, finite
from bounds.measuring.randomness import derive

TOLERANCE = 1e-3
"""ARPACK stops when ‖Hv − λv‖ is below this share of |λ|."""
ROUGH = 1e-2
"""The same, for a sample of the batches: its own error is larger, and this saves many products."""
_INDICES = 2**31 - 1  # ARPACK indexes its whole basis, of three vectors at least, with 32 bits
LARGEST_D = 700_000_000


def dot(first: Iterable[Tensor], second: Iterable[Tensor]) -> float:
    """⟨first, second⟩ by pairwise sums: `torch.dot` loses digits over millions of terms."""
    return sum(float((a * b.to(a.device)).sum()) for a, b in zip(first, second, strict=True))


def top_eigenvector(
    objective: Objective, batches: Sequence[Batch], tolerance: float, tick: Callable[[], None]
) -> Tensor:
    """The unit eigenvector of the largest absolute eigenvalue, for the mean Hessian of `batches`."""
    d, examples = objective.d, sum(batch.size for batch in batches)
    if d > LARGEST_D:
        raise InputError(
            "model", f"has {d:,} trainable weights, and Lanczos takes {LARGEST_D:,}: freeze some"
        )

    def product(vector: Tensor) -> Tensor:
        total = torch.zeros_like(vector)
        for batch in batches:
            for into, piece in zip(objective.pieces(total), objective(batch, vector).product, strict=True):
                into.add_(piece.cpu(), alpha=batch.size / examples)
            tick()
        finite(float(total.sum()))
        return total

    def normalise(vector: Tensor) -> float:
        largest = float(vector.abs().max())
        length = math.sqrt(dot([vector.div_(largest)], [vector]))
        vector.div_(length)
        return largest * length

    generator = torch.Generator().manual_seed(derive(objective.seed, 2))
    start = torch.randn(d, dtype=objective.dtype, generator=generator, device="cpu")
    normalise(start)
    if d == 1 or not (start := product(start)).any():
        return start
    scale = normalise(start)  # ARPACK's tolerance turns absolute for small eigenvalues

    def matvec(vector: Any) -> Any:
        return product(torch.from_numpy(np.ravel(vector))).div_(scale).numpy()

    basis = min(d, 12 if d < 10**7 else 6, _INDICES // d)
    operator = LinearOperator((d, d), matvec, dtype=start.numpy().dtype)
    vector = torch.from_numpy(
        eigsh(operator, 1, v0=start.numpy(), ncv=basis, tol=tolerance, maxiter=300)[1][:, 0]
    )
    normalise(vector)
    return vector
