"""Run one check on one optimizer: go through its cases, and shrink the first fault."""

import time
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from bounds.testing import causes
from bounds.testing.adapters.base import SETTINGS
from bounds.testing.adapters.failures import Refusal
from bounds.testing.checks.check import Check
from bounds.testing.mismatches import Mismatch
from bounds.testing.report import Finding, Outcome
from bounds.testing.reproducing import reproducer
from bounds.testing.shrinking import shrunk
from bounds.testing.subject import Subject


@dataclass(frozen=True)
class Runner:
    """`naming` is the source that defines `factory` in a reproducer."""

    subject: Subject
    naming: str
    effort: str
    seed: int
    configured: bool
    """Whether the user chose options, a device or dtypes, any of which the optimizer may rightly refuse."""

    def outcome(self, check: Check, seconds: float) -> Outcome:
        """Its examples always run. Once `seconds` have gone, it draws no more cases."""
        ending = partial(Outcome, check.name, check.section, check.summary)
        if reason := self._reason_to_skip(check):
            return ending("skipped", detail=reason)
        subject, deadline = self.subject, time.monotonic() + seconds
        examples = check.chosen(subject, self.effort, self.seed)
        found, count, refusals, details = None, 0, [], []
        for number, case in enumerate(chain(examples, check.drawn(subject, self.effort, self.seed))):
            if number >= max(len(examples), 1) and time.monotonic() > deadline:
                details.append("the time budget cut the drawn cases short")
                break
            try:
                mismatch = check.verdict(subject, subject.fitted(case))
            except Refusal as refusal:
                refusals.append(str(refusal))
                continue
            count += 1
            found = mismatch if mismatch and (not found or mismatch.severity == "fault") else found
            if found and found.severity == "fault":
                break
        if refusals and not count and check.name == "runs" and not self.configured:
            found = Mismatch(examples[0], error=refusals[0], cause="It refuses even the plainest case.")
        elif not count:
            return ending("skipped", detail=refusals[0] if refusals else "its dtypes were not chosen")
        elif refusals:
            details.append(f"{len(refusals)} more not run: {refusals[0]}")
        if check.name == "runs" and (
            left := [name for name in SETTINGS if name not in subject.adapter.takes]
        ):
            details.append(f"it does not take {', '.join(left)} as AdamW does, so its own defaults were used")
        if not found:
            return ending("passed", count, "; ".join(details))
        if check.section == "theory" and not subject.expected:
            cause = "So here it leaves the rule that it seemed to follow, and the theorem does not cover it."
            found = replace(found, severity="note", cause=f"{found.cause} {cause}".strip())
        finding = self._finding(check, found, seconds)
        return ending(finding.severity, count, "; ".join(details), finding)

    def _reason_to_skip(self, check: Check) -> str | None:
        subject = self.subject
        if check.section in ("identity", "stepwise") and not subject.expected:
            return "no rule is expected"
        if check.section == "stepwise" and not subject.rule:
            return "it follows no known rule, so there is none to compare it with"
        if check.section == "theory" and not (subject.rule and subject.rule.theorems):
            return "no theorem covers its rule"
        reasons = [subject.lacks(feature) for feature in check.needs]
        return reasons[0] if reasons and all(reasons) else None

    def _finding(self, check: Check, found: Mismatch, seconds: float) -> Finding:
        subject, minimal = self.subject, False
        if check.shrinks:
            deadline = time.monotonic() + 4 * seconds
            found, minimal = shrunk(found, partial(check.verdict, subject), subject.dtype, deadline)
        seen, cause = causes.seen(found), causes.likely_cause(subject, found, minimal)
        if check.section == "identity" and not subject.rule and not found.error:
            cause += " It follows no rule that the checker knows: if that is meant, use --expect none."
        numbers = (found.observed, found.expected, found.tolerance)
        if found.error or found.relation == "finite":
            numbers = (None if found.error else found.observed, None, None)  # type: ignore[assignment]
        script = reproducer(subject.adapter, found, self.naming, f"{seen} {cause}")
        return Finding(check.name, found.severity, f"{seen} {cause}", cause, *numbers, script)


def excused(outcome: Outcome, reason: str | None) -> Outcome:
    """`outcome`, given the user's `reason` to expect it to fail."""
    if reason is None or outcome.status == "skipped":
        return outcome
    if outcome.status != "fault":
        return replace(outcome, detail=f"it was expected to fail ({reason}), and did not")
    assert outcome.finding
    finding = replace(
        outcome.finding, severity="note", message=f"Expected ({reason}). {outcome.finding.message}"
    )
    return replace(outcome, status="expected fault", detail=reason, finding=finding)
