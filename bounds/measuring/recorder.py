"""The poster's two curves, and the largest weight against 1/λ, logged while a model trains."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

import torch

from bounds.calculator.reading import COUNT, WHOLE, read
from bounds.errors import InputError
from bounds.measuring.batching import SEVERAL, SizeOf, numbered
from bounds.measuring.estimate import Estimate, Mean
from bounds.measuring.gradients import Gradients
from bounds.measuring.objective import LossFn, NotFinite, Objective
from bounds.measuring.randomness import derive, seeded

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Record:
    """Estimates after `step` optimizer steps. They are NaN where the loss or its gradient is not finite."""

    step: int
    d: int
    loss: float
    l1_over_l2: float
    l1_over_l2_uncertainty: float
    noise_variance: float
    noise_variance_uncertainty: float
    x_max: float
    """‖x‖∞ of the parameter group that is nearest to its own 1/λ; with no decay at all, of every group."""
    weight_decay: float
    """That group's λ."""


class Recorder:
    """Make one before the training loop, call `step()` after each optimizer step, and `plot()` at the end.

    It takes the first `max_batches` of `batches` at once, and keeps them. At the start and after `every`
    steps it takes a gradient on each of them, leaving the training run as it would have been. The other
    arguments are those of `bounds.measure`; with `whole`, every batch is kept.
    """

    def __init__(
        self,
        model: torch.nn.Module,
        loss_fn: LossFn,
        batches: Iterable[Any],
        optimizer: torch.optim.Optimizer,
        *,
        every: int = 100,
        max_batches: int = 16,
        batch_size: int | None = None,
        size_of: SizeOf | None = None,
        whole: bool = False,
        seed: int = 0,
    ) -> None:
        if not hasattr(optimizer, "param_groups"):
            raise InputError("optimizer", f"must be a torch optimizer, not {type(optimizer).__name__}")
        self._model, self._loss_fn, self._optimizer, self._whole = model, loss_fn, optimizer, whole
        self._every, self._seed = int(read("every", every, COUNT)), int(read("seed", seed, WHOLE))
        self._batch_size = batch_size if batch_size is None else int(read("batch_size", batch_size, COUNT))
        objective = Objective(model, loss_fn, self._seed)
        with seeded(derive(self._seed, 0), objective.devices, batches):
            source = numbered(batches, size_of, sizes_needed=batch_size is not None)
            self._batches = list(
                islice(source, None if whole else int(read("max_batches", max_batches, SEVERAL)))
            )
        self._steps = 0
        self.records = [self._record(objective)]

    def step(self) -> None:
        """Count one optimizer step, and add a record if one is due."""
        self._steps += 1
        if self._steps % self._every == 0:
            objective = Objective(self._model, self._loss_fn, self._seed)
            try:
                self.records.append(self._record(objective))
            except NotFinite:  # a diverging run is for its own loop to deal with
                lost = Estimate(math.nan, math.nan)
                self.records.append(
                    Record(self._steps, objective.d, math.nan, *lost, *lost, *self._largest_weight())
                )

    def plot(self) -> "Figure":
        """The norm ratio against √d, σ²/d, and ‖x‖∞ against 1/λ."""
        from bounds.display.measurements import plot_records

        return plot_records(self.records)

    def _record(self, objective: Objective) -> Record:
        gradients, loss = Gradients(objective), Mean()
        for batch in self._batches:
            found = objective(batch)
            gradients.add(found.gradient, batch.size)
            loss.add(found.loss, batch.size)
        return Record(
            self._steps,
            objective.d,
            loss.value,
            *gradients.ratio(self._whole),
            *gradients.noise_variance(self._batch_size or gradients.largest),
            *self._largest_weight(),
        )

    def _largest_weight(self) -> tuple[float, float]:
        pairs = (
            (float(p.detach().abs().max()), float(group.get("weight_decay", 0)))
            for group in self._optimizer.param_groups
            for p in group["params"]
            if p.requires_grad and p.numel()
        )
        return max(pairs, key=lambda pair: (pair[0] * pair[1], pair[1], pair[0]))
