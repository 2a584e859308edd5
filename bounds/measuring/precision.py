"""Run a half-precision model in float32, where gradients and curvature neither underflow nor round away."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_map, tree_map_only

HALF = (torch.float16, torch.bfloat16)


def widen(value: Any) -> Any:
    """float32 in place of a half-precision tensor or dtype."""
    if isinstance(value, torch.dtype) and value in HALF:
        return torch.float32
    return value.float() if isinstance(value, Tensor) and value.dtype in HALF else value


class SinglePrecision(TorchFunctionMode):
    """Widens half-precision data wherever it turns up: in a batch, or in a cast that the model makes.

    `copies` has the float32 copy of each parameter, for a loss that holds the parameter itself.
    """

    def __init__(self, copies: Mapping[Tensor, Tensor]) -> None:
        super().__init__()
        self._copies = copies

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        args, kwargs = tree_map_only(Tensor, lambda x: self._copies.get(x, x), (args, kwargs or {}))
        if not any(map(torch.is_autocast_enabled, ("cpu", "cuda"))):  # autocast makes its own casts
            func = Tensor.float if func in (Tensor.half, Tensor.bfloat16) else func
            args, kwargs = tree_map(widen, (args, kwargs))
        return func(*args, **kwargs)
