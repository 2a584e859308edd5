"""A model's loss as a function of one flat vector of weights, evaluated without a trace left on the model."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.autograd.graph import Node
from torch.nn.attention import SDPBackend, sdpa_kernel

from bounds.errors import InputError
from bounds.measuring.batching import Batch, fresh
from bounds.measuring.precision import HALF, SinglePrecision, widen
from bounds.measuring.randomness import derive, seeded

LossFn = Callable[[Any, Any], Tensor]


class NotFinite(InputError):
    """The loss, or a derivative of it, is infinite or NaN."""


def finite(derivative: float) -> float:
    """`derivative`, a sum or a norm of derivatives of the loss, if it is finite."""
    if not math.isfinite(derivative):
        raise NotFinite("loss_fn", "the loss has a derivative that is not finite at these weights")
    return derivative


class Evaluation(NamedTuple):
    loss: float
    gradient: Sequence[Tensor]
    product: Sequence[Tensor]
    """The Hessian times the direction, if one was given. Like the gradient, it has one piece a parameter."""
    graph: Node | None
    """The operations that made the loss. With a direction they still hold memory, and are let go."""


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

    @torch.inference_mode(False)
    def __init__(self, model: nn.Module, loss_fn: LossFn, seed: int) -> None:
        if not isinstance(model, nn.Module):
            raise InputError("model", f"must be a torch.nn.Module, not {type(model).__name__}")
        if not callable(loss_fn) or isinstance(loss_fn, nn.modules.loss._Loss):
            raise InputError(
                "loss_fn",
                "must be a function such as lambda model, batch: criterion(model(batch[0]), batch[1])",
            )
        parameters = list(model.parameters())
        if any(nn.parameter.is_lazy(p) or p.is_meta or p.is_complex() for p in parameters):
            raise InputError(
                "model", "has a lazy, meta or complex parameter; the weights must be real numbers"
            )
        self._holder, self._loss_fn, self.seed = _Holder(model), loss_fn, seed
        self._buffers = dict(self._holder.named_buffers())
        self._trainable = [p for p in parameters if p.requires_grad and p.numel()]
        if not self._trainable:
            raise InputError("model", "has no trainable parameter")
        self._copies: dict[Tensor, Tensor] = {}
        self._substitute({p: p.detach().float() for p in parameters if p.dtype in HALF})
        self._half = bool(self._copies)
        self.d = sum(p.numel() for p in self.weights)
        self.devices = {p.device for p in parameters}
        self.dtype = torch.float64 if any(p.dtype == torch.float64 for p in self.weights) else torch.float32

    def _substitute(self, values: dict[Tensor, Tensor]) -> None:
        """From now on, evaluate with these values in place of these parameters."""
        self._copies = self._copies | {
            p: value.requires_grad_(p.requires_grad) for p, value in values.items()
        }
        self._named = {n: self._copies[p] for n, p in self._holder.named_parameters() if p in self._copies}
        self.weights = [self._copies.get(p, p) for p in self._trainable]

    @torch.inference_mode(False)
    def moved(self, step: Tensor) -> "Objective":
        """The same loss, at the weights plus the flat vector `step`."""
        other, parts = copy.copy(self), zip(self._trainable, self.weights, self.pieces(step), strict=True)
        other._substitute({p: x.detach() + piece.to(x) for p, x, piece in parts})
        return other

    def pieces(self, vector: Tensor) -> Iterator[Tensor]:
        """Views of a flat vector, shaped as the parameters."""
        parts = vector.split([p.numel() for p in self.weights])
        return (part.view(p.shape) for part, p in zip(parts, self.weights, strict=True))

    def __call__(self, batch: Batch, direction: Tensor | None = None) -> Evaluation:
        with ExitStack() as stack:
            stack.enter_context(seeded(derive(self.seed, 1, batch.number), self.devices))
            stack.enter_context(torch.inference_mode(False))  # this turns gradients on, too
            stack.enter_context(torch.compiler.set_stance("force_eager"))
            if direction is not None:  # fused attention and cuDNN's RNNs have no second derivative
                stack.enter_context(sdpa_kernel(SDPBackend.MATH))
                stack.enter_context(torch.backends.cudnn.flags(enabled=False))
            job = partial(self._evaluate, batch, direction)
            tensors = self._named | {name: widen(buffer).clone() for name, buffer in self._buffers.items()}
            return torch.func.functional_call(self._holder, tensors, job) if tensors else job()

    def _evaluate(self, batch: Batch, direction: Tensor | None) -> Evaluation:
        with SinglePrecision(self._copies) if self._half else ExitStack():
            loss = self._loss_fn(self._holder.model, fresh(batch.data))
        if not isinstance(loss, Tensor) or loss.numel() != 1:
            found = f"shape {tuple(loss.shape)}" if isinstance(loss, Tensor) else type(loss).__name__
            raise InputError("loss_fn", f"must return the batch's mean loss as one tensor, not {found}")
        if not math.isfinite(loss.item()):
            raise NotFinite("loss_fn", f"returned {loss.item()} on batch {batch.number}")
        gradient = self._pull_back([(loss, torch.ones_like(loss))], again=direction is not None)
        if all(piece is None for piece in gradient):
            raise InputError("loss_fn", "the loss does not depend on the model's trainable parameters")
        if direction is None:
            return Evaluation(loss.item(), self._dense(gradient), [], loss.grad_fn)
        product = self._pull_back(list(zip(gradient, self.pieces(direction), strict=True)))
        return Evaluation(loss.item(), self._dense(gradient), self._dense(product), None)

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
        pairs = zip(pieces, self.weights, strict=True)
        return [torch.zeros_like(p) if piece is None else piece.detach() for piece, p in pairs]
