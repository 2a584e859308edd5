"""Measurements as a table, and a recorder's curves as plots."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from bounds.display.document import Document, Heading, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from bounds.measuring import Measurement, Record


def describe(m: "Measurement") -> Document:
    def figure(name: str) -> str:
        value, uncertainty = getattr(m, name), getattr(m, f"{name}_uncertainty")
        if math.isnan(value):
            return "undefined"
        return f"{value:.4g} ± {'unknown' if math.isinf(uncertainty) else f'{uncertainty:.2g}'}"

    root_d = math.sqrt(m.d)
    lost = m.d > 1 and m.l1_over_l2_uncertainty >= m.l1_over_l2 / 2
    size = f"at batch size {m.batch_size:g}" if m.batch_size else "for one of these batches"
    rows = [
        ("d", f"{m.d:_}", "trainable weights; exact"),
        ("‖x¹‖∞", f"{m.x1_max:.4g}", "exact"),
        ("Δ", figure("gap"), f"the mean loss above a floor of {m.floor:g}"),
        ("L", figure("L"), "the Hessian's largest absolute eigenvalue here"),
        ("σ²", figure("noise_variance"), f"{size}; σ²/d = {m.noise_variance / m.d:.2g}"),
        ("‖σ‖₁", figure("noise_l1"), f"equal σᵢ would give {math.sqrt(m.d * m.noise_variance):.4g}"),
        (
            "‖∇f‖₁/‖∇f‖₂",
            figure("l1_over_l2"),
            f"√d = {root_d:.5g}" + "; lost in the noise: give more batches" * lost,
        ),
    ]
    caveat = (
        "These are estimates at one point. The theorems need L and σ² to hold everywhere: the local values "
        "only bound them from below, and a bound computed from them is an estimate too."
    )
    return Document([Heading(f"Estimated from {m.batches} batches"), Table(rows), caveat])


def plot_records(records: Sequence["Record"]) -> "Figure":
    import matplotlib.pyplot as plt

    def column(name: str) -> np.ndarray:
        return np.array([getattr(record, name) for record in records], dtype=float)

    steps, d, decay = column("step"), column("d"), column("weight_decay")
    figure, (ratio, noise, size) = plt.subplots(1, 3, figsize=(11, 3.1), layout="constrained")
    for ax, name, unit in ((ratio, "l1_over_l2", 1), (noise, "noise_variance", d)):
        value, error = column(name) / unit, column(f"{name}_uncertainty") / unit
        ax.plot(steps, value, marker=".", label="estimate")
        ax.fill_between(steps, value - error, value + error, alpha=0.2, label="uncertainty")
    ratio.plot(steps, np.sqrt(d), "k--", label=r"$\sqrt{d}$")
    ratio.set(title=r"$\|\nabla f\|_1 / \|\nabla f\|_2$", ylim=(0, 1.1 * math.sqrt(d.max())))
    ratio.legend()
    noise.set(title=r"$\sigma^2 / d$", yscale="log" if (column("noise_variance") > 0).any() else "linear")
    size.plot(steps, column("x_max"), marker=".", label=r"$\|x\|_\infty$")
    if decay.any():
        size.plot(steps, 1 / np.where(decay > 0, decay, np.nan), "k--", label=r"$1/\lambda$")
        size.set(title=r"$\|x\|_\infty$ against $1/\lambda$", yscale="log")
        size.legend()
    else:
        size.set(title=r"$\|x\|_\infty$ (no decay, so no limit)")
    for ax in (ratio, noise, size):
        ax.set_xlabel("step")
        ax.grid(alpha=0.3)
    return figure
