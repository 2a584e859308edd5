"""What `bounds.run` returns."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bounds.runs.jobs import Job, Trace
from bounds.runs.verdict import FALSE_ALARM_RATE, Word
from bounds.statements import THEOREMS, Basis

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FIGURES = ("mean_l1", "standard_error", "frozen_l1", "max_abs_x", "bound", "ratio")
_WORDS = ("theorem", "basis", "verdict", "reason", "replicas_needed", "false_alarm_rate", "backend", "device")


@dataclass(frozen=True, eq=False, repr=False)
class RunResult:
    """A run beside the bound that covers it. `theorem` and `bound` are None if none does."""

    job: Job
    trace: Trace
    backend: str
    device: str
    theorem: str | None
    bound: float | None
    verdict: Word
    reason: str
    replicas_needed: int | None
    false_alarm_rate: float = FALSE_ALARM_RATE

    @property
    def metric(self) -> NDArray[np.float64]:
        """Each replica's (1/K) Σₖ ‖∇f(xᵏ)‖₁."""
        return self.trace.metric

    @property
    def mean_l1(self) -> float:
        return float(self.metric.mean())

    @property
    def standard_error(self) -> float | None:
        """Of `mean_l1`, as estimated from the replicas. The verdict does not rely on it."""
        if self.job.replicas == 1 or not self.mean_l1 < 1e150:
            return None
        return float(self.metric.std(ddof=1) / math.sqrt(self.job.replicas))

    @property
    def frozen_l1(self) -> float:
        """What an optimizer that never moves would score."""
        return self.trace.frozen

    @property
    def max_abs_x(self) -> float:
        return self.trace.max_abs_x

    @property
    def ratio(self) -> float | None:
        return None if self.bound is None else self.mean_l1 / self.bound

    @property
    def basis(self) -> Basis | None:
        """What the bound rests on: `proved` or `cited`."""
        return None if self.theorem is None else THEOREMS[self.theorem].basis

    def to_dict(self) -> dict[str, Any]:
        """What `bounds run --json` prints. A figure of a run that diverged is None."""
        job, figures = self.job, {name: getattr(self, name) for name in _FIGURES}
        return {
            **{name: x if x is not None and math.isfinite(x) else None for name, x in figures.items()},
            **{name: getattr(self, name) for name in _WORDS},
            "problem": job.problem.name,
            "noise": job.noise.name,
            "rule": job.rule.name,
            "K": job.K,
            "d": job.problem.d,
            "L": job.problem.L,
            "gap": job.problem.gap,
            "noise_variance": job.noise.variance,
            "x1_max": job.problem.x1_max,
            "replicas": job.replicas,
            "seed": job.seed,
            "dtype": job.dtype,
            "settings": job.settings._asdict(),
        }

    def __getattr__(self, name: str) -> Any:
        """The rest of the JSON's keys."""
        if "job" in vars(self) and name in (document := self.to_dict()):
            return document[name]
        raise AttributeError(f"a run's result has no attribute {name!r}")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the running mean of ‖∇f‖₁ against the bound."""
        from bounds.display.runs import plot_run

        return plot_run(self, ax)

    def __repr__(self) -> str:
        from bounds.display.runs import report

        return report(self).text()

    def _repr_html_(self) -> str:
        from bounds.display.runs import report

        return report(self).html()
