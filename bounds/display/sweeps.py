"""Bounds, and the runs of a sweep, against one input, on logarithmic axes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from bounds.calculator.computing import Result
from bounds.calculator.reading import read
from bounds.display.plots import new_axes
from bounds.errors import InputError
from bounds.statements.baselines import FROZEN
from bounds.statements.rules import SGD
from bounds.statements.symbols import TEXT

if TYPE_CHECKING:
    from bounds.searching import Sweep

_MAIN = ("adamw", "adamw-pytorch", "adamw-sharp", "sgd", "sgd-lower")


def plot_sweep(result: Result, ids: Sequence[str], ax: Axes | None) -> Axes:
    swept = [(symbol, x) for symbol, x in result.inputs.numbers.items() if np.ndim(x)]
    if len(swept) != 1 or np.ndim(swept[0][1]) != 1:
        raise InputError("result", "can be plotted only if exactly one input is a one-dimensional array")
    if unknown := [name for name in ids if name not in result.bounds]:
        raise InputError("ids", f"{unknown[0]!r} is not one of {', '.join(result.bounds)}")
    [(symbol, x)] = swept
    order = np.argsort(x)
    ax = ax or new_axes()
    for name in ids or _MAIN:
        bound = result.bounds[name]
        style, basis = (
            "--" if bound.theorem.is_lower else "-",
            "estimated" if result.estimated else bound.basis,
        )
        ax.loglog(x[order], bound.value[order], style, label=f"{name} ({basis})")
    poster = result.bounds["adamw"]
    frozen = poster.broadcast(poster.at.nearest(FROZEN))[order]
    bottom, top = ax.get_ylim()
    ax.fill_between(x[order], frozen, top, where=frozen < top, interpolate=True, color="0.9", label="vacuous")
    ax.set(xlim=(x.min(), x.max()), ylim=(bottom, top))
    return _labelled(ax, TEXT[symbol])


def plot_runs(sweep: "Sweep", ax: Axes | None) -> Axes:
    if not sweep.points or not sweep.points[0]:
        raise InputError("sweep", "has no listed argument to plot against")
    name, *others = sweep.points[0]
    series: dict[str, list[tuple[float, float]]] = {}
    for point, run in zip(sweep.points, sweep.runs, strict=True):
        label = ", ".join(str(getattr(point[other], "name", point[other])) for other in others)
        label = f"{'SGD' if run.job.rule == SGD else 'AdamW'} runs: {label or run.job.problem.name}"
        series.setdefault(label, []).append((float(read(name, point[name])), run.mean_l1))
    ax = ax or new_axes()
    for label, pairs in series.items():
        ax.loglog(*zip(*pairs, strict=True), "o", label=f"{label} (tested)".replace("$", r"\$"))
    lowest = min(run.mean_l1 for run in sweep.runs)
    ax.set_ylim(bottom=min(ax.get_ylim()[0], lowest / 1.5))
    return _labelled(ax, name)


def _labelled(ax: Axes, name: str) -> Axes:
    ax.set(xlabel=name, ylabel=r"mean of $E\,\Vert\nabla f(x^k)\Vert_1$")
    ax.grid(alpha=0.3)
    ax.legend(fontsize="small", loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax
