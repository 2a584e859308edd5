"""Bounds against one input, on logarithmic axes."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from bounds.calculator.computing import Result
from bounds.errors import InputError
from bounds.statements.baselines import FROZEN
from bounds.statements.symbols import TEXT

_MAIN = ("adamw", "adamw-pytorch", "adamw-sharp", "sgd", "sgd-lower")


def plot_sweep(result: Result, ids: Sequence[str], ax: Axes | None) -> Axes:
    swept = [(symbol, x) for symbol, x in result.inputs.numbers.items() if np.ndim(x)]
    if len(swept) != 1 or np.ndim(swept[0][1]) != 1:
        raise InputError("result", "can be plotted only if exactly one input is a one-dimensional array")
    if unknown := [name for name in ids if name not in result.bounds]:
        raise InputError("ids", f"{unknown[0]!r} is not one of {', '.join(result.bounds)}")
    [(symbol, x)] = swept
    order = np.argsort(x)
    ax = ax or plt.subplots(figsize=(7.5, 4.2), layout="constrained")[1]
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
    ax.set(xlabel=TEXT[symbol], ylabel=r"mean $E\,\Vert\nabla f\Vert_1$", ylim=(bottom, top))
    ax.margins(x=0)
    ax.grid(alpha=0.3)
    ax.legend(fontsize="small")
    return ax
