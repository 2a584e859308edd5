"""Whatever the rule, it must run, resume, and keep its groups apart."""

from dataclasses import replace

import numpy as np

from bounds.testing.adapters.failures import Crash, Refusal
from bounds.testing.cases import Case, Change
from bounds.testing.checks.check import USUAL, Kit
from bounds.testing.checks.controlled import OTHER, TWO, calm, invariant, mild, noted, with_options
from bounds.testing.checks.judges import against_control
from bounds.testing.drawing import USUAL_SHAPES, added_at, without_gradient
from bounds.testing.formats import HALVES
from bounds.testing.mismatches import Mismatch, earliest, located
from bounds.testing.patterns import LARGE
from bounds.testing.subject import Subject


def _finite(subject: Subject, case: Case) -> Mismatch | None:
    history = subject.adapter.run(case)
    largest = np.finfo(float).max
    return earliest([located(case, i, x[1:], 0, largest, relation="finite") for i, x in enumerate(history)])


def _resumes(subject: Subject, case: Case) -> Mismatch | None:
    moved = any(tensor.resumed_layout not in (None, tensor.layout) for tensor in case.tensors)
    return against_control(
        subject, case, replace(case, resumed_at=None, saving=False), same_arithmetic=not moved
    )


def _resuming(kit: Kit) -> list[Case]:
    case = calm(kit)
    schedule = (*(Change(1, 0, *setting) for setting in OTHER._asdict().items()), Change(4, 1, "lr", 0.1))
    two = case({}, {"group": 1}, {}, groups=TWO, resumed_at=3)
    fading = case(groups=(OTHER,), resumed_at=3)
    fading = fading.with_tensor(0, gradients=fading.tensors[0].gradients * 0.3 ** np.c_[:6])
    return [
        *with_options(kit, fading, *(case(resumed_at=step) for step in (0, 1))),
        replace(two, changes=schedule),
        without_gradient(without_gradient(two, 0, slice(4)), 2, 1),
        added_at(two, 1),
        case(saving=True),
        *(case(dtype=dtype, resumed_at=3, steps=12) for dtype in (*HALVES, "float64")),
        *(
            case({"layout": a, "resumed_layout": b}, resumed_at=2)
            for a, b in [("dense", "transposed"), ("transposed", "dense")]
        ),
        case({"shape": LARGE}, steps=3, resumed_at=2),
        *(case({"shape": shape}, resumed_at=2) for shape in ((), *USUAL_SHAPES[1:])),
        case(groups=(USUAL._replace(eps=1e-8),), texture="near eps", resumed_at=3),
        *(case(steps=320, resumed_at=259, dtype=dtype) for dtype in (None, "bfloat16")),
    ]


def _grouping(kit: Kit) -> list[Case]:
    cases = with_options(kit, *(calm(kit)({}, {"group": 1}, {}, groups=g) for g in (TWO, TWO[::-1])))
    kept = [case for case in cases if any(map(kit.subject.adapter.keeps_in_groups, case.options))]
    return cases + [replace(case, last_group_only=True) for case in kept]


def _forked(subject: Subject, case: Case) -> Mismatch | None:
    try:
        return against_control(subject, case, replace(case, forked_at=None), same_arithmetic=True)
    except Crash as crash:
        raise Refusal(f"its state does not load: {crash}") from crash


CHECKS = (
    invariant(
        "runs",
        summary="plain cases raise no error and stay finite",
        judge=_finite,
        examples=lambda kit: [calm(kit)(), without_gradient(calm(kit)({}, {}), 0, [0, 3])],
        space=mild(sometimes=("groups", "absent gradients", "schedule")),
        count=6,
    ),
    invariant(
        "resume",
        summary="resuming equals not stopping",
        judge=_resumes,
        examples=_resuming,
        space=mild(("resume",), ("groups", "absent gradients", "schedule", "rule option", "tensor lr")),
        needs=("resume",),
        paths=("foreach",),  # for the reason in `layouts`
    ),
    invariant(
        "groups",
        summary="groups equal separate optimizers",
        judge=lambda subject, case: against_control(subject, case, replace(case, separate=True)),
        examples=_grouping,
        space=mild(("groups",), ("absent gradients", "schedule"), tensors=(2, 3, 4)),
        count=8,
        needs=("groups",),
    ),
    invariant(
        "shared-state",
        summary="a loaded state is independent of its source",
        judge=noted(
            _forked,
            "A live state_dict shares its tensors with the optimizer that loads it, so stepping one moves "
            "the other's state. PyTorch does this on purpose: deep-copy the state first.",
        ),
        examples=lambda kit: [calm(kit)(steps=3, forked_at=1)],
        needs=("fork",),
        paths=(),
    ),
)
