"""An audit's answer. Each part is worked out when it is first read."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from bounds.auditing import coverage, hypotheses, limits, recipes, remedies
from bounds.auditing.configs import Hyperparameters, InTorch
from bounds.auditing.coverage import Guarantee, Problem
from bounds.auditing.departures import Departure, Voids, voided
from bounds.auditing.hypotheses import Hypothesis
from bounds.auditing.limits import Limits
from bounds.auditing.recipes import Recipe
from bounds.auditing.remedies import Remedy


@dataclass(frozen=True)
class Group:
    """The weights that share one set of settings. Its hypotheses are judged as if nothing lay `outside`."""

    settings: Hyperparameters
    problem: Problem
    outside: tuple[Departure, ...]
    origins: Mapping[str, str]
    """Where each setting came from."""

    @property
    def hyperparameters(self) -> InTorch:
        return self.settings.in_torch()

    @cached_property
    def limits(self) -> Limits:
        return limits.limits(self.settings, self.problem, self.outside)

    @cached_property
    def hypotheses(self) -> tuple[Hypothesis, ...]:
        """Those of the theorem for free settings, which decide whether the group is covered."""
        return hypotheses.general(self.settings, self.problem)

    @cached_property
    def published_hypotheses(self) -> tuple[Hypothesis, ...]:
        """Those of the published theorem. They are narrower: settings that miss them can still be covered."""
        return tuple(hypotheses.published(self.settings, self.problem))

    @cached_property
    def hypotheses_hold(self) -> bool | None:
        return coverage.covers(self.settings, self.problem)

    @cached_property
    def max_L(self) -> float | None:
        """The step condition holds for every L below this."""
        lr, beta1, _, eps, _ = self.settings
        return float(Fraction(hypotheses.step_limit(beta1)) * eps / lr) if lr and eps else None

    @cached_property
    def remedies(self) -> tuple[Remedy, ...]:
        """One for each setting, if a hypothesis fails."""
        return remedies.remedies(self.settings, self.problem)


@dataclass(frozen=True, repr=False)
class Audit:
    """Print it, or show it in a notebook, for the whole answer.

    `hyperparameters`, `limits`, `hypotheses` and `remedies` are those of the first of the `groups`.
    """

    tool: str
    groups: tuple[Group, ...]
    problem: Problem
    defaults: Mapping[str, str]
    """For each setting that the sources leave out, the tool whose default was used."""
    estimated: tuple[str, ...]
    """The inputs that come from a measurement."""

    @property
    def hyperparameters(self) -> InTorch:
        return self.groups[0].hyperparameters

    @property
    def limits(self) -> Limits:
        return self.groups[0].limits

    @property
    def hypotheses(self) -> tuple[Hypothesis, ...]:
        return self.groups[0].hypotheses

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return self.groups[0].remedies

    @property
    def outside(self) -> tuple[Departure, ...]:
        """What lies outside the theory, the gravest first."""
        every = dict.fromkeys(departure for group in self.groups for departure in group.outside)
        return tuple(sorted(every, key=lambda departure: -departure.kind.voids))

    @property
    def max_update(self) -> float | None:
        """The largest R of any group; None if some group has none."""
        sizes = [size for group in self.groups if (size := group.limits.max_update) is not None]
        return max(sizes) if len(sizes) == len(self.groups) else None

    @property
    def covered(self) -> bool | None:
        """Whether a convergence theorem covers the run; None if that depends on something unknown."""
        voids = voided(self.outside)
        if voids >= Voids.BOUND or self.groups[0].hypotheses_hold is False:
            return False
        return None if voids is Voids.CERTAINTY else self.groups[0].hypotheses_hold

    @property
    def wants(self) -> tuple[str, ...]:
        """The inputs that are still needed, to decide `covered` or to put a number on the bound."""
        if self.covered is False:
            return ()
        if self.covered:
            return coverage.missing(self.problem, *coverage.BOUND_INPUTS)
        return coverage.wants(self.groups[0].settings, self.problem)

    @cached_property
    def bound(self) -> Guarantee | None:
        """None unless the run is covered and K, d, L, gap and noise_variance are known."""
        if not self.covered:
            return None
        return coverage.guarantee(self.groups[0].settings, self.problem, bool(self.estimated))

    @cached_property
    def recipe(self) -> Recipe | None:
        """The theorem's own settings for this problem."""
        return recipes.recipe(self.problem, bool(self.estimated))

    def to_dict(self) -> dict[str, Any]:
        """What `bounds audit --json` prints."""
        from bounds.display.audits import as_json

        return as_json(self)

    def __repr__(self) -> str:
        from bounds.display.audits import report

        return report(self).text()

    def _repr_html_(self) -> str:
        from bounds.display.audits import report

        return report(self).html()
