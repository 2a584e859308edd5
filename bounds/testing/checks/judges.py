"""The two ways to judge a run: against a rule, and against another run that should give the same."""

from dataclasses import replace
from typing import Any

import numpy as np

from bounds.testing import conventions
from bounds.testing.adapters.failures import Crash, Refusal
from bounds.testing.cases import Case
from bounds.testing.conventions import Convention
from bounds.testing.formats import FORMATS, HALVES, SINGLE, Array
from bounds.testing.mismatches import Mismatch, departure, earliest, located
from bounds.testing.subject import Subject

_FIELDS = {"maximize": "maximize", "amsgrad": "amsgrad", "nesterov": "momentum"}


def against_rule(subject: Subject, case: Case) -> Mismatch | None:
    return departure_from_all(subject, case, subject.adapter.run(case))


def departure_from_all(
    subject: Subject, case: Case, history: list[Array], unless: str = "", **fields: Any
) -> Mismatch | None:
    """The departure from the optimizer's own rule, with `fields` changed and the case's options switched on.

    AMSGrad and Nesterov's momentum each come in several forms, and any will do but the AMSGrad `unless`.
    """
    assert subject.rule
    rules: list[Convention] = [replace(subject.rule, **fields)]
    for option in filter(case.options.get, _FIELDS):
        swallowed = [] if subject.adapter.declares(option) else rules  # the check `options` reports that
        rules = [each for rule in rules for each in conventions.variants(rule, _FIELDS[option])] + swallowed
    found = []
    for rule in (rule for rule in rules if rule.amsgrad != unless):
        if not (mismatch := departure(rule, case, history, subject.tolerance)):
            return None
        found.append(mismatch)
    return max(found, key=lambda mismatch: mismatch.frame)


def control_run(subject: Subject, control: Case) -> list[Array]:
    """A run to compare with. If it fails, the fault is some other check's to report."""
    try:
        history = subject.adapter.run(control)
    except Crash as crash:
        raise Refusal(f"the plain run fails too: {crash}") from crash
    if not all(np.isfinite(x).all() for x in history):
        raise Refusal("the plain run is not finite either")
    return history


def against_control(
    subject: Subject, case: Case, control: Case, same_arithmetic: bool = False
) -> Mismatch | None:
    """Compare two runs of any optimizer at all.

    Unless they do the `same_arithmetic`, they may round differently. An optimizer may also be random, or
    amplify rounding. So before a difference counts, it is measured how far the control itself moves under
    another seed and gradients that are a few roundings off.
    """
    expected = control_run(subject, control)
    observed = subject.adapter.run(case)
    slack = [_rounding(subject, case, index, x, same_arithmetic) for index, x in enumerate(expected)]

    def compared() -> Mismatch | None:
        runs = enumerate(zip(observed, expected, slack, strict=True))
        return earliest([located(case, i, x[1:], y[1:], room, control=control) for i, (x, y, room) in runs])

    if not compared():
        return None
    shaken = control_run(
        subject, replace(control if same_arithmetic else _shaken(control), seed=case.seed + 1)
    )
    for room, x, y in zip(slack, shaken, expected, strict=True):
        room += 8 * np.maximum.accumulate(abs(x - y)[1:].max(axis=1, keepdims=True, initial=0))
    return compared()


def _rounding(subject: Subject, case: Case, index: int, x: Array, same_arithmetic: bool) -> Array:
    """A few roundings of the weight at each step, and a few dozen of the largest move."""
    tensor = case.tensors[index]
    exact = same_arithmetic and not (tensor.dtype in HALVES and subject.rounds_at_random(tensor.dtype))
    share = 32 * (unit := SINGLE.unit if exact else FORMATS[tensor.dtype].unit)
    if not same_arithmetic:
        betas = case.settings(tensor.group)[:, 1:3]
        share += 4 * SINGLE.unit / (1 - betas.max()) + 8 * subject.tolerance
    moves = abs(np.diff(x, axis=0)).max(axis=1, keepdims=True, initial=0)
    return np.cumsum(4 * unit * np.maximum(abs(x[1:]), abs(x[:-1])) + share * moves, axis=0)


def _shaken(case: Case) -> Case:
    rng = np.random.default_rng(0)
    for index, tensor in enumerate(case.tensors):
        factors = 1 + 4 * FORMATS[tensor.dtype].unit * rng.uniform(-1, 1, tensor.gradients.shape)
        case = case.with_tensor(index, gradients=tensor.gradients * factors)
    return case
