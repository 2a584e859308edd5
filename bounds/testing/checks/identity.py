"""Which rule does the optimizer follow, and is it the expected one?"""

from dataclasses import replace

from bounds.testing.cases import Case
from bounds.testing.checks.check import Check
from bounds.testing.mismatches import Mismatch, departure
from bounds.testing.subject import Subject


def against_expected(subject: Subject, case: Case) -> Mismatch | None:
    expected, found = subject.expected, subject.rule
    assert expected
    mismatch = departure(expected, case, subject.adapter.run(case), subject.tolerance)
    if not (mismatch and found):
        return mismatch
    if found.stated and found.stated == expected.stated:
        meaning = "ε itself, not √ε" if found.eps == "inside unsquared" else "√ε, not ε itself"
        return replace(mismatch, severity="note", cause=f"It is the expected rule, but its eps is {meaning}.")
    cause = f"It follows another rule, {found.name}: {found.summary}."
    return replace(mismatch, cause=f"{cause} If that is meant, --expect {found.name} accepts it.")


CHECKS = (
    Check(
        "rule",
        "identity",
        "the weights follow the expected rule",
        against_expected,
        lambda kit: kit.subject.probes,
        paths=(),
    ),
)
