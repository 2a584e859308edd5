"""A candidate tried against a bound, and what a search concludes from it."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from scipy.special import stdtrit

from bounds.runs import RunResult
from bounds.runs.verdict import FALSE_ALARM_RATE, Verdict, rejects, replicas_to_reject
from bounds.searching.candidates import Candidate
from bounds.searching.targets import Target
from bounds.statements import symbols as s

CONFIDENCE = 0.999


@dataclass(frozen=True)
class Trial:
    target: Target
    candidate: Candidate
    replicas: int
    seed: int
    outcome: RunResult | None = None

    @property
    def arguments(self) -> dict[str, Any]:
        """For `bounds.run`."""
        return self.candidate.arguments | self._others

    @property
    def code(self) -> str:
        return self.candidate.code(self._others)

    @property
    def run(self) -> RunResult:
        assert self.outcome is not None
        return self.outcome

    @property
    def bound(self) -> float:
        return self.target.bound(self.run)

    @property
    def ratio(self) -> float:
        return self.run.mean_l1 / self.bound

    @property
    def half_width(self) -> float:
        """Of Student's interval for the ratio."""
        quantile = stdtrit(self.replicas - 1, (1 + CONFIDENCE) / 2)
        return float(quantile * (self.run.standard_error or 0) / self.bound)

    @property
    def replicas_to_tell_apart(self) -> int:
        """How many replicas would put 1 outside the interval."""
        return math.ceil(self.replicas * (self.half_width / max(abs(1 - self.ratio), 1e-9)) ** 2)

    @property
    def _others(self) -> dict[str, Any]:
        sizes = {name: self.target.sizes[name] for name in ("K", "noise_variance", "gamma")}
        return sizes | {"theorem": self.target.theorem.id, "replicas": self.replicas, "seed": self.seed}


@dataclass(frozen=True, repr=False)
class SearchResult:
    """The hardest problem found. Unless the search was `interrupted`, `best` was run on fresh seeds."""

    best: Trial
    rungs: Sequence[Trial]
    """The best at each K, on the seeds that picked it: these figures are biased upward."""
    evaluations: int
    interrupted: bool

    @property
    def ratio(self) -> float:
        """The measured mean of ‖∇f‖₁, over the bound."""
        return self.best.ratio

    @property
    def interval(self) -> tuple[float, float] | None:
        """For `ratio`, at `CONFIDENCE`. It is an estimate; the verdict `violated` does not rest on it."""
        half = self.best.half_width
        return None if self.interrupted else (self.ratio - half, self.ratio + half)

    @property
    def in_units_of_T1(self) -> float:
        return self.best.run.mean_l1 / self.best.target.figure(s.T1)

    @property
    def code(self) -> str:
        """A script that runs the problem again, with the same result."""
        return self.best.code

    @property
    def verdict(self) -> str:
        return self.judgement.word

    @property
    def judgement(self) -> Verdict:
        metric, bound = self.best.run.metric, self.best.bound
        if self.interval is None:
            return Verdict("inconclusive", "the search was stopped, so this candidate is not confirmed")
        if rejects(metric, bound):
            return Verdict("violated", f"a counterexample, at a false-alarm rate of {FALSE_ALARM_RATE:g}")
        if self.interval[1] < 1:
            return Verdict("within", "no counterexample was found, which proves nothing")
        needed = replicas_to_reject(metric, bound) if self.ratio > 1 else self.best.replicas_to_tell_apart
        return Verdict("inconclusive", "too near the bound to decide at this effort", needed)

    def to_dict(self) -> dict[str, Any]:
        target, run = self.best.target, self.best.run
        return {
            "ratio": self.ratio,
            "interval": self.interval,
            "confidence": CONFIDENCE,
            "verdict": self.verdict,
            "reason": self.judgement.reason,
            "replicas_needed": self.judgement.replicas_needed,
            "false_alarm_rate": FALSE_ALARM_RATE,
            "mean_l1": run.mean_l1,
            "bound": self.best.bound,
            "in_units_of_T1": self.in_units_of_T1,
            "theorem": None if target.constants else target.theorem.id,
            "constants": target.constants and [float(x) for x in target.constants],
            "rule": run.job.rule.name,
            **target.sizes,
            "one_minus_theta": target.figure(s.alpha),
            "replicas": self.best.replicas,
            "seed": self.best.seed,
            "problem": asdict(self.best.candidate),
            "code": self.code,
            "evaluations": self.evaluations,
            "interrupted": self.interrupted,
        }

    def __repr__(self) -> str:
        from bounds.display.searches import search_report

        return search_report(self).text()

    def _repr_html_(self) -> str:
        from bounds.display.searches import search_report

        return search_report(self).html()
