"""Does each step follow the rule, whatever the settings, shapes and schedule?"""

from dataclasses import replace
from functools import partial

from bounds.testing.adapters.failures import Crash, Refusal
from bounds.testing.cases import Case, Change, Group
from bounds.testing.checks.check import USUAL, Check, Kit
from bounds.testing.checks.judges import against_rule, departure_from_all
from bounds.testing.drawing import ANY, Space, added_at, without_gradient
from bounds.testing.features import PATH_OPTIONS, RULE_OPTIONS
from bounds.testing.formats import HALVES
from bounds.testing.mismatches import Mismatch
from bounds.testing.patterns import LARGE, MATRIX, VECTOR
from bounds.testing.subject import TELLING, Subject

DEFAULTS = Group(lr=1e-3, weight_decay=0.01)
SHARP = Group(lr=0.37, beta1=0.3, beta2=0.6, eps=1e-6, weight_decay=0.9)  # where the tolerance is least
_SMALL_SHAPES = ((), (1,), (0,), (3, 0), (1, 5), (4, 4), (16,), (3, 5, 2), (2, 1, 3, 2, 2), (8, 32), (1031,))

stepwise = partial(Check, section="stepwise", judge=against_rule)


def _plain(kit: Kit) -> list[Case]:
    edges = [SHARP._replace(beta1=0.0, beta2=0.0), Group(4.0, 0.999, 0.99999), SHARP._replace(lr=1e-8)]
    return [kit.case(groups=(group,), steps=12) for group in (DEFAULTS, SHARP, *edges)]


def _counting(kit: Kit) -> list[Case]:
    three, two = kit.case({}, {}, {}), kit.case({}, {"group": 1}, groups=(USUAL, USUAL))
    gaps = without_gradient(without_gradient(three, 0, [0, 3]), 1, [2, 3])
    return [three, gaps, without_gradient(gaps, 2, 3), without_gradient(two, 1, [0, 2]), added_at(two, 2)]


def _long(kit: Kit) -> list[Case]:
    """Past the largest whole numbers of bfloat16, float16 and, if thorough, int16 and uint16."""
    case = partial(kit.case, texture="phases")
    runs = [case(steps=70_000 if kit.thorough else 4200), case(steps=300, groups=(SHARP,))]
    runs += [case(steps=1500, groups=(USUAL._replace(beta1=0.999, beta2=0.99999),))]
    runs += [replace(runs[1], options={name: True}) for name in RULE_OPTIONS if not kit.subject.lacks(name)]
    return [*runs, case(steps=600, dtype="bfloat16"), case(steps=2600, dtype="float16")]


def _decay(kit: Kit) -> list[Case]:
    ranks = [{"shape": shape} for shape in (MATRIX, VECTOR, (), (2, 3, 4, 3))]
    cases = [
        kit.case(*ranks, groups=(TELLING,), texture=texture) for texture in ("varied", "zero", "pausing")
    ]
    extremes = (TELLING._replace(lr=0.45, weight_decay=2.0), SHARP._replace(weight_decay=1e-4))
    return cases + [kit.case(groups=(group,), texture="wide") for group in extremes]


def _epsilon(kit: Kit) -> list[Case]:
    groups = (DEFAULTS, SHARP, SHARP._replace(eps=1e-12), SHARP._replace(eps=0.0))
    return [kit.case(groups=(g,), texture=t) for g in groups for t in ("near eps", "wide", "huge", "zero")]


