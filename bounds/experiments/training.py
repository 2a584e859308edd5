"""The one training loop of the experiments."""

from collections.abc import Iterator
from itertools import islice

import torch

from bounds.experiments.tasks import Task


def train(
    task: Task, optimizer: torch.optim.Optimizer, steps: int, seed: int, accumulate: int = 1
) -> Iterator[float]:
    """Take `steps` steps, each on `accumulate` batches, and yield the training loss after each."""
    samples = task.samples(seed)
    for _ in range(steps):
        optimizer.zero_grad()
        total = 0.0
        for batch in islice(samples, accumulate):
            loss = task.loss(task.model, batch) / accumulate
            loss.backward()
            total += loss.item()
        optimizer.step()
        yield total


@torch.no_grad()
def validation_loss(task: Task) -> float:
    """The mean loss of the held-out examples."""
    total = sum(task.loss(task.model, batch).item() * len(batch[0]) for batch in task.split(task.validation))
    return total / len(task.validation[0])
