"""`bounds.sweep`: one run for every combination of the listed arguments."""

import itertools
import math
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from bounds.errors import InputError
from bounds.runs import RunResult
from bounds.runs.jobs import Progress
from bounds.searching.spreading import Interrupted, gather

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_RUNS = 100_000


@dataclass(frozen=True, repr=False)
class Sweep:
    """The runs that finished, in order, and the values that the listed arguments took in each."""

    runs: Sequence[RunResult]
    points: Sequence[Mapping[str, Any]]
    planned: int

    @property
    def interrupted(self) -> bool:
        return len(self.runs) < self.planned

    def to_dict(self) -> dict[str, Any]:
        runs = [run.to_dict() for run in self.runs]
        return {"runs": runs, "planned": self.planned, "interrupted": self.interrupted}

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Mark each run's mean of ‖∇f‖₁ against the first listed argument, which must be a number."""
        from bounds.display.sweeps import plot_runs

        return plot_runs(self, ax)

    def __repr__(self) -> str:
        from bounds.display.searches import sweep_report

        return sweep_report(self).text()

    def _repr_html_(self) -> str:
        from bounds.display.searches import sweep_report

        return sweep_report(self).html()


def sweep(*, executor: Executor | None = None, progress: Progress | None = None, **arguments: Any) -> Sweep:
    """Takes the arguments of `bounds.run`; any may be a list. Ctrl-C returns the runs that have finished.

    >>> [run.verdict for run in sweep(K=[10, 10_000], d=2).runs]
    ['vacuous', 'within']
    """
    axes = {name: x for name, x in arguments.items() if isinstance(x, list | tuple | range | np.ndarray)}
    planned = math.prod(map(len, axes.values()))
    if not 0 < planned <= MOST_RUNS:
        name = (max if planned else min)(axes, key=lambda name: len(axes[name]))
        raise InputError(name, f"a sweep must have 1 to {MOST_RUNS} runs, and this one has {planned}")
    points = [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]
    results: Sequence[RunResult | None]
    try:
        results = gather([arguments | point for point in points], executor, progress)
    except Interrupted as interruption:
        results = interruption.results
    finished = [(run, point) for run, point in zip(results, points, strict=True) if run is not None]
    return Sweep([run for run, _ in finished], [point for _, point in finished], planned)
