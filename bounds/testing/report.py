"""What a check of an optimizer found."""

import math
from dataclasses import asdict, dataclass
from typing import Any, Literal

from bounds.testing.mismatches import Severity

Status = Literal["passed", "fault", "note", "skipped", "expected fault"]


@dataclass(frozen=True)
class Finding:
    """One shrunk case. `reproducer` is a script that fails while the finding stands."""

    check: str
    severity: Severity
    message: str
    cause: str
    observed: float | None
    expected: float | None
    tolerance: float | None
    reproducer: str


@dataclass(frozen=True)
class Outcome:
    """How one named check ended. `detail` says why it was skipped, or what was left out."""

    check: str
    section: str
    summary: str
    status: Status
    cases: int = 0
    detail: str = ""
    finding: Finding | None = None


@dataclass(frozen=True, repr=False)
class Report:
    """Print it, or show it in a notebook. Its results are tested, not proved: other inputs may fail."""

    optimizer: str
    framework: str
    rule: str
    """The identified rule, as `expect` names it, or "unknown"."""
    rule_summary: str
    expected: str
    theorems: tuple[str, ...]
    """The proved theorems about that rule."""
    seed: int
    outcomes: tuple[Outcome, ...]

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(outcome.finding for outcome in self.outcomes if outcome.finding)

    @property
    def faults(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity == "fault")

    @property
    def ok(self) -> bool:
        """Whether there is no fault. Notes, skips and expected failures do not count."""
        return not self.faults

    def __getitem__(self, check: str) -> Outcome:
        return {outcome.check: outcome for outcome in self.outcomes}[check]

    def to_dict(self) -> dict[str, Any]:
        """What `bounds check --json` prints. A number that is not finite becomes text."""

        def plain(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            odd = {key for key, value in pairs if isinstance(value, float) and not math.isfinite(value)}
            return {k: str(v) if k in odd else v for k, v in pairs if k not in ("finding", "outcomes")}

        return {
            "ok": self.ok,
            **asdict(self, dict_factory=plain),
            "basis": "tested",
            "checks": [asdict(outcome, dict_factory=plain) for outcome in self.outcomes],
            "findings": [asdict(finding, dict_factory=plain) for finding in self.findings],
        }

    def __repr__(self) -> str:
        from bounds.display.checks import report

        return report(self).text()

    def _repr_html_(self) -> str:
        from bounds.display.checks import report

        return report(self).html()
