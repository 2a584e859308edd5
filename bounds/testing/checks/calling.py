"""Whatever the rule, each way of calling it must work: options, closures, scalers and reused gradients."""

from dataclasses import replace
from functools import partial

import numpy as np

from bounds.testing.adapters.failures import Crash, Refusal
from bounds.testing.cases import Case
from bounds.testing.checks.check import Kit
from bounds.testing.checks.controlled import (
    OTHER,
    TWO,
    calm,
    invariant,
    mild,
    noted,
    unchanged_by,
    with_options,
)
from bounds.testing.checks.judges import against_control, control_run
from bounds.testing.drawing import without_gradient
from bounds.testing.features import PATH_OPTIONS, RULE_OPTIONS
from bounds.testing.formats import stored
from bounds.testing.mismatches import Mismatch, earliest, located
from bounds.testing.subject import Subject


def _acts(subject: Subject, case: Case) -> Mismatch | None:
    for name in filter(case.options.get, RULE_OPTIONS):
        control = replace(case, options={**case.options, name: False})
        off, on = control_run(subject, control), subject.adapter.run(case)
        if all(np.array_equal(x, y) for x, y in zip(on, off, strict=True)):
            if name == "nesterov" and "betas" not in subject.adapter.takes:
                raise Refusal("it may have no momentum for nesterov to act on")
            promised = subject.adapter.declares(name) or (subject.stands_in_for_torch and name != "nesterov")
            cause = f"It accepts {name}=True and ignores it. It should act on it, or refuse it."
            same = float(on[0][-1, 0])
            found = Mismatch(
                case, case.steps, 0, 0, same, same, relation="different", control=control, cause=cause
            )
            return found if promised else replace(found, severity="note")
        if name == "maximize":
            return against_control(subject, case, replace(control, negated=True))
    return None


def _acting(kit: Kit) -> list[Case]:
    """A gradient that fades, so that v falls and AMSGrad has something to do."""
    case = calm(kit)({}, {}, groups=(OTHER,), steps=12)
    case = case.each(gradients=case.tensors[0].gradients * 0.3 ** np.c_[:12])
    return [replace(case, options={name: True}) for name in RULE_OPTIONS if not kit.subject.lacks(name)]


def _same_on_each_path(subject: Subject, case: Case) -> Mismatch | None:
    off = {name: on and name not in PATH_OPTIONS for name, on in case.options.items()}
    return None if off == case.options else against_control(subject, case, replace(case, options=off))


def _paths(kit: Kit) -> list[Case]:
    case = without_gradient(calm(kit)({}, {"group": 1}, {}, groups=TWO), 0, [0, 3])
    return [replace(case, options={name: True}) for name in PATH_OPTIONS if not kit.subject.lacks(name)]


def _closure(subject: Subject, case: Case) -> Mismatch | None:
    try:
        found = case.closure and against_control(subject, case, replace(case, closure="called"), True)
    except Crash as crash:
        found = Mismatch(case, error=str(crash))
    return (found if subject.stands_in_for_torch else replace(found, severity="note")) if found else None


def _scaling(kit: Kit) -> list[Case]:
    case = partial(calm(kit), {}, {"group": 1}, groups=TWO)
    cases = [
        case(scaler=how, overflows=steps) for steps in [(2,), (0, 3)] for how in ("step", "unscale first")
    ]
    return with_options(kit, *cases)


def _gradients_kept(subject: Subject, case: Case) -> Mismatch | None:
    given = (tensor.filled(stored(tensor.gradients[-1:], tensor.dtype)) for tensor in case.tensors)
    pairs = enumerate(zip(control_run(subject, case), given, strict=True))
    return earliest([located(case, i, g, expected, 1e-6 * abs(expected)) for i, (g, expected) in pairs])


CHECKS = (
    invariant(
        "options",
        summary="maximize, amsgrad and nesterov act, or are refused",
        judge=_acts,
        examples=_acting,
        needs=RULE_OPTIONS,
        shrinks=False,
    ),
    invariant(
        "code-paths",
        summary="foreach, fused and capturable change nothing",
        judge=_same_on_each_path,
        examples=_paths,
        space=mild(("path option",), ("groups", "absent gradients", "schedule", "rule option")),
        needs=PATH_OPTIONS,
    ),
    invariant(
        "closure",
        summary="a closure is called first, and its loss returned",
        judge=_closure,
        examples=lambda kit: [
            calm(kit)({}, {"group": 1}, groups=TWO, closure="passed", watch=w) for w in ("weights", "loss")
        ],
        needs=("closure",),
    ),
    invariant(
        "grad-scaler",
        summary="scaled gradients change nothing, and an overflow skips the step",
        judge=unchanged_by("scaler"),
        examples=_scaling,
        space=mild(("scaler",), ("groups", "rule option", "path option")),
        count=6,
        needs=("scaler",),
    ),
    invariant(
        "reused-gradients",
        summary="a gradient's memory may be used again",
        judge=unchanged_by("reused gradients"),
        examples=lambda kit: with_options(kit, calm(kit)({}, {}, reused_gradients=True)),
        needs=("reused gradients",),
    ),
    invariant(
        "gradients-kept",
        summary="the gradients are left as they were",
        judge=noted(
            _gradients_kept,
            "It overwrites `.grad`, as some do to save memory. Read gradients before the step.",
        ),
        examples=lambda kit: with_options(kit, calm(kit)(steps=2, watch="gradients")),
        needs=("reused gradients",),
    ),
)
