"""How much room the proof leaves: the bounds and real runs, in units of T₁, against α."""

from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from bounds.calculator.computing import compute
from bounds.display.plots import new_axes
from bounds.statements import THEOREMS, symbols
from proofs.constants import best

if TYPE_CHECKING:
    from bounds.runs import RunResult

_TICKS = (1, 1.5, 2, 3, 5, 8, 15, 38)


def in_units(run: "RunResult") -> tuple[float, float]:
    """The run's α, and its mean of ‖∇f‖₁ over T₁. Both units are those of γ = 1."""
    sizes = {name: getattr(run, name) for name in ("K", "d", "L", "gap", "noise_variance")}
    point = compute(**sizes).bounds["adamw"].at
    return point.nearest(symbols.alpha), run.mean_l1 / point.nearest(symbols.T1)


def plot_room(runs: Iterable["RunResult"] = (), ax: Axes | None = None) -> Axes:
    """The runs should be of the published rule, at the published settings."""
    series: dict[str, list[tuple[float, float]]] = {}
    for run in runs:
        series.setdefault(run.job.problem.name, []).append(in_units(run))
    least = min([1e-4, *(alpha / 2 for points in series.values() for alpha, _ in points)])
    alphas, ax = np.geomspace(least, 1, 60), ax or new_axes()
    for name in ("adamw", "adamw-sharp"):
        first, second = (float(THEOREMS[name].bound.coeff(unit)) for unit in (symbols.T1, symbols.T2))
        label = f"{name}: {first:g} T₁ + {second:g} T₂ ({THEOREMS[name].basis})"
        ax.loglog(alphas, first + second * np.sqrt(alphas), label=label)
    tuned = [best(Fraction(alpha**0.5)).bound for alpha in alphas]
    ax.loglog(alphas, tuned, "k:", label="the argument's best (estimated)")
    for name, points in series.items():
        ax.loglog(*zip(*points, strict=True), "o-", label=f"{name} (tested)".replace("$", r"\$"))
    ax.set_yticks(_TICKS, map(str, _TICKS))
    ax.minorticks_off()
    ax.set(xlabel="α = 1 − θ", ylabel=r"mean of $E\,\Vert\nabla f(x^k)\Vert_1$, over $T_1$", xlim=(least, 1))
    ax.grid(alpha=0.3)
    ax.legend(fontsize="small", loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax
