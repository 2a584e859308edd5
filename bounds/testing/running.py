"""Run one check on one optimizer: go through its cases, and shrink the first fault."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from bounds.testing import causes
from bounds.testing.adapters.base import SETTINGS
from bounds.testing.adapters.failures import Refusal
from bounds.testing.cases import Case
from bounds.testing.checks.check import Check
from bounds.testing.features import FEATURES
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
        found, count, refusals, hurried = self._search(check, time.monotonic() + seconds)
        if refusals and not count and check.name == "runs" and not self.configured:
            plainest = check.chosen(self.subject, self.effort, self.seed)[0]
            found = Mismatch(plainest, error=refusals[0], cause="It refuses even the plainest case.")
        elif not count:
            return ending("skipped", detail=refusals[0] if refusals else "its dtypes were not chosen")
        detail = "; ".join(self._left_out(check, refusals, hurried))
        if not found:
            return ending("passed", count, detail)
        if check.section == "theory" and not self.subject.expected:
            cause = "So here it leaves the rule that it seemed to follow, and the theorem does not cover it."
            found = replace(found, severity="note", cause=f"{found.cause} {cause}".strip())
        return ending(found.severity, count, detail, self._finding(check, found, seconds))

    def _search(self, check: Check, deadline: float) -> tuple[Mismatch | None, int, list[str], bool]:
        """The first fault or else the first note, the cases run, the refusals, and whether time ran out."""
        subject, examples = self.subject, check.chosen(self.subject, self.effort, self.seed)
        note, count, refusals = None, 0, list[str]()
        for number, case in enumerate(chain(examples, check.drawn(subject, self.effort, self.seed))):
            if number == len(examples) == len(refusals) > 0:
                break  # a drawn case that got through would be one in which nothing happens
            if number >= max(len(examples), 1) and time.monotonic() > deadline:
                return note, count, refusals, True
            wanted = [name for name in check.needs if FEATURES[name].present(case)]
            if wanted and all(map(subject.lacks, wanted)):
                continue
            try:
                found = self._verdict(check, subject.fitted(case))
            except Refusal as refusal:
                refusals.append(str(refusal))
                continue
            count += 1
            if found and found.severity == "fault":
                return found, count, refusals, False
            note = note or found
        return note, count, refusals, False

    def _verdict(self, check: Check, case: Case) -> Mismatch | None:
        """With no rule expected, a fault on a path that nobody takes unless they ask for it is a note."""
        found = check.verdict(self.subject, case)
        for name in ("fused", "capturable"):
            if found and found.severity == "fault" and not self.subject.expected and name in case.options:
                cause = f"It happens only with {name}=True. To count it as a fault, use --option {name}=True."
                plain = check.verdict(self.subject, FEATURES[name].removed(case))
                return plain or replace(found, severity="note", cause=cause)
        return found

    def _left_out(self, check: Check, refusals: list[str], hurried: bool) -> Iterator[str]:
        if lacking := [name for name in check.needs if self.subject.lacks(name)]:
            yield f"not tried: {', '.join(lacking)}"
        if hurried:
            yield "the time budget cut the drawn cases short"
        untaken = [name for name in SETTINGS if name not in self.subject.adapter.takes]
        if untaken and check.name == "runs":
            yield f"it does not take {', '.join(untaken)} as AdamW does, so its own defaults were used"
        if refusals:
            yield f"{len(refusals)} refused: {refusals[0]}"

    def _reason_to_skip(self, check: Check) -> str | None:
        subject = self.subject
        if check.section in ("identity", "stepwise") and not subject.expected:
            return "no rule is expected"
        if check.section == "stepwise" and not subject.rule:
            return "it follows no known rule, so there is none to compare it with"
        if check.section == "theory" and not (subject.rule and subject.rule.theorems):
            return "no theorem covers its rule"
        reasons = [subject.lacks(feature) for feature in check.needs]
        return "; ".join(dict.fromkeys(filter(None, reasons))) if reasons and all(reasons) else None

    def _finding(self, check: Check, found: Mismatch, seconds: float) -> Finding:
        subject, minimal = self.subject, False
        if check.shrinks:
            deadline = time.monotonic() + 4 * seconds
            found, minimal = shrunk(found, partial(self._verdict, check), subject.dtype, deadline)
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
