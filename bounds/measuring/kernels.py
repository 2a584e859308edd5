"""Make sure that a model's custom kernels have a second derivative.

Torch's own operations raise an error if they have none. A `torch.autograd.Function` that hides its work from
autograd, as fused kernels do, just loses its part of the Hessian.
"""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.autograd.function import BackwardCFunction
from torch.autograd.graph import Node

from bounds.errors import InputError
from bounds.measuring.batching import Batch
from bounds.measuring.objective import Objective

_STEPS = (1e-3, 1e-4, 1e-2, 1e-5)
"""Shares of ‖x‖₂. Several, since a long step meets higher derivatives and a short one meets rounding."""
_AGREEMENT = 0.02
_IDENTITIES = {"BackwardHookFunctionBackward", "BroadcastBackward", "GatherBackward", "ScatterBackward"}
"""What torch itself puts in, for a module's hooks and for `DataParallel`."""


def check_kernels(objective: Objective, batch: Batch) -> None:
    """If the loss has custom operations, compare a Hessian-vector product with a difference of gradients."""
    found = objective(batch)
    if not (names := _custom_operations(found.graph)):
        return

    def flat(pieces: Iterable[Tensor]) -> Tensor:
        return torch.cat([piece.detach().flatten().cpu() for piece in pieces])

    gradient, length = flat(found.gradient), max(float(flat(objective.weights).norm()), 1)
    direction = gradient if gradient.any() else torch.ones_like(gradient)
    direction = direction / direction.norm()
    product = flat(objective(batch, direction).product)
    for step in (share * length for share in _STEPS):
        ahead, behind = (flat(objective.moved(h * direction)(batch).gradient) for h in (step, -step))
        difference = (ahead - behind) / (2 * step)
        if (product - difference).norm() <= _AGREEMENT * difference.norm():
            return
    raise InputError(
        "model",
        f"the second derivative through {', '.join(sorted(names))} does not match the change in the "
        "gradient, so L could be wrong: use plain torch operations there",
    )


def _custom_operations(graph: Node | None) -> set[str]:
    seen, waiting = set(), [graph]
    while waiting:
        if (node := waiting.pop()) is not None and node not in seen:
            seen.add(node)
            waiting.extend(following for following, _ in node.next_functions)
    return {
        node.name() for node in seen if isinstance(node, BackwardCFunction) and node.name() not in _IDENTITIES
    }
