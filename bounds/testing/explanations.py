"""Find one slip that would explain a mismatch with the rule, and try it on other numbers before saying so."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from bounds.testing import conventions
from bounds.testing.adapters.failures import Crash, Refusal
from bounds.testing.cases import Case
from bounds.testing.conventions import Convention
from bounds.testing.formats import HALVES, stored
from bounds.testing.mismatches import Mismatch, departure
from bounds.testing.reference import arithmetic_of, predict
from bounds.testing.subject import Subject

_COUNTERS = {127: "int8", 255: "uint8", 256: "bfloat16", 2048: "float16", 32767: "int16"}
_TOLERANCES = (0.001, 0.004, 0.02, 0.07, 0.25)


def explanation(subject: Subject, found: Mismatch) -> str:
    """A sentence, or nothing if no slip that is known fits."""
    if not found.rule:
        return ""
    with suppress(Refusal, Crash):
        return (
            _rounded_away(subject, found)
            or _slip(subject, found)
            or _stalled(found)
            or _quantised(subject, found)
        )
    return ""


def _halves_in(case: Case) -> list[str]:
    return [dtype for dtype in HALVES if dtype in (case.default_dtype, *(t.dtype for t in case.tensors))]


def _rounded_away(subject: Subject, found: Mismatch) -> str:
    """A beta of 1 or an eps of 0 gives 0/0, or no move at all, and a value that the format holds cures it."""
    assert found.rule
    if math.isfinite(found.observed) and found.observed != found.before:
        return ""
    groups = found.case.groups
    for dtype in _halves_in(found.case):
        for name, lost in (("beta1", 1), ("beta2", 1), ("eps", 0)):
            held = replace(found.case, groups=tuple(group._replace(**{name: 0.5}) for group in groups))
            if any(
                stored(value := getattr(g, name), dtype) == lost != value for g in groups
            ) and not departure(found.rule, held, subject.adapter.run(held), subject.tolerance):
                return f"It probably rounds {name} to {dtype}, where it is {lost}."
    return ""


def _slip(subject: Subject, found: Mismatch) -> str:
    """One change to the rule or to a setting, under which this run and one like it would be right."""
    assert found.rule
    cases = (found.case, _other_numbers(found.case))
    histories = [subject.adapter.run(case) for case in cases]
    arithmetic = arithmetic_of(found.case.tensors[found.tensor].dtype, subject.tolerance)
    for suspects in zip(*(_suspects(found.rule, case) for case in cases), strict=True):
        words, rule, case = suspects[0]
        room = predict(rule, case, found.tensor, histories[0][found.tensor][:-1], arithmetic).tolerance
        runs = zip(suspects, histories, strict=True)
        if room[found.frame - 1, found.index] < abs(found.observed - found.expected) and not any(
            departure(rule, case, history, subject.tolerance) for (_, rule, case), history in runs
        ):
            return f"It acts as if {words}."
    return ""


def _other_numbers(case: Case) -> Case:
    """Shrinking leaves round numbers, on which many slips agree by chance."""
    tensors = tuple(replace(t, start=0.13 * t.start, gradients=1.7 * t.gradients) for t in case.tensors)
    return replace(case, tensors=tensors, groups=tuple(g._replace(lr=0.71 * g.lr) for g in case.groups))


def _suspects(rule: Convention, case: Case) -> Iterator[tuple[str, Convention, Case]]:
    yield "the decay were left out", replace(rule, decay="none"), case
    if case.changes:
        yield "the change of setting were ignored", rule, replace(case, changes=())
    for dtype in dict.fromkeys([*_halves_in(case), *HALVES]):
        for name in ("beta2", "beta1", "eps", "lr", "weight_decay"):
            groups = tuple(g._replace(**{name: float(stored(getattr(g, name), dtype))}) for g in case.groups)
            yield f"{name} were rounded to {dtype}", rule, replace(case, groups=groups)
    for name, (key, value, words) in conventions.MODIFIERS.items():
        yield f"it had the rule {name} here: {words}", replace(rule, **{key: value}), case  # type: ignore[arg-type]
    yield "eps were left out", rule, replace(case, groups=tuple(g._replace(eps=0.0) for g in case.groups))
    yield "its step count were one too high", replace(rule, lead=1), case


def _stalled(found: Mismatch) -> str:
    dtypes = [dtype for most, dtype in _COUNTERS.items() if most < found.frame <= 1.6 * most]
    return (
        f"The step counter is probably held in {dtypes[-1]}, which cannot count this far." if dtypes else ""
    )


def _quantised(subject: Subject, found: Mismatch) -> str:
    """Moments that are stored in few bits make some moves too long, and as many too short."""
    if subject.rule or not (rule := found.rule):
        return ""
    runs = [(case, subject.adapter.run(case)) for case in subject.probes]
    errors = []
    for case, history in runs:
        for index, x in enumerate(history):
            expected, room = predict(rule, case, index, x[:-1], arithmetic_of(subject.dtype))
            errors += np.sign((x[1:] - expected) * (expected - x[:-1]))[abs(x[1:] - expected) > room].tolist()
    enough = [t for t in _TOLERANCES if not any(departure(rule, *run, t) for run in runs)]
    if not (enough and errors) or abs(np.mean(errors)) > 0.3:
        return ""
    return (
        f"Its errors scatter like roundings. If it means to keep few bits, --tolerance {enough[0]} allows it."
    )
