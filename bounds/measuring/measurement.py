"""`measure`: what the calculator needs to know about a model, estimated at its present weights."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import chain, count, islice
from operator import length_hint
from typing import Any

from torch import nn

from bounds.calculator.reading import COUNT, WHOLE, read
from bounds.errors import InputError
from bounds.measuring.batching import SEVERAL, SizeOf, numbered
from bounds.measuring.curvature import ROUGH, TOLERANCE, dot, top_eigenvector
from bounds.measuring.estimate import Estimate, Mean
from bounds.measuring.gradients import Gradients
from bounds.measuring.kernels import check_kernels
from bounds.measuring.objective import LossFn, Objective, finite
from bounds.measuring.randomness import derive, seeded
from bounds.statements.theorem import Basis


@dataclass(frozen=True, repr=False)
class Measurement:
    """Estimates at one point, for `bounds.compute` and `bounds.audit`. d and ‖x¹‖∞ are exact.

    The theorems need L and σ² to hold everywhere, so these two only bound the true constants from below.
    """

    d: int
    L: float
    L_uncertainty: float
    gap: float
    gap_uncertainty: float
    noise_variance: float
    noise_variance_uncertainty: float
    noise_l1: float
    noise_l1_uncertainty: float
    l1_over_l2: float
    l1_over_l2_uncertainty: float
    x1_max: float
    floor: float
    batches: int
    batch_size: float | None
    """The batch size that σ² and ‖σ‖₁ are for. None if the batches do not show theirs."""
    basis: Basis = field(default="estimated", init=False)

    def __repr__(self) -> str:
        from bounds.display.measurements import describe

        return describe(self).text()

    def _repr_html_(self) -> str:
        from bounds.display.measurements import describe

        return describe(self).html()


def measure(
    model: nn.Module,
    loss_fn: LossFn,
    batches: Iterable[Any],
    *,
    floor: float = 0.0,
    batch_size: int | None = None,
    size_of: SizeOf | None = None,
    whole: bool = False,
    max_batches: int = 1000,
    curvature_batches: int = 32,
    seed: int = 0,
    progress: Callable[[float], None] = lambda share: None,
) -> Measurement:
    """Estimate d, L, Δ, σ², ‖σ‖₁, ‖x¹‖∞ and ‖∇f‖₁/‖∇f‖₂. The model and the random state do not change.

    Args:
        model: in the mode that you train it in. Dropout counts as noise.
        loss_fn: `loss_fn(model, batch)` returns the *mean* loss of the batch.
        batches: two or more, drawn at random. They are read once, so a generator will do.
        floor: f*, a value that the loss cannot go below. The gap is the mean loss less this.
        batch_size: the training batch size, to which the noise is rescaled. By default, the largest batch's.
        size_of: counts the examples of a batch. By default, the leading dimension of its tensors.
        whole: the batches are the whole training set and the model has no dropout, so their mean is f itself.
        max_batches: no more than this many are read.
        curvature_batches: how many are kept for Lanczos. Its direction is then scored on every batch.
        progress: is told the share of the work that is done, from 0 to 1.

    >>> import torch
    >>> model = torch.nn.Linear(2, 1, bias=False)
    >>> inputs = torch.tensor([[2.0, 0.0], [0.0, 1.0]])
    >>> found = measure(model, lambda model, x: model(x).square().mean(), [inputs, inputs])
    >>> found.d, round(found.L, 4), found.noise_variance
    (2, 4.0, 0.0)
    """
    floor = float(read("floor", floor))
    wanted = batch_size if batch_size is None else int(read("batch_size", batch_size, COUNT))
    limit = int(read("max_batches", max_batches, SEVERAL))
    keep = int(read("curvature_batches", curvature_batches, COUNT))
    objective = Objective(model, loss_fn, int(read("seed", seed, WHOLE)))
    expected = max(min(length_hint(batches, limit), limit), 1)

    with seeded(derive(objective.seed, 0), objective.devices, batches):
        source = numbered(batches, size_of, sizes_needed=wanted is not None)
        stream = islice(source, limit)
        kept, following = list(islice(stream, keep)), list(islice(stream, 1))
        tolerance = ROUGH if following else TOLERANCE
        check_kernels(objective, kept[0])

        # Lanczos takes an unknown number of products, so its part of the bar fills ever more slowly.
        lanczos, ticks = 12 * len(kept), count(1)
        part = lanczos / (lanczos + expected)
        direction = top_eigenvector(
            objective, kept, tolerance, lambda: progress(part * math.tanh(next(ticks) / lanczos))
        )

        gradients, loss, curvature, fitted = Gradients(objective), Mean(), Mean(), 0.0
        for batch in chain(kept, following, stream):
            found = objective(batch, direction)
            gradients.add(found.gradient, batch.size)
            loss.add(found.loss, batch.size)
            curvature.add(finite(dot(found.product, objective.pieces(direction))), batch.size)
            del found
            if batch.number < len(kept):
                fitted = curvature.value
            progress(part + (1 - part) * min(loss.count / expected, 1))
        if whole and next(source, None):
            raise InputError("max_batches", f"is {limit}, and the whole training set has more")

    if loss.value < floor:
        raise InputError("floor", f"is {floor:g}, but the mean loss is already lower, at {loss.value:g}")
    size = wanted or gradients.largest
    # Lanczos overfits its own batches, and its direction is less than the best for the rest: L lies between.
    L = Estimate(
        abs(curvature.value), math.hypot(curvature.error, fitted - curvature.value, tolerance * fitted)
    )
    progress(1)
    return Measurement(
        objective.d,
        *L,
        *Estimate(loss.value - floor, loss.error),
        *gradients.noise_variance(size),
        *gradients.noise_l1(size),
        *gradients.ratio(whole),
        x1_max=max(float(p.detach().abs().max()) for p in objective.weights),
        floor=floor,
        batches=gradients.batches,
        batch_size=size if kept[0].counted else None,
    )