def _schedules(kit: Kit) -> list[Case]:
    lr = tuple(Change(step, 0, "lr", value) for step, value in [(1, 0.3), (2, 0.0), (3, 0.02), (5, 0.2)])
    others = (Change(1, 0, "weight_decay", 0.9), Change(2, 0, "eps", 0.2), Change(4, 0, "weight_decay", 0.0))
    warming = USUAL._replace(lr=0.0, weight_decay=0.0)
    two = partial(kit.case, {}, {"group": 1}, {})
    return [
        kit.case(changes=lr),
        kit.case(changes=others),
        kit.case(groups=(warming,), changes=(Change(2, 0, "lr", 0.1), Change(3, 0, "weight_decay", 0.1))),
        two(groups=(USUAL, TELLING)),
        two(groups=(TELLING, warming), changes=(Change(2, 1, "lr", 0.1),)),
        two(groups=(warming, TELLING)),
        kit.case({}, {}, changes=lr, tensor_lr=True),
        kit.case({}, {}, tensor_lr=True),
    ]


def _under_new_betas(subject: Subject, case: Case) -> Mismatch | None:
    history = subject.adapter.run(case)
    if not (mismatch := departure_from_all(subject, case, history)):
        return None
    for masses, how in [
        ("corrected moments", "holds corrected moments"),
        ("products", "keeps products of the betas"),
        ("sums", "holds weighted sums, not averages"),
    ]:
        if not departure_from_all(subject, case, history, masses=masses):
            cause = f"It {how}, so it parts from PyTorch when a beta changes. Both are sound."
            return replace(mismatch, severity="note", cause=cause)
    return mismatch


def _new_betas(kit: Kit) -> list[Case]:
    changes = (Change(2, 0, "beta1", TELLING.beta1), Change(2, 0, "beta2", TELLING.beta2))
    return [kit.case(changes=changes[:1]), kit.case(changes=changes)]


def _shapes(kit: Kit) -> list[Case]:
    small = [{"shape": shape} for shape in _SMALL_SHAPES[:8]]
    large = [LARGE, (4099,), (257, 259), (3, 4099), (4099, 3), *[(2**20 + 3,)] * kit.thorough]
    return [
        kit.case(*small, steps=3),
        kit.case(small[2], {}, steps=2),
        kit.case(small[2], steps=2),
        *(kit.case({"shape": shape}, {}, steps=3) for shape in large),
        kit.case(*[{}] * 130, steps=2),
        # A large tensor may take a kernel of its own, so it meets each other thing once more.
        *(kit.case({"shape": (4099,)}, steps=3, dtype=dtype) for dtype in (*HALVES, "float64")),
        *(kit.case({"shape": LARGE}, steps=3, groups=(DEFAULTS,), texture=t) for t in ("near eps", "wide")),
        without_gradient(kit.case({"shape": LARGE}, {}, steps=4, groups=(TELLING,), texture="pausing"), 0, 0),
        kit.case({"shape": LARGE}, steps=3, changes=(Change(1, 0, "lr", 0.3),)),
    ]


def _variants(kit: Kit) -> list[Case]:
    options = [name for name in RULE_OPTIONS if not kit.subject.lacks(name)]
    paths = [name for name in PATH_OPTIONS if not kit.subject.lacks(name)]
    ons = [[], *([name] for name in options), *[options] * (len(options) > 1)]
    mixes = [dict.fromkeys([*on, *path], True) for on in ons for path in [[], *([name] for name in paths)]]
    two = kit.case({}, {"group": 1, "texture": "near eps"}, {}, groups=(TELLING, SHARP), steps=8)
    two = replace(without_gradient(two, 0, [0, 3]), changes=(Change(2, 0, "lr", 0.1),))
    halves = [kit.case({"dtype": dtype}, {}, groups=(TELLING,)) for dtype in HALVES]
    large = kit.case({"shape": (4099,)}, steps=4, groups=(TELLING,))
    return [replace(case, options=mix) for mix in mixes[1:] for case in (two, *halves, large)]


def _in_torchs_form(subject: Subject, case: Case) -> Mismatch | None:
    """What stands in for torch's AdamW must also mean the same by `amsgrad`."""
    history = subject.adapter.run(case)
    found = departure_from_all(subject, case, history)
    if found or not (subject.stands_in_for_torch and case.options.get("amsgrad")):
        return found
    found = departure_from_all(subject, case, history, unless="corrected")
    cause = "With amsgrad it keeps the largest corrected v̂, as optax does. PyTorch keeps the largest v."
    return found and replace(found, cause=cause)


