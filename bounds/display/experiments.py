"""Tables and plots of `bounds.experiments`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from bounds.display.document import Document, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from bounds.experiments.hybrid import Comparison
    from bounds.experiments.poster import DecayLimit


def decay_table(limits: Sequence["DecayLimit"]) -> Document:
    rows = [
        [str(x.K), *(f"{v:.3g}" for v in (x.d, x.L, x.gap, x.noise_variance, x.poster_figure, x.limit))]
        for x in limits
    ]
    return Document([Table(rows, ["K", "d", "L", "Δ", "σ²", "√d/K^¾", "limit on λ"])])


def facts_table(facts: Mapping[str, bool]) -> Document:
    return Document(
        [Table([["verified" if holds else "NOT verified", fact] for fact, holds in facts.items()])]
    )


def comparison_table(comparison: "Comparison") -> Document:
    plain, hybrid = comparison.plain, comparison.hybrid
    rows = [
        [
            trials[0].optimizer,
            spread([t.loss for t in trials], 4),
            spread([t.cpu_seconds for t in trials], 1),
            f"{max(t.peak_bytes for t in trials) / 1e6:.2f}",
        ]
        for trials in (plain, hybrid)
    ]
    gaps = [b.loss - a.loss for a, b in zip(plain, hybrid, strict=True)]
    return Document(
        [
            f"{plain[0].d:_} weights, {max(plain[0].validation)} steps; mean ± deviation over seeds.",
            Table(rows, ["optimizer", "validation loss", "CPU time (s)", "peak of tensors (MB)"]),
            f"Hybrid minus AdamW: {spread(gaps, 4)}. By seed: {', '.join(f'{gap:+.4f}' for gap in gaps)}.",
        ]
    )


def spread(values: Sequence[float], digits: int) -> str:
    deviation = f" ± {np.std(values, ddof=1):.{digits}f}" if len(values) > 1 else ""
    return f"{np.mean(values):.{digits}f}{deviation}"


def plot_stall(curves: Mapping[str, Sequence[float]]) -> "Figure":
    import matplotlib.pyplot as plt

    figure, ax = plt.subplots(figsize=(6, 3.1), layout="constrained")
    for name, losses in curves.items():
        ax.plot(losses, label=name)
    ax.set(title=r"$f(W) = \frac{1}{2}\|W - 2I\|^2$, from $W = I$", xlabel="step", ylabel="f")
    ax.legend()
    ax.grid(alpha=0.3)
    return figure


def plot_comparison(comparison: "Comparison") -> "Figure":
    import matplotlib.pyplot as plt

    figure, (losses, differences, sizes) = plt.subplots(1, 3, figsize=(11, 3.3), layout="constrained")
    for trials, style in ((comparison.plain, "C0-"), (comparison.hybrid, "C1--")):
        for t in trials:
            label = t.optimizer if t is trials[0] else None
            for ax, curve in ((losses, t.validation), (sizes, t.largest_singular_value)):
                ax.plot(list(curve), list(curve.values()), style, label=label)
    for a, b in zip(comparison.plain, comparison.hybrid, strict=True):
        gaps = [b.validation[k] - loss for k, loss in a.validation.items()]
        differences.plot(list(a.validation), gaps, f"C{a.seed + 2}.-", label=f"seed {a.seed}")
    differences.axhline(0, color="k", linewidth=0.8)
    sizes.axhline(1, color="k", linewidth=0.8)
    losses.set(title="Validation loss", ylabel="nats a token")
    differences.set(title="Hybrid minus AdamW", ylabel="nats a token")
    sizes.set(title="Attention matrices", ylabel="largest singular value")
    for ax in (losses, differences, sizes):
        ax.set_xlabel("step")
        ax.legend()
        ax.grid(alpha=0.3)
    return figure
