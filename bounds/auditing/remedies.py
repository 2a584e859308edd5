"""For each setting, the nearest value at which no hypothesis fails, with the others left as they are.

The conditions ease as lr and the decay fall and as eps rises. R is least at β = θ, and the margins are
convex in θ. So the good values of each setting form an interval, and one good value finds its edge.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from bounds.auditing import coverage, ladder
from bounds.auditing.configs import Hyperparameters
from bounds.auditing.coverage import Problem

_BETAS = ("beta1", "beta2")


@dataclass(frozen=True)
class Remedy:
    """`value` has three digits (of 1 − value, for a beta). It is None if no value of this setting will do."""

    setting: str
    value: float | None
    wants: tuple[str, ...] = ()
    """Inputs without which this value is known to be needed, but not to be enough."""


def remedies(settings: Hyperparameters, problem: Problem) -> tuple[Remedy, ...]:
    if not coverage.fails(settings, problem):
        return ()
    return tuple(_Search(name, settings, problem).remedy() for name in settings._fields)


@dataclass(frozen=True)
class _Search:
    name: str
    settings: Hyperparameters
    problem: Problem

    def remedy(self) -> Remedy:
        for value in self._candidates():
            changed = self._with(value)
            wants = coverage.wants(changed, self.problem)
            verdict = coverage.covers(changed, self.problem)
            if verdict or (wants and verdict is None):
                return Remedy(self.name, float(value), wants)
        return Remedy(self.name, None)

    def _candidates(self) -> Iterator[Fraction]:
        """The edge; the next rung, in case the edge is too close to confirm; and the kindest exact value."""
        good, bad = self._ends()
        if self._is_good(good):
            edge = ladder.edge(self._is_good, good, bad)
            yield self._value(edge)
            yield self._value(edge + (good > edge) - (good < edge))
        exact = {"beta1": self.settings.beta2, "beta2": self.settings.beta1, "weight_decay": Fraction(0)}
        if self.name in exact:
            yield exact[self.name]

    def _ends(self) -> tuple[int, int]:
        """The kindest rung, and one on the far side of the setting as it is."""
        now = getattr(self.settings, self.name)
        if self.name == "eps":
            return ladder.TOP, ladder.rung(now) if now else ladder.BOTTOM
        if self.name not in _BETAS:
            return ladder.BOTTOM, ladder.rung(now) + 1 if now else ladder.TOP
        if self.name == "beta1":
            good = ladder.lowest(self._strain, min(ladder.rung(1 - self.settings.beta2) + 1, 0), 0)
        else:
            good = ladder.rung(1 - self.settings.beta1)
        here = ladder.rung(1 - now)
        return good, here if here < good else min(here + 1, 1)

    def _value(self, rung: int) -> Fraction:
        # Through a float, because that is what the user will type.
        exact = 1 - ladder.value(rung) if self.name in _BETAS else ladder.value(rung)
        return Fraction(repr(float(exact)))

    def _with(self, value: Fraction) -> Hyperparameters:
        return self.settings._replace(**{self.name: value})

    def _is_good(self, rung: int) -> bool:
        return not coverage.fails(self._with(self._value(rung)), self.problem)

    def _strain(self, rung: int) -> float:
        """Below 1 where the conditions hold, and with a single trough."""
        margins = coverage.margins(self._with(self._value(rung)), self.problem)
        return max(margins.values(), default=0) + (len(margins) < 3)
