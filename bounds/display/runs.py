"""A run against its bound, and the toy experiment, as text and as plots."""

from typing import TYPE_CHECKING

import numpy as np

from bounds.display.document import Document, Heading, Table
from bounds.display.numbers import near, rounded, up
from bounds.runs import toy
from bounds.runs.results import RunResult
from bounds.statements import rules

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def report(result: RunResult) -> Document:
    job, problem, settings = result.job, result.job.problem, result.job.settings
    own = {"η": settings.lr}
    if job.rule != rules.SGD:
        own |= {"1 − θ": settings.one_minus_theta, "1 − β": settings.one_minus_beta}
        own |= {"ε": settings.epsilon, "λ": settings.weight_decay}
    sizes = {"d": problem.d, "L": problem.L, "Δ": problem.gap, "‖x¹‖∞": problem.x1_max}
    spread = "no bound on σ²" if job.noise.relative else _equations({"σ²": job.noise.variance})
    error = f" ± {_measured(result.standard_error, 2)} (standard error)" if result.standard_error else ""
    bound = "none applies"
    if result.bound is not None:
        bound = f"{up(result.bound)} ({result.theorem}, {result.basis}); the run is {result.ratio:.1%} of it"
    rows = {
        "problem": f"{problem.name}: {_equations(sizes)}",
        "noise": f"{job.noise.name}: {spread}",
        "rule": f"{job.rule.name}: {job.rule.summary}",
        "settings": _equations(own),
        "run": f"K = {job.K}, replicas = {job.replicas}, seed = {job.seed}",
        "backend": f"{result.backend} on {result.device}, in {job.dtype}",
        "mean ‖∇f‖₁": _measured(result.mean_l1) + error,
        "bound": bound,
        "if frozen": _measured(result.frozen_l1),
        "max ‖xᵏ‖∞": _measured(result.max_abs_x)
        + (f", against 1/λ = {_measured(1 / settings.weight_decay)}" if settings.weight_decay else ""),
    }
    test = f" A true bound is called violated with probability at most {result.false_alarm_rate:g}."
    verdict = f"{result.reason[0].upper()}{result.reason[1:]}.{test if result.bound else ''}"
    return Document([Table(list(rows.items())), Heading(f"Verdict: {result.verdict}"), verdict])


def plot_run(result: RunResult, ax: "Axes | None") -> "Axes":
    """The bound is about the mean at step K alone, so it is marked there."""
    from bounds.display.plots import new_axes

    job, trace, ax = result.job, result.trace, ax or new_axes()
    (line,) = ax.loglog(trace.steps, trace.l1.mean(axis=1), label="the run: mean of the replicas")
    with np.errstate(invalid="ignore"):
        low, high = np.quantile(trace.l1, [0.05, 0.95], axis=1)
    ax.fill_between(trace.steps, low, high, color=line.get_color(), alpha=0.2, lw=0, label="90% of replicas")
    ax.axhline(result.frozen_l1, color="0.5", linestyle=":", label="an optimizer that never moves")
    if result.bound is not None:
        ax.axhline(result.bound, color="C3", linestyle="--", linewidth=0.8)
        ax.plot(job.K, result.bound, "vC3", label=f"bound at step K: {result.theorem} ({result.basis})")
    title = f"{job.problem.name}, d = {job.problem.d}, noise: {job.noise.name}. Verdict: {result.verdict}"
    ax.set_title(title, parse_math=False)
    ax.set(xlabel="step k", ylabel=r"$\frac{1}{k}\sum_{t \leq k} \Vert\nabla f(x^t)\Vert_1$")
    ax.grid(alpha=0.3)
    ax.legend(fontsize="small", loc="lower left")
    return ax


def toy_report(result: toy.ToyResult) -> Document:
    trace = result.trace
    columns = (result.decays, trace.x[-1], trace.x[-1] - toy.MINIMISER, trace.metric, result.kkt_residual[-1])
    rows = [[_measured(x) for x in row] for row in zip(*columns, strict=True)]
    heading = Heading(
        f"The toy problem after K = {near(int(trace.steps[-1]))} steps, with x* = {toy.MINIMISER}"
    )
    return Document([heading, Table(rows, ("λ", "last x", "x − x*", "mean |∇f|", "KKT residual"))])


def plot_toy(result: toy.ToyResult) -> "Figure":
    import matplotlib.pyplot as plt

    trace = result.trace
    figure, (metric, path, residual) = plt.subplots(
        1, 3, figsize=(12, 3.9), layout="constrained", sharex=True
    )
    metric.loglog(trace.steps, trace.l1)
    lines = path.semilogx(trace.steps, trace.x)
    path.axhline(toy.MINIMISER, color="0.3", linestyle=":", linewidth=1)
    residual.loglog(trace.steps, result.kkt_residual, linewidth=1)
    metric.set_title(r"Running mean of $|\nabla f(x^k)|$")
    path.set_title(r"$x^k$, with $x^*$ dotted")
    residual.set_title(r"KKT residual $\lambda x^k \nabla f(x^k) + |\nabla f(x^k)|$")
    for ax in figure.axes:
        ax.set_xlabel("step k")
        ax.grid(alpha=0.3)
    path.legend(lines, [f"λ = {decay:g}" for decay in result.decays], fontsize="small", loc="lower left")
    return figure


def _measured(x: float, digits: int = 4) -> str:
    return rounded(float(x), "nearest", digits) if np.isfinite(x) else "not finite: the run diverged"


def _equations(values: dict[str, float]) -> str:
    return ", ".join(f"{name} = {near(x)}" for name, x in values.items())
