"""What must hold of any optimizer at all, whatever its rule."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from bounds.testing.adapters.base import Crash, Refusal
from bounds.testing.cases import PADDING, Case, Change
from bounds.testing.checks.check import USUAL, Check, Judge, Kit
from bounds.testing.checks.judges import against_control, control_run
from bounds.testing.drawing import LAYOUTS, MILD, Space, added_at, without_gradient
from bounds.testing.features import FEATURES, PATH_OPTIONS, RULE_OPTIONS
from bounds.testing.formats import HALVES, stored
from bounds.testing.mismatches import Mismatch, earliest, located
from bounds.testing.patterns import LARGE, VECTOR
from bounds.testing.subject import Subject

_OTHER = USUAL._replace(lr=0.03, beta1=0.6, beta2=0.7, eps=0.1, weight_decay=0.5)
_TWO = (USUAL, _OTHER)
invariant = partial(Check, section="invariants")
mild = partial(Space, settings=MILD, textures=("calm",), steps=(3, 6, 2, 12))


def _calm(kit: Kit) -> Callable[..., Case]:
    return partial(kit.case, texture="calm")


def _unchanged_by(feature: str, same_arithmetic: bool = False) -> Judge:
    return lambda subject, case: against_control(
        subject, case, FEATURES[feature].removed(case), same_arithmetic
    )


def _noted(judge: Judge, cause: str) -> Judge:
    return lambda subject, case: (
        (found := judge(subject, case)) and replace(found, severity="note", cause=cause)
    )


def _with_options(kit: Kit, *cases: Case) -> list[Case]:
    """`cases`, and the first of them again with each option that the optimizer has."""
    names = [name for name in (*RULE_OPTIONS, *PATH_OPTIONS) if not kit.subject.lacks(name)]
    return [*cases, *(replace(cases[0], options={name: True}) for name in names)]


def _finite(subject: Subject, case: Case) -> Mismatch | None:
    history = subject.adapter.run(case)
    largest = np.finfo(float).max
    return earliest([located(case, i, x[1:], 0, largest, relation="finite") for i, x in enumerate(history)])


def _resumes(subject: Subject, case: Case) -> Mismatch | None:
    moved = any(tensor.resumed_layout not in (None, tensor.layout) for tensor in case.tensors)
    return against_control(subject, case, replace(case, resumed_at=None), same_arithmetic=not moved)


def _resuming(kit: Kit) -> list[Case]:
    case, schedule = (
        _calm(kit),
        (Change(1, 0, "lr", 0.03), Change(1, 1, "weight_decay", 0.1), Change(4, 1, "lr", 0.1)),
    )
    two = case({}, {"group": 1}, {}, groups=_TWO, resumed_at=3)
    fading = case(groups=(_OTHER,), resumed_at=3)
    fading = fading.with_tensor(0, gradients=fading.tensors[0].gradients * 0.3 ** np.c_[:6])
    return [
        *_with_options(kit, fading, *(case(resumed_at=step) for step in (0, 1))),
        replace(two, changes=schedule),
        without_gradient(without_gradient(two, 0, slice(4)), 2, 1),
        added_at(two, 1),
        *(case(dtype=dtype, resumed_at=3, steps=12) for dtype in (*HALVES, "float64")),
        *(
            case({"layout": a, "resumed_layout": b}, resumed_at=2)
            for a, b in [("dense", "transposed"), ("transposed", "dense")]
        ),
        case({"shape": LARGE}, steps=3, resumed_at=2),
        *(case(steps=305, resumed_at=301, dtype=dtype) for dtype in (None, "bfloat16")),
    ]


def _layouts(field: str, kit: Kit, **fields: str) -> list[Case]:
    case = partial(_calm(kit), steps=3, **fields)
    cases = [case({field: layout}) for layout in LAYOUTS[:4]]
    cases += [
        case({field: "strided", "shape": VECTOR}),
        case({field: "channels_last", "shape": (2, 3, 4, 3)}),
    ]
    cases += [case({}, {field: "transposed", "shape": LARGE}), case({field: "offset", "shape": (4099,)})]
    return [*cases, case({"layout": "transposed", "gradient_layout": "transposed"})]


def _beside(subject: Subject, case: Case) -> Mismatch | None:
    views = [
        index
        for index, tensor in enumerate(case.tensors)
        if tensor.layout in ("strided", "columns", "offset")
    ]
    if not views:
        return None
    case = replace(case.only_tensors(views), watch="memory")
    cause = (
        "It writes to memory outside the view, as a kernel that ignores strides or runs past the end would."
    )
    return earliest(
        [located(case, i, x, PADDING, 0, cause=cause) for i, x in enumerate(control_run(subject, case))]
    )


def _acts(subject: Subject, case: Case) -> Mismatch | None:
    for name in case.options:
        control = replace(case, options={**case.options, name: False})
        off, on = control_run(subject, control), subject.adapter.run(case)
        if all(np.array_equal(x, y) for x, y in zip(on, off, strict=True)):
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
    case = _calm(kit)({}, {}, groups=(_OTHER,), steps=12)
    case = case.each(gradients=case.tensors[0].gradients * 0.3 ** np.c_[:12])
    return [replace(case, options={name: True}) for name in RULE_OPTIONS if not kit.subject.lacks(name)]


def _same_on_each_path(subject: Subject, case: Case) -> Mismatch | None:
    off = {name: on and name not in PATH_OPTIONS for name, on in case.options.items()}
    return None if off == case.options else against_control(subject, case, replace(case, options=off))


def _paths(kit: Kit) -> list[Case]:
    case = without_gradient(_calm(kit)({}, {"group": 1}, {}, groups=_TWO), 0, [0, 3])
    return [replace(case, options={name: True}) for name in PATH_OPTIONS]


def _closure(subject: Subject, case: Case) -> Mismatch | None:
    try:
        found = case.closure and against_control(subject, case, replace(case, closure="called"), True)
    except Crash as crash:
        found = Mismatch(case, error=str(crash))
    return (found if subject.stands_in_for_torch else replace(found, severity="note")) if found else None


def _scaling(kit: Kit) -> list[Case]:
    case = partial(_calm(kit), {}, {"group": 1}, groups=_TWO)
    cases = [
        case(scaler=how, overflows=steps) for steps in [(2,), (0, 3)] for how in ("step", "unscale first")
    ]
    return _with_options(kit, *cases)


def _gradients_kept(subject: Subject, case: Case) -> Mismatch | None:
    given = (tensor.filled(stored(tensor.gradients[-1:], tensor.dtype)) for tensor in case.tensors)
    pairs = enumerate(zip(control_run(subject, case), given, strict=True))
    return earliest([located(case, i, g, expected, 1e-6 * abs(expected)) for i, (g, expected) in pairs])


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
        examples=lambda kit: [_calm(kit)(), without_gradient(_calm(kit)({}, {}), 0, [0, 3])],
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
    ),
    invariant(
        "groups",
        summary="groups equal separate optimizers",
        judge=lambda subject, case: against_control(subject, case, replace(case, separate=True)),
        examples=lambda kit: _with_options(
            kit, *(_calm(kit)({}, {"group": 1}, {}, groups=g) for g in (_TWO, _TWO[::-1]))
        ),
        space=mild(("groups",), ("absent gradients", "schedule"), tensors=(2, 3, 4)),
        count=8,
        needs=("groups",),
    ),
    invariant(
        "layout",
        summary="a parameter's layout does not matter",
        judge=_unchanged_by("layout"),
        examples=partial(_layouts, "layout"),
        space=mild(("layout",), ("rule option",)),
        count=8,
        needs=("layout",),
    ),
    invariant(
        "gradient-layout",
        summary="a gradient's layout does not matter",
        judge=_unchanged_by("gradient layout"),
        examples=lambda kit: _layouts("gradient_layout", kit)[:-1],
        space=mild(("gradient layout",), ("rule option",)),
        count=8,
        needs=("gradient layout",),
    ),
    invariant(
        "memory",
        summary="memory beside a view is untouched",
        judge=_beside,
        examples=lambda kit: [
            case for case in _layouts("layout", kit) if case.tensors[-1].layout[0] in "sco"
        ],
        needs=("layout",),
    ),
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
            _calm(kit)({}, {}, closure="passed", watch=each) for each in ("weights", "loss")
        ],
        needs=("closure",),
    ),
    invariant(
        "grad-scaler",
        summary="scaled gradients change nothing, and an overflow skips the step",
        judge=_unchanged_by("scaler"),
        examples=_scaling,
        space=mild(("scaler",), ("groups", "rule option", "path option")),
        count=6,
        needs=("scaler",),
    ),
    invariant(
        "reused-gradients",
        summary="a gradient's memory may be used again",
        judge=_unchanged_by("reused gradients"),
        examples=lambda kit: _with_options(kit, _calm(kit)({}, {}, reused_gradients=True)),
        needs=("reused gradients",),
    ),
    invariant(
        "gradients-kept",
        summary="the gradients are left as they were",
        judge=_noted(
            _gradients_kept,
            "It overwrites `.grad`, as some do to save memory. Read gradients before the step.",
        ),
        examples=lambda kit: _with_options(kit, _calm(kit)(steps=2, watch="gradients")),
        needs=("reused gradients",),
    ),
    invariant(
        "shared-state",
        summary="a loaded state is independent of its source",
        judge=_noted(
            _forked,
            "A live state_dict shares its tensors with the optimizer that loads it, so stepping one moves "
            "the other's state. PyTorch does this on purpose: deep-copy the state first.",
        ),
        examples=lambda kit: [_calm(kit)(steps=3, forked_at=1)],
        needs=("fork",),
    ),
)
