"""A search's finding, and a sweep's runs, as text."""

from bounds.display.document import Document, Heading, Line, Table
from bounds.display.numbers import near, rounded, up
from bounds.searching.findings import CONFIDENCE, SearchResult, Trial
from bounds.searching.sweeps import Sweep
from bounds.statements import symbols as s


def search_report(result: SearchResult) -> Document:
    best, verdict = result.best, result.judgement
    target, found, job = best.target, best.candidate, best.run.job
    claim = f"{target.theorem.id} ({target.theorem.basis})"
    if target.constants:
        claim = "{}·T₁ + {}·T₂ (your constants)".format(*map(near, target.constants))
    spread = "not confirmed"
    if result.interval:
        low, high = result.interval
        spread = f"{CONFIDENCE:.1%} interval {low:.4f} to {high:.4f}, from {best.replicas} fresh replicas"
    law = found.law + f", above 0 with probability {_short(found.probability)}" * (found.law == "two-point")
    settings = {"β": found.settings.get("beta2"), "λ": found.settings.get("weight_decay"), "x¹": found.x1}
    rows = {
        "bound": f"{claim} = {up(best.bound)}, for the rule {job.rule.name}",
        "measured": f"{_short(best.run.mean_l1)} = {result.in_units_of_T1:.3f}·T₁",
        "ratio": f"{result.ratio:.4f} (estimated; {spread})",
        "sizes": f"K = {job.K}, σ² = {near(job.noise.variance)}, α = {near(target.figure(s.alpha))}",
        "f′": ", ".join(f"{_short(y)} at {near(x)}" for x, y in zip(found.knots, found.slopes, strict=True)),
        "noise": law,
        "settings": ", ".join(f"{name} = {near(x)}" for name, x in settings.items() if x is not None),
    }
    more = f" About {verdict.replicas_needed} replicas would decide." if verdict.replicas_needed else ""
    return Document(
        [
            Heading(f"The best of {result.evaluations} candidates, on the seeds that picked them"),
            Table([_rung(trial) for trial in result.rungs], ("K", "α", "measured/T₁", "measured/bound")),
            Heading("The hardest problem found"),
            Table(list(rows.items())),
            Heading(f"Verdict: {verdict.word}"),
            f"{verdict.reason.capitalize()}.{more}",
        ]
    )


def sweep_report(sweep: Sweep) -> Document:
    names = list(sweep.points[0]) if sweep.points else []
    rows: list[list[Line]] = [
        [
            *(str(getattr(x, "name", x)) for x in point.values()),
            f"{run.mean_l1:.4g}",
            "" if run.bound is None else f"{rounded(run.bound, 'upper', 4)} ({run.theorem}, {run.basis})",
            run.verdict,
        ]
        for point, run in zip(sweep.points, sweep.runs, strict=True)
    ]
    stopped = [f"Stopped after {len(sweep.runs)} of {sweep.planned} runs."] if sweep.interrupted else []
    return Document([Table(rows, (*names, "mean ‖∇f‖₁", "bound", "verdict")), *stopped])


def _rung(trial: Trial) -> list[str]:
    target = trial.target
    reached = trial.run.mean_l1 / target.figure(s.T1)
    return [str(target.sizes["K"]), _short(target.figure(s.alpha)), f"{reached:.3f}", f"{trial.ratio:.3f}"]


def _short(x: float) -> str:
    return rounded(x, "nearest", 4)
