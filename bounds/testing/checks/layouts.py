"""Whatever the rule, it must not matter how a tensor lies in memory."""

from dataclasses import replace
from functools import partial

from bounds.testing.cases import PADDING, Case
from bounds.testing.checks.check import Kit
from bounds.testing.checks.controlled import calm, invariant, mild, unchanged_by
from bounds.testing.checks.judges import control_run
from bounds.testing.drawing import LAYOUTS
from bounds.testing.mismatches import Mismatch, earliest, located
from bounds.testing.patterns import LARGE, VECTOR
from bounds.testing.subject import Subject

_PARTIAL = ("strided", "columns", "offset")  # the views that leave memory beside them
# A fused kernel is chosen by name, so its layouts are judged only when the user chooses it.
on_views = partial(invariant, paths=("foreach",))


def _layouts(field: str, kit: Kit, **fields: str) -> list[Case]:
    case = partial(calm(kit), steps=3, **fields)
    cases = [case({field: layout}) for layout in LAYOUTS[:4]]
    cases += [
        case({field: "strided", "shape": VECTOR}),
        case({field: "channels_last", "shape": (2, 3, 4, 3)}),
    ]
    cases += [case({}, {field: "transposed", "shape": LARGE}), case({field: "offset", "shape": (4099,)})]
    return [*cases, case({"layout": "transposed", "gradient_layout": "transposed"})]


def _beside(subject: Subject, case: Case) -> Mismatch | None:
    views = [index for index, tensor in enumerate(case.tensors) if tensor.layout in _PARTIAL]
    if not views:
        return None
    case = replace(case.only_tensors(views), watch="memory")
    cause = (
        "It writes to memory outside the view, as a kernel that ignores strides or runs past the end would."
    )
    return earliest(
        [located(case, i, x, PADDING, 0, cause=cause) for i, x in enumerate(control_run(subject, case))]
    )


CHECKS = (
    on_views(
        "layout",
        summary="a parameter's layout does not matter",
        judge=unchanged_by("layout"),
        examples=partial(_layouts, "layout"),
        space=mild(("layout",), ("rule option",)),
        count=8,
        needs=("layout",),
    ),
    on_views(
        "gradient-layout",
        summary="a gradient's layout does not matter",
        judge=unchanged_by("gradient layout"),
        examples=lambda kit: _layouts("gradient_layout", kit)[:-1],
        space=mild(("gradient layout",), ("rule option",)),
        count=8,
        needs=("gradient layout",),
    ),
    on_views(
        "memory",
        summary="memory beside a view is untouched",
        judge=_beside,
        examples=lambda kit: [
            case for case in _layouts("layout", kit) if case.tensors[-1].layout in _PARTIAL
        ],
        needs=("layout",),
    ),
)
