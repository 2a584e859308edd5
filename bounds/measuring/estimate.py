"""A figure with its uncertainty, and the running mean that makes one."""

import math
from dataclasses import dataclass
from typing import NamedTuple


class Estimate(NamedTuple):
    value: float
    uncertainty: float


@dataclass
class Mean:
    """The weighted mean of values whose variance is inversely proportional to their weight (West, 1979)."""

    count: int = 0
    weight: float = 0.0
    value: float = 0.0
    _squares: float = 0.0

    def add(self, value: float, weight: float = 1.0) -> None:
        before = value - self.value
        self.count += 1
        self.weight += weight
        self.value += before * (weight / self.weight)
        self._squares += weight * before * (value - self.value)

    @property
    def error(self) -> float:
        """The standard error, which one value leaves unknown."""
        return math.sqrt(self._squares / (self.count - 1) / self.weight) if self.count > 1 else math.inf
