"""`bounds.search`: the problem on which a rule comes nearest to a bound."""

import math
import os
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import differential_evolution
from scipy.stats import qmc

from bounds.calculator.reading import COUNT, POSITIVE, SHARE, WHOLE, read
from bounds.errors import InputError
from bounds.runs.jobs import Progress
from bounds.runs.running import pick
from bounds.runs.verdict import replicas_to_reject
from bounds.searching.candidates import RANGES, candidate
from bounds.searching.findings import SearchResult, Trial
from bounds.searching.spreading import gather
from bounds.searching.targets import Target, ladder, read_constants
from bounds.statements import CONVERGENCE, Theorem, rules
from bounds.statements.poster import ADAMW, ADAMW_LOW_NOISE

LARGEST_D = 1000
_POPULATION, _LANES = 24, 64
_GENERATIONS = (2, 30)  # the fewest and the most on one rung
_RUNG_WORK, _CONFIRMATION_WORK = 10**10, 2 * 10**10  # in coordinate-steps, at effort 1
_REPLICAS = (128, 50_000)  # the fewest and the most that confirm
_CLEARLY_ABOVE = 1.1
_LOW, _HIGH = np.array(RANGES, dtype=float).T


def search(
    *,
    constants: Any = None,
    theorem: str | None = None,
    rule: str | None = None,
    K: Any = None,
    d: Any = 1,
    L: Any = 1,
    gap: Any = 1,
    noise_variance: Any = None,
    gamma: Any = 1,
    effort: Any = 1,
    seed: Any = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> SearchResult:
    """Search slopes, shapes, noise laws, β, λ and x¹ by differential evolution, and confirm the best.

    The bound is `theorem`'s (by default the sharpest with fixed constants for `rule`), or C₁T₁ + C₂T₂ for
    `constants=(C₁, C₂)`. Without `K`, it tries several values of K and of the noise. `effort` scales the
    work. Ctrl-C returns the best candidate so far, unconfirmed.
    """
    picked, pair = _pick(theorem, rule), read_constants(constants)
    sizes: dict[str, Any] = {"d": int(read("d", d, COUNT)), "gamma": float(read("gamma", gamma, SHARE))}
    if sizes["d"] > LARGEST_D:
        raise InputError("d", f"may be at most {LARGEST_D} here: the coordinates are copies of one problem")
    sizes |= {"L": float(read("L", L, POSITIVE)), "gap": float(read("gap", gap, POSITIVE))}
    rungs = ladder(K, noise_variance, sizes["L"], sizes["gap"], deep=pair is not None)
    targets = [Target(picked, pair, sizes | {"K": steps, "noise_variance": x}) for steps, x in rungs]
    state = _Search(executor, float(read("effort", effort, POSITIVE)), int(read("seed", seed, WHOLE)))
    report = progress or (lambda share: None)
    with suppress(KeyboardInterrupt):
        for index, target in enumerate(targets):
            state.climb(target, lambda share, done=index: report((done + share) / (len(targets) + 1)))  # type: ignore[misc]
            if K is None and state.best[-1].ratio > _CLEARLY_ABOVE:
                break
        best = state.best[-1] if K is not None else max(state.best, key=lambda trial: trial.ratio)
        return SearchResult(state.confirm(best), state.best, state.evaluations, interrupted=False)
    if not state.best:
        raise KeyboardInterrupt
    best = max(state.best, key=lambda trial: trial.ratio)
    return SearchResult(best, state.best, state.evaluations, interrupted=True)


def _pick(theorem: str | None, rule: str | None) -> Theorem:
    usable = [t for t in CONVERGENCE if t is not ADAMW_LOW_NOISE]
    picked, method = pick(theorem, rule, usable)
    return picked or next(t for t in usable if method in t.rules and t is not ADAMW)


class _Search:
    """The best trial on each rung so far, and where the next rung starts."""

    def __init__(self, executor: Executor | None, effort: float, seed: int) -> None:
        self.executor, self.effort, self.random = executor, effort, np.random.default_rng(seed)
        self.best: list[Trial] = []
        self.evaluations = 0
        self.population = self._fresh()

    def climb(self, target: Target, progress: Progress) -> None:
        """All candidates of a rung see the same random numbers, so that their differences are real."""
        steps, d = target.sizes["K"], target.sizes["d"]
        replicas, seed, rung = -(-_LANES // d), self._seed(), len(self.best)
        affordable = int(self.effort * _RUNG_WORK / (_POPULATION * replicas * d * steps))
        generations = min(max(affordable, _GENERATIONS[0]), math.ceil(self.effort * _GENERATIONS[1]) + 1)
        start, adaptive = self.evaluations, rules.SGD not in target.theorem.rules

        def losses(points: NDArray[np.float64]) -> NDArray[np.float64]:
            plans = [
                Trial(target, candidate(point, target.poster, adaptive), replicas, seed) for point in points.T
            ]
            trials = self._try(plans, os.cpu_count() or 1)
            self.best[rung:] = [max([*self.best[rung:], *trials], key=lambda trial: trial.ratio)]
            self.evaluations += len(trials)
            progress((self.evaluations - start) / (generations * _POPULATION))
            return -np.array([trial.ratio for trial in trials])

        found = differential_evolution(
            losses,
            RANGES,
            init=self.population,
            maxiter=generations - 1,
            tol=0,
            mutation=(0.3, 0.8),
            polish=False,
            vectorized=True,
            updating="deferred",
            rng=self.random,
        )
        self.population = self._around(found.x)

    def confirm(self, trial: Trial) -> Trial:
        """A pilot run picks the number of replicas; a run on yet other seeds alone decides."""
        fewest, most = _REPLICAS
        affordable = int(self.effort * _CONFIRMATION_WORK / (trial.target.sizes["K"] * trial.candidate.d))
        [pilot] = self._try([replace(trial, replicas=fewest // 2, seed=self._seed())])
        needed = replicas_to_reject(pilot.run.metric, pilot.bound) if pilot.ratio > 1 else None
        replicas = max(fewest, min(2 * (needed or pilot.replicas_to_tell_apart), affordable, most))
        return self._try([replace(trial, replicas=replicas, seed=self._seed())])[0]

    def _try(self, plans: Sequence[Trial], at_once: int = 1) -> list[Trial]:
        cases = [plan.arguments | ({"threads": 1} if at_once > 1 else {}) for plan in plans]
        runs = gather(cases, self.executor, None, at_once)
        return [replace(plan, outcome=run) for plan, run in zip(plans, runs, strict=True)]

    def _seed(self) -> int:
        return int(self.random.integers(2**48))

    def _fresh(self) -> NDArray[np.float64]:
        cube = qmc.LatinHypercube(len(RANGES), rng=self.random).random(_POPULATION)
        return np.asarray(qmc.scale(cube, _LOW, _HIGH))

    def _around(self, best: NDArray[np.float64]) -> NDArray[np.float64]:
        """The best point, and others from very near it to anywhere."""
        reach = np.r_[0, np.geomspace(0.005, 1, _POPULATION - 1)][:, None]
        return np.asarray(best + reach * (self._fresh() - best))
