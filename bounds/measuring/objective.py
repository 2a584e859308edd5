"""A model's loss as a function of one flat vector of weights, evaluated without a trace left on the model."""

import copy
from collections import UserDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_map, tree_map_only

from bounds.errors import InputError
from bounds.measuring.batching import Batch
from bounds.measuring.randomness import derive, seeded

LossFn = Callable[[Any, Any], Tensor]
_HALF = (torch.float16, torch.bfloat16)


class NotFinite(InputError):
    """The loss, or a derivative of it, is infinite or NaN."""


class Evaluation(NamedTuple):
    loss: float
    gradient: Sequence[Tensor]
    product: Sequence[Tensor]
    """The Hessian times the direction, if one was given. Like the gradient, it has one piece a parameter."""


def _widen(value: Any) -> Any:
    if isinstance(value, torch.dtype) and value in _HALF:
        return torch.float32
    return value.float() if isinstance(value, Tensor) and value.dtype in _HALF else value


def _fresh(data: Any) -> Any:
    """A copy of a batch, which will be used again even if the loss pops its labels or scales it in place."""
    if isinstance(data, UserDict):  # as Hugging Face's batches are
        data = copy.copy(data)
        data.update(_fresh(dict(data)))
        return data
    return tree_map_only(Tensor, Tensor.clone, data)


class _SinglePrecision(TorchFunctionMode):
    """Widens half-precision data wherever it turns up: in a batch, or in a cast that the model makes."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if any(map(torch.is_autocast_enabled, ("cpu", "cuda"))):  # it makes its own casts, and takes any mix
            return func(*args, **kwargs or {})
        if func in (Tensor.half, Tensor.bfloat16):
            func = Tensor.float
        return func(*tree_map(_widen, args), **tree_map(_widen, kwargs or {}))


class _Holder(nn.Module):
    """Lets `functional_call` run any job while the model holds substitute tensors."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, job: Callable[[], Evaluation]) -> Evaluation:
        return job()


class Objective:
    """The loss at the model's present weights. A batch gets the same dropout masks each time it is used.

    The weights are the trainable parameters, with a tied one counted once. Half precision is widened.
    """

    def __init__(self, model: nn.Module, loss_fn: LossFn, seed: int) -> None:
        if not isinstance(model, nn.Module):
            raise InputError("model", f"must be a torch.nn.Module, not {type(model).__name__}")
        self._holder, self._loss_fn, self.seed = _Holder(model), loss_fn, seed
        named = dict(self._holder.named_parameters())
        if any(nn.parameter.is_lazy(p) or p.is_meta or p.is_complex() for p in named.values()):
            raise InputError(
                "model", "has a lazy, meta or complex parameter; the weights must be real numbers"
            )
        self._widened = {
            name: p.detach().float().requires_grad_(p.requires_grad)
            for name, p in named.items()
            if p.dtype in _HALF
        }
        self.weights = [p for p in (named | self._widened).values() if p.requires_grad and p.numel()]
        if not self.weights:
            raise InputError("model", "has no trainable parameter")
        self.d = sum(p.numel() for p in self.weights)
        self.devices = {p.device for p in named.values()}
        self.dtype = torch.float64 if any(p.dtype == torch.float64 for p in self.weights) else torch.float32

    def pieces(self, vector: Tensor) -> Iterator[Tensor]:
        """Views of a flat vector, shaped as the parameters."""
        parts = vector.split([p.numel() for p in self.weights])
        return (part.view(p.shape) for part, p in zip(parts, self.weights, strict=True))

    def __call__(self, batch: Batch, direction: Tensor | None = None) -> Evaluation:
        buffers = {name: _widen(buffer).clone() for name, buffer in self._holder.named_buffers()}
        with ExitStack() as stack:
            stack.enter_context(seeded(derive(self.seed, 1, batch.number), self.devices))
            stack.enter_context(torch.enable_grad())
            stack.enter_context(torch.compiler.set_stance("force_eager"))
            if (
                direction is not None
            ):  # fused attention and cuDNN's recurrent layers have no second derivative
                stack.enter_context(sdpa_kernel(SDPBackend.MATH))
                stack.enter_context(torch.backends.cudnn.flags(enabled=False))
            job = (lambda: self._evaluate(batch, direction),)
            result: Evaluation = torch.func.functional_call(self._holder, self._widened | buffers, job)
        return result

    def _evaluate(self, batch: Batch, direction: Tensor | None) -> Evaluation:
        with _SinglePrecision() if self._widened else ExitStack():
            loss = self._loss_fn(self._holder.model, _fresh(batch.data))
        if not isinstance(loss, Tensor) or loss.numel() != 1:
            found = f"shape {tuple(loss.shape)}" if isinstance(loss, Tensor) else type(loss).__name__
            raise InputError("loss_fn", f"must return the batch's mean loss as one tensor, not {found}")
        if not loss.isfinite():
            raise NotFinite("loss_fn", f"returned {loss.item()} on batch {batch.number}")
        gradient = self._pull_back([(loss, torch.ones_like(loss))], again=direction is not None)
        if all(piece is None for piece in gradient):
            raise InputError("loss_fn", "the loss does not depend on the model's trainable parameters")
        product = []
        if direction is not None:
            product = self._dense(self._pull_back(list(zip(gradient, self.pieces(direction), strict=True))))
        return Evaluation(loss.item(), self._dense(gradient), product)

    def _pull_back(
        self, pairs: list[tuple[Tensor | None, Tensor]], again: bool = False
    ) -> list[Tensor | None]:
        """The gradient of Σ ⟨output, cotangent⟩. A parameter that plays no part gets None."""
        live = [(y, v.to(y.device, y.dtype)) for y, v in pairs if y is not None and y.requires_grad]
        if not live:
            return [None] * len(self.weights)
        outputs, cotangents = zip(*live, strict=True)
        found = torch.autograd.grad(outputs, self.weights, cotangents, create_graph=again, allow_unused=True)
        return [piece if piece is None else piece.to_dense() for piece in found]

    def _dense(self, pieces: list[Tensor | None]) -> list[Tensor]:
        dense = [
            torch.zeros_like(p) if g is None else g.detach()
            for g, p in zip(pieces, self.weights, strict=True)
        ]
        if not torch.stack([piece.sum().cpu() for piece in dense]).isfinite().all():
            raise NotFinite("loss_fn", "the loss has a derivative that is not finite at these weights")
        return dense
