"""Hybrid Orthogonal-AdamW beside torch's AdamW: the stall, and training a language model."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import torch

from bounds.display import experiments as display
from bounds.experiments.memory import peak_bytes
from bounds.experiments.tasks import Task
from bounds.experiments.training import train, validation_loss
from bounds.optim.hybrid import (
    RATES,
    THRESHOLD,
    WEIGHT_DECAY,
    HybridOrthoAdamW,
    hybrid_factory,
    warmup_factor,
)
from bounds.optim.roles import role_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OPTIMIZERS = ("AdamW", "HybridOrthoAdamW")


@dataclass(frozen=True)
class Trial:
    """One training run. Its times leave out the validation."""

    optimizer: str
    seed: int
    d: int
    validation: dict[int, float]
    """The validation loss after each tenth of the steps."""
    largest_singular_value: dict[int, float]
    """Of any attention matrix, at the same steps. −Π(G) can point uphill only where this is above 1."""
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    """Of all tensors during one step: weights, optimizer state, activations and gradients."""

    @property
    def loss(self) -> float:
        return self.validation[max(self.validation)]


@dataclass(frozen=True, repr=False)
class Comparison:
    """Both optimizers' trials, seed by seed."""

    plain: tuple[Trial, ...]
    hybrid: tuple[Trial, ...]

    def plot(self) -> "Figure":
        """The validation losses, their difference, and the size of the attention matrices."""
        return display.plot_comparison(self)

    def __repr__(self) -> str:
        return display.comparison_table(self).text()

    def _repr_html_(self) -> str:
        return display.comparison_table(self).html()


def compare(
    make_task: Callable[[int], Task],
    steps: int,
    seeds: int = 3,
    threshold: int = THRESHOLD,
    accumulate: int = 1,
    progress: Callable[[float], None] = lambda share: None,
) -> Comparison:
    """Train `make_task(seed)` with each optimizer, from the same weights and on the same batches."""
    trials: list[Trial] = []

    def advance(share: float) -> None:
        progress((len(trials) + share) / (2 * seeds))

    for seed, name in product(range(seeds), OPTIMIZERS):
        trials.append(_trial(make_task(seed), name, steps, seed, threshold, accumulate, advance))
    return Comparison(tuple(trials[::2]), tuple(trials[1::2]))


def _trial(
    task: Task,
    name: str,
    steps: int,
    seed: int,
    threshold: int,
    accumulate: int,
    progress: Callable[[float], None],
) -> Trial:
    named = list(task.model.named_parameters())
    attention = [W.detach() for key, W in named if role_of(key) == "attention" and W.ndim == 2]
    optimizer = _baseline(named) if name == "AdamW" else HybridOrthoAdamW(named, threshold=threshold)
    training = train(task, optimizer, steps + 1, seed, accumulate)
    validation, largest, seconds, cpu_seconds = {}, {}, 0.0, 0.0
    for k in range(1, steps + 1):
        start, cpu_start = time.perf_counter(), time.process_time()
        next(training)
        seconds += time.perf_counter() - start
        cpu_seconds += time.process_time() - cpu_start
        if 10 * k // steps > 10 * (k - 1) // steps:
            validation[k] = validation_loss(task)
            largest[k] = max(float(torch.linalg.matrix_norm(W, 2)) for W in attention)
        progress(k / steps)
    peak = peak_bytes(lambda: next(training), held=(named, list(optimizer.state.values())))
    return Trial(
        name, seed, sum(p.numel() for _, p in named), validation, largest, seconds, cpu_seconds, peak
    )


def _baseline(named: list[tuple[str, torch.nn.Parameter]]) -> torch.optim.AdamW:
    """Torch's own AdamW and scheduler, with the hybrid's rates, warm-up and decay."""
    groups = [{"params": [p for n, p in named if role_of(n) == role], "lr": lr} for role, lr in RATES.items()]
    optimizer = torch.optim.AdamW(groups, weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda taken: warmup_factor(taken + 1))
    optimizer.register_step_post_hook(lambda *_: schedule.step())
    return optimizer


def stall(steps: int = 200, side: int = 8, lr: float = 0.01) -> dict[str, list[float]]:
    """f = ½‖W − 2I‖² at each step of each optimizer, from W = I and with no decay."""
    curves: dict[str, list[float]] = {}
    for name in OPTIMIZERS:
        W = torch.eye(side, requires_grad=True)
        factory = torch.optim.AdamW if name == "AdamW" else hybrid_factory
        optimizer = factory([W], lr=lr, weight_decay=0.0)
        for _ in range(steps):
            optimizer.zero_grad()
            loss = (W - 2 * torch.eye(side)).square().sum() / 2
            loss.backward()
            optimizer.step()
            curves.setdefault(name, []).append(loss.item())
    return curves
