"""Tables and plots of `bounds.experiments`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from bounds.display.document import Document, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from bounds.experiments.hybrid import Trial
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


def trials_table(trials: Sequence["Trial"]) -> Document:
    rows = [
        [t.optimizer, str(t.seed), f"{t.loss:.4f}", f"{t.largest_singular_value:.2f}", f"{t.change:.2f}"]
        for t in trials
    ]
    return Document([Table(rows, ["optimizer", "seed", "validation loss", "largest ‖W‖₂", "‖Π(G) − G‖/‖G‖"])])


def plot_stall(curves: Mapping[str, Sequence[float]]) -> "Figure":
    import matplotlib.pyplot as plt

    figure, ax = plt.subplots(figsize=(6, 3.1), layout="constrained")
    for name, losses in curves.items():
        ax.plot(losses, label=name)
    ax.set(title=r"$f(W) = \frac{1}{2}\|W - 2I\|^2$, from $W = I$", xlabel="step", ylabel="f")
    ax.legend()
    ax.grid(alpha=0.3)
    return figure


def plot_trials(plain: Sequence["Trial"], hybrid: Sequence["Trial"]) -> "Figure":
    """Validation losses, and their difference for each seed."""
    import matplotlib.pyplot as plt

    figure, (losses, differences) = plt.subplots(1, 2, figsize=(10, 3.3), layout="constrained")
    for trials, style in ((plain, "C0-"), (hybrid, "C1--")):
        lines = [losses.plot(list(t.validation), list(t.validation.values()), style)[0] for t in trials]
        lines[0].set_label(trials[0].optimizer)
    for index, (a, b) in enumerate(zip(plain, hybrid, strict=True)):
        gaps = [b.validation[k] - loss for k, loss in a.validation.items()]
        differences.plot(list(a.validation), gaps, f"C{index + 2}.-", label=f"seed {a.seed}")
    differences.axhline(0, color="k", linewidth=0.8)
    for ax, title in ((losses, "Validation loss"), (differences, "Hybrid minus AdamW")):
        ax.set(title=title, xlabel="step", ylabel="nats a token")
        ax.legend()
        ax.grid(alpha=0.3)
    return figure