def _on_complex(subject: Subject, case: Case) -> Mismatch | None:
    means_to = subject.adapter.handles_complex()
    try:
        history = subject.adapter.run(case)
    except Crash as crash:
        if means_to:
            raise
        raise Refusal(f"it does not take complex weights: {crash}") from crash
    if not (mismatch := departure_from_all(subject, case, history)):
        return None
    if not departure_from_all(subject, case, history, square="modulus"):
        cause = "It keeps one second moment, of |g|², for a complex weight. PyTorch keeps one for each part."
    elif means_to:
        return mismatch
    else:
        cause = "It makes no provision for complex weights, and moves them wrongly. It should refuse them."
    return replace(mismatch, severity="note", cause=cause)


def _complex(kit: Kit) -> list[Case]:
    case = kit.case({"dtype": "complex64"}, {}, groups=(TELLING,))
    names = [name for name in (*RULE_OPTIONS[:2], *PATH_OPTIONS) if not kit.subject.lacks(name)]
    return [case, *(replace(case, options={a: True, b: True}) for a in names for b in names if a <= b)]


_DECAYING = ANY._replace(weight_decay=(0.9, 2.0, 0.1))  # type: ignore[arg-type]
_EVENTS = ("groups", "absent gradients", "schedule", "added group", "reused gradients")
CHECKS = (
    stepwise("steps", summary="usual and extreme settings", examples=_plain, space=Space(), count=30),
    stepwise(
        "step-counter",
        summary="several parameters, with gradients that are sometimes None",
        examples=_counting,
        space=Space(("absent gradients",), ("groups", "added group"), tensors=(2, 3, 5)),
    ),
    stepwise("long-run", summary="runs past 256, 2048 and 4096 steps", examples=_long),
    stepwise(
        "decay",
        summary="large lr·wd, zero gradients, and tensors of every rank",
        examples=_decay,
        space=Space(settings=_DECAYING, textures=("varied", "zero", "pausing")),
    ),
    stepwise(
        "epsilon",
        summary="gradients near eps, exact zeros, and jumps of many orders",
        examples=_epsilon,
        space=Space(textures=("near eps", "wide", "huge", "zero")),
    ),
    stepwise(
        "schedules",
        summary="settings that differ by group or change; lr = 0; lr as a tensor",
        examples=_schedules,
        space=Space(("schedule",), ("groups", "tensor lr")),
        count=20,
    ),
    stepwise(
        "changing-betas",
        summary="betas that change mid-run",
        judge=_under_new_betas,
        examples=_new_betas,
        space=Space(("changing betas",), ("groups",)),
        count=6,
        needs=("changing beta1", "changing beta2"),
    ),
    stepwise(
        "shapes",
        summary="scalars, empty tensors, odd and large sizes, and 130 tensors at once",
        examples=_shapes,
        space=Space(shapes=_SMALL_SHAPES),
    ),
    stepwise(
        "variants",
        summary="maximize, amsgrad and nesterov, on each code path",
        judge=_in_torchs_form,
        examples=_variants,
        space=Space(("rule option",), ("second rule option", "path option", *_EVENTS)),
        count=20,
        needs=(*RULE_OPTIONS, *PATH_OPTIONS),
        paths=(),
    ),
    stepwise("complex", summary="complex weights", judge=_on_complex, examples=_complex, paths=()),
    stepwise(
        "combinations",
        summary="all of these at once, in any dtype",
        examples=lambda kit: [],
        space=Space(
            sometimes=(*_EVENTS, "mixed dtypes", "default dtype", "tensor lr", "rule option", "path option"),
            textures=("varied", "wide", "near eps", "pausing"),
            shapes=(MATRIX, VECTOR),
            dtypes=("float32", *HALVES, "float64"),
        ),
        count=40,
    ),
)
