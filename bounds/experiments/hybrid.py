"""Hybrid Orthogonal-AdamW beside torch's AdamW: the stall, and training a language model."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import torch

from bounds.errors import InputError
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
from bounds.optim.projection import projection
from bounds.optim.roles import role_of

OPTIMIZERS = ("AdamW", "HybridOrthoAdamW")


@dataclass(frozen=True)
class Trial:
    """One training run. Its times leave out the validation."""

    optimizer: str
    seed: int
    d: int
    validation: dict[int, float]
    """The validation loss after each tenth of the steps."""
    seconds: float
    cpu_seconds: float
    largest_singular_value: float
    """Of any attention matrix, at the end. Π can point uphill only where this is above 1."""
    change: float
    """‖Π(G) − G‖/‖G‖ over the attention matrices, for the last gradient and the final weights."""

    @property
    def loss(self) -> float:
        return self.validation[max(self.validation)]


def trial(
    task: Task,
    optimizer: str,
    steps: int,
    seed: int,
    threshold: int = THRESHOLD,
    accumulate: int = 1,
    progress: Callable[[float], None] = lambda share: None,
) -> Trial:
    """Train `task` with one of `OPTIMIZERS`. Both get the source's rates, warm-up and decay."""
    named = list(task.model.named_parameters())
    stepper: torch.optim.Optimizer
    if optimizer == "AdamW":
        groups = [
            {"params": [p for n, p in named if role_of(n) == role], "lr": lr} for role, lr in RATES.items()
        ]
        stepper = torch.optim.AdamW(groups, weight_decay=WEIGHT_DECAY)
        schedule = torch.optim.lr_scheduler.LambdaLR(stepper, lambda taken: warmup_factor(taken + 1))
    elif optimizer == "HybridOrthoAdamW":
        stepper, schedule = HybridOrthoAdamW(named, threshold=threshold), None
    else:
        raise InputError("optimizer", f"{optimizer!r} is not one of {', '.join(OPTIMIZERS)}")

    validation, seconds, cpu_seconds = {}, 0.0, 0.0
    start, cpu_start = time.perf_counter(), time.process_time()
    for k, _ in enumerate(train(task, stepper, steps, seed, accumulate), 1):
        if schedule:
            schedule.step()
        seconds += time.perf_counter() - start
        cpu_seconds += time.process_time() - cpu_start
        if 10 * k // steps > 10 * (k - 1) // steps:
            validation[k] = validation_loss(task)
        progress(k / steps)
        start, cpu_start = time.perf_counter(), time.process_time()

    pairs = [(W.detach(), W.grad) for n, W in named if role_of(n) == "attention" and W.ndim == 2]
    largest = max(float(torch.linalg.matrix_norm(W, 2)) for W, _ in pairs)
    moved, whole = torch.tensor([[(projection(W, G) - G).norm(), torch.norm(G)] for W, G in pairs]).norm(
        dim=0
    )
    d = sum(p.numel() for _, p in named)
    return Trial(optimizer, seed, d, validation, seconds, cpu_seconds, largest, float(moved / whole))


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
