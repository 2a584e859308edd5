"""The most bytes that tensors hold at once, counted in the same way on any device."""

from collections.abc import Callable
from typing import Any
from weakref import WeakSet

from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves


def peak_bytes(job: Callable[[], object], held: object = ()) -> int:
    """The peak, during `job`, of the tensors in `held` and those that it makes.

    What one operation borrows and gives back before it returns is not seen.

    >>> import torch
    >>> peak_bytes(lambda: [torch.ones(1000).view(10, 100).exp().numel() for _ in range(5)])
    8000
    """
    storages: WeakSet[Any] = WeakSet()
    peak = 0

    def count(tensors: object) -> None:
        nonlocal peak
        storages.update(leaf.untyped_storage() for leaf in tree_leaves(tensors) if isinstance(leaf, Tensor))
        peak = max(peak, sum(storage.nbytes() for storage in storages))

    class Counting(TorchDispatchMode):
        def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            count(result := func(*args, **kwargs or {}))
            return result

    count(held)
    with Counting():  # type: ignore[no-untyped-call]
        job()
    return peak
