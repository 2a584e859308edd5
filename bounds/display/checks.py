"""The report of `bounds check`."""

from collections import Counter
from itertools import groupby
from textwrap import shorten
from typing import TYPE_CHECKING

from bounds.display.document import Code, Document, Heading, Line, Table

if TYPE_CHECKING:
    from bounds.testing.report import Outcome, Report

_SECTIONS = {
    "identity": "Identity",
    "stepwise": "Step by step against the rule",
    "invariants": "What needs no reference",
    "theory": "The theorems",
}


def report(result: "Report") -> Document:
    """The rule, the table of checks, and each finding in words. The reproducers are left to the caller."""
    theorems = ", ".join(result.theorems) or "none covers this rule"
    if result.theorems and any(finding.check != "rule" for finding in result.faults):
        theorems += ". They are about the rule, and promise nothing where this optimizer departs from it"
    elif result.theorems and result.expected == "none":
        theorems += ". The rule was identified from a few cases, and was not compared step by step"
    facts = [
        ("rule", (Code(result.rule), f": {result.rule_summary}")),
        ("expected", Code(result.expected)),
        ("proved theorems", theorems),
    ]
    blocks: list[Heading | Table | Line] = [Heading(f"{result.optimizer} ({result.framework})"), Table(facts)]
    for section, outcomes in groupby(result.outcomes, key=lambda outcome: outcome.section):
        blocks += [Heading(_SECTIONS[section]), Table(_rows(list(outcomes)))]
    for severity in ("note", "fault"):
        checks: dict[str, list[str]] = {}  # one bug often shrinks to the same case in several checks
        for finding in result.findings:
            if finding.severity == severity:
                checks.setdefault(finding.message, []).append(finding.check)
        rows = [(Code(_some(names)), message) for message, names in checks.items()]
        blocks += [Heading(f"{severity.capitalize()}s"), Table(rows)] if rows else []
    return Document([*blocks, Heading("Result"), verdict(result)])


def verdict(result: "Report") -> str:
    counts = Counter(outcome.status for outcome in result.outcomes)
    tally = ", ".join(
        f"{n} {status}{'s' * (n > 1 and status[-1] != 'd')}" for status, n in counts.most_common()
    )
    if set(counts) == {"skipped"}:
        return f"Nothing was checked: {tally}."
    cases = sum(outcome.cases for outcome in result.outcomes)
    word = "No fault found" if result.ok else "FAILED"
    return f"{word}: {tally}. Tested on {cases} cases, with seed {result.seed}."


def _some(names: list[str]) -> str:
    return f"{names[0]} +{len(names) - 1}" if names[1:] else names[0]


def _rows(outcomes: list["Outcome"]) -> list[tuple[Line, ...]]:
    """A section that is skipped whole, for one reason, takes one row."""
    if (
        len(outcomes) > 1
        and len({(o.status, o.detail) for o in outcomes}) == 1
        and outcomes[0].status == "skipped"
    ):
        return [(f"all {len(outcomes)} checks".ljust(16), "skipped", outcomes[0].detail)]
    return [
        (Code(o.check.ljust(16)), ("FAULT" if o.status == "fault" else o.status).ljust(7), _about(o))
        for o in outcomes
    ]


def _about(outcome: "Outcome") -> str:
    if outcome.status == "skipped":
        return outcome.detail
    return (
        f"{outcome.summary} ({shorten(outcome.detail, 110, placeholder='…')})"
        if outcome.detail
        else outcome.summary
    )
