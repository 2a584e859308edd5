"""Does it follow the rule in each dtype, and what does that dtype cost?

An error beyond what the format forces is a fault. What the format does force is a note.
"""

from dataclasses import replace
from functools import partial
from itertools import permutations

import numpy as np

from bounds.testing.cases import Case, Group, Tensor
from bounds.testing.checks.check import USUAL, Check, Kit
from bounds.testing.checks.judges import against_rule, control_run, departure_from_all
from bounds.testing.checks.stepwise import DEFAULTS, SHARP, stepwise
from bounds.testing.drawing import FLOAT16_EPS, Space
from bounds.testing.formats import FORMATS, HALVES, SINGLE
from bounds.testing.mismatches import Mismatch, departure, located
from bounds.testing.patterns import MATRIX, VECTOR
from bounds.testing.reference import Arithmetic, arithmetic_of, predict
from bounds.testing.subject import Subject

_DOUBLE = Arithmetic(SINGLE._replace(unit=2.0**-50), scalars=2.0**-50)  # the reference rounds in float64 too


def _in(dtype: str, kit: Kit) -> list[Case]:
    groups = [USUAL, SHARP, USUAL._replace(beta1=0.997, beta2=0.9999), Group(3e-5, 0.95, 0.997)]
    if dtype == "float16":
        groups = [group._replace(eps=FLOAT16_EPS) for group in groups]
    textures = ("varied", "wide", "near eps")
    return [kit.case(groups=(group,), dtype=dtype, texture=each) for group in groups for each in textures]  # type: ignore[arg-type]


def _in_float64(subject: Subject, case: Case) -> Mismatch | None:
    history = subject.adapter.run(case)
    assert subject.rule
    if (fault := departure_from_all(subject, case, history)) or subject.tolerance:
        return fault
    note = departure(subject.rule, case, history, 0, _DOUBLE)
    cause = "Part of its arithmetic is in float32, so float64 weights are no more exact than that."
    return note and replace(note, severity="note", cause=cause)


def _mixed(kit: Kit) -> list[Case]:
    """A scalar or a buffer made for the first parameter spoils a wider one, most plainly near eps."""
    pairs = permutations(("float32", *HALVES, "float64"), 2)
    return [
        kit.case({"dtype": first}, {"dtype": second, "texture": "near eps"}, groups=(group,), steps=3)
        for first, second in pairs
        for group in [USUAL, *[DEFAULTS] * (first == "float16")]
    ]


def _default_dtypes(kit: Kit) -> list[Case]:
    short = [kit.case(default_dtype=dtype) for dtype in (*HALVES, "float64")]
    small = [kit.case(groups=(DEFAULTS,), texture="near eps", default_dtype=dtype) for dtype in HALVES]
    lengths = zip(HALVES, (300, 2100), strict=True)
    return [
        *short,
        *small,
        *(kit.case(steps=n, texture="phases", default_dtype=dtype) for dtype, n in lengths),
    ]


def _unbiased(subject: Subject, case: Case) -> Mismatch | None:
    """Truncation errs by less than one step may, but always towards zero, and so acts as a decay."""
    (x,), tensor = subject.adapter.run(case), case.tensors[0]
    assert subject.rule
    unit = FORMATS[tensor.dtype].unit
    expected = predict(subject.rule, case, 0, x[:-1], arithmetic_of(tensor.dtype)).expected
    # Opposite gradients come in pairs, so an error in the update's size cancels in the mean. Unbiased errors
    # of at most 4 units exceed this tolerance with a probability below 1e-12 (Hoeffding), and truncation
    # loses 1 unit.
    mean = np.array([[x[-1].mean()]])
    found = located(case, 0, mean, expected[-1].mean(), unit * (0.25 + 8 * subject.tolerance))
    cause = f"It rounds {tensor.dtype} weights one way, as truncating the low bits would, not to the nearest."
    return found and replace(found, cause=cause, measure=("the mean weight", "history[-1][0].mean()"))


def _rounding(kit: Kit) -> list[Case]:
    start, g = np.repeat(kit.rng.uniform(1.3, 1.7, 8192), 2), np.repeat(10 ** kit.rng.uniform(-1, 0, 8192), 2)
    g = g[None] * np.resize([1, -1], g.size)
    group = Group(lr=0.2, beta1=0.5, beta2=0.5, eps=0.5)
    return [Case((Tensor(start, g, (128, 128), dtype),), (group,)) for dtype in HALVES]


def _limit(name: str, summary: str, cause: str, group: Group, *gradients: list[float]) -> Check:
    """A note, if a half-precision run that the format excuses ends far from the same run in float32."""
    dtype = name.split("-")[0]

    def judge(subject: Subject, case: Case) -> Mismatch | None:
        history, control = subject.adapter.run(case), case.each(dtype="float32")
        if fault := departure_from_all(subject, case, history):
            return fault
        (x,), (y,) = history, control_run(subject, control)
        room = 0.05 * abs(np.diff(y, axis=0)).sum(axis=0) + 2 * FORMATS[dtype].unit * abs(y[-1])
        found = located(case, 0, x[-1:], y[-1:], room, control=control, severity="note", cause=cause)
        return found and replace(found, frame=case.steps)

    cases = [Case((Tensor(np.ones(1), np.c_[each], MATRIX, dtype),), (group,)) for each in gradients]
    return Check(name, "stepwise", summary, judge, lambda kit: cases, shrinks=False, paths=())


CHECKS = (
    *(
        stepwise(
            dtype,
            summary=f"{dtype} weights",
            judge=_in_float64 if dtype == "float64" else against_rule,
            examples=partial(_in, dtype),
            space=Space(dtypes=(dtype,), shapes=(MATRIX, VECTOR)),
        )
        for dtype in (*HALVES, "float64")
    ),
    stepwise("mixed-dtypes", summary="two dtypes in one group", examples=_mixed),
    stepwise(
        "default-dtype",
        summary="another default dtype, for up to 2100 steps",
        examples=_default_dtypes,
        needs=("default dtype",),
    ),
    stepwise(
        "rounding",
        summary="half precision is rounded without bias",
        judge=_unbiased,
        examples=_rounding,
        shrinks=False,
    ),
    _limit(
        "float16-epsilon",
        "float16 with the default eps",
        "float16 cannot hold eps = 1e-8, nor the square of a small gradient. "
        "Use eps ≥ 1e-4, or float32 moments.",
        Group(),
        [0.0],
        [1e-3],
    ),
    _limit(
        "bfloat16-decay",
        "a small decay acts on bfloat16 weights",
        "bfloat16 cannot hold a decay this small, so it is rounded away at every step. Master weights, "
        "a Kahan sum or stochastic rounding would keep it.",
        Group(lr=1e-3, weight_decay=0.1),
        [0.0] * 1000,
    ),
    _limit(
        "bfloat16-moments",
        "a bfloat16 second moment decays",
        "bfloat16 cannot hold the change from v to 0.999 v, so v never decays and later steps are too small. "
        "Moments in float32 would.",
        Group(lr=1.0, beta1=0.0),
        [8.0, *[0.0] * 998, 0.25],
    ),
)
