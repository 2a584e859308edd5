"""The poster's empirical claims: its two training curves, and its table of √d/K^¾."""

from dataclasses import dataclass
from typing import NamedTuple

import torch

from bounds.calculator.computing import compute
from bounds.experiments.tasks import Task
from bounds.experiments.training import train
from bounds.measuring import Recorder


class PosterRun(NamedTuple):
    K: int
    d: int
    noise_per_weight: float


POSTER_RUNS = (
    PosterRun(39_100, 23_700_000, 1e-7),
    PosterRun(28_080, 25_600_000, 1e-9),
    PosterRun(50_000, 124_000_000, 1e-10),
)
"""K, d and the order of σ²/d, as the poster gives them. It gives neither L nor Δ."""


@dataclass(frozen=True)
class DecayLimit:
    """The poster's figure for the limit on λ, beside the theorem's limit."""

    K: int
    d: int
    L: float
    gap: float
    noise_variance: float

    @property
    def poster_figure(self) -> float:
        return float(self.d**0.5 / self.K**0.75)

    @property
    def limit(self) -> float:
        result = compute(K=self.K, d=self.d, L=self.L, gap=self.gap, noise_variance=self.noise_variance)
        return float(result.parameters.lambda_max)


def poster_limits(L: float, gap: float) -> list[DecayLimit]:
    """The poster's three runs, at a supposed L and Δ."""
    return [DecayLimit(K, d, L, gap, d * noise) for K, d, noise in POSTER_RUNS]


def record(task: Task, steps: int, records: int = 20, whole: bool = False, seed: int = 0) -> Recorder:
    """Train `task` with torch's AdamW at lr = 0.001 and λ = 0.1, and record it.

    With `whole`, each record takes the gradient of the whole training set; otherwise, of 32 random batches.
    """
    optimizer = torch.optim.AdamW(task.model.parameters(), lr=1e-3, weight_decay=0.1)
    batches = task.split(task.training) if whole else task.samples(seed + 1)
    every = max(steps // records, 1)
    recorder = Recorder(task.model, task.loss, batches, optimizer, every=every, max_batches=32, whole=whole)
    for _ in train(task, optimizer, steps, seed):
        recorder.step()
    return recorder
