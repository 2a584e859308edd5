"""Hypothesis draws the cases: their settings, shapes, dtypes and events.

Every choice is one of fewer than 100, so Hypothesis never mixes in constants from whatever modules happen to
be loaded, and one seed always gives the same cases.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import hypothesis
import numpy as np
from hypothesis import strategies as st

from bounds.testing import patterns
from bounds.testing.cases import Case, Change, Group, Layout
from bounds.testing.features import PATH_OPTIONS, RULE_OPTIONS
from bounds.testing.formats import HALVES
from bounds.testing.patterns import MATRIX, VECTOR, Texture

# Low betas leave no cancellation in 1 − β to allow for, so they show the smallest errors.
ANY = Group(
    lr=(0.1, 1e-3, 1.0, 0.37, 3e-5, 1e-8, 4.0, 0.0),  # type: ignore[arg-type]
    beta1=(0.9, 0.3, 0.0, 0.8, 0.5, 0.95, 0.99, 0.999),  # type: ignore[arg-type]
    beta2=(0.999, 0.6, 0.0, 0.95, 0.3, 0.9, 0.99, 0.997, 0.9999, 0.99999),  # type: ignore[arg-type]
    eps=(1e-8, 1e-3, 1e-6, 0.1, 1e-12, 3.0, 0.0),  # type: ignore[arg-type]
    weight_decay=(0.1, 0.0, 0.01, 0.9, 1e-4, 2.0),  # type: ignore[arg-type]
)
# What any optimizer at all can be asked to run at.
MILD = Group((0.1, 0.01, 0.03), (0.9, 0.6, 0.8), (0.999, 0.7, 0.95), (1e-8, 1e-3, 1e-6), (0.1, 0.0, 0.5))  # type: ignore[arg-type]
FLOAT16_EPS = 1e-3
USUAL_SHAPES = (MATRIX, VECTOR, (2, 3, 4, 3))
LAYOUTS: tuple[Layout, ...] = ("strided", "transposed", "offset", "columns", "channels_last")


@dataclass(frozen=True)
class Space:
    """What the cases of one check vary. `always` and `sometimes` are keys of `ADDITIONS`."""

    always: tuple[str, ...] = ()
    sometimes: tuple[str, ...] = ()
    settings: Group = ANY
    textures: tuple[Texture, ...] = ("varied", "wide", "pausing", "negative")
    shapes: tuple[tuple[int, ...], ...] = USUAL_SHAPES
    tensors: tuple[int, ...] = (1, 2, 3)
    steps: tuple[int, ...] = (3, 6, 12, 1, 24)
    dtypes: tuple[str, ...] = ()
    """Those that the user allows are used. With none, the first that the optimizer runs."""


@lru_cache(256)
def draw_cases(space: Space, count: int, seed: int) -> list[Case]:
    drawn: list[Case] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=count,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(st.data())
    def collect(data: st.DataObject) -> None:
        drawn.append(_case(_Picker(data, space), np.random.default_rng([seed, len(drawn)])))

    collect()
    return drawn


@dataclass(frozen=True)
class _Picker:
    data: st.DataObject
    space: Space

    def __call__(self, choices: Any) -> Any:
        return choices[self.data.draw(_index(len(choices)))]


@lru_cache
def _index(count: int) -> st.SearchStrategy[int]:
    return st.integers(0, count - 1)


def _case(pick: _Picker, rng: np.random.Generator) -> Case:
    space = pick.space
    wanted = [*space.always, *(name for name in space.sometimes if pick((False, True, False)))]
    count = max(pick(space.tensors), 2 if "groups" in wanted else 1)
    steps, dtypes = pick(space.steps), [pick(space.dtypes)] * count
    if "mixed dtypes" in wanted:
        dtypes = [pick(space.dtypes) for _ in dtypes]
    groups = [Group(*map(pick, space.settings)) for _ in range(pick((2, count)) if "groups" in wanted else 1)]
    groups = [group._replace(lr=_below_one(group)) for group in groups]
    if set(dtypes) == {"float16"}:
        groups = [group._replace(eps=max(group.eps, FLOAT16_EPS)) for group in groups]
    tensors = tuple(
        patterns.tensor(rng, steps, groups[g], pick(space.shapes), pick(space.textures), dtype, group=g)
        for g, dtype in zip(np.resize(range(len(groups)), count).tolist(), dtypes, strict=True)
    )
    case = Case(tensors, tuple(groups))
    for name, add in ADDITIONS.items():
        case = add(pick, case) if name in wanted else case
    return case


def _below_one(group: Group) -> float:
    """An lr at which the decay leaves something of the weight."""
    return group.lr if group.lr * group.weight_decay < 1 else 0.37


def without_gradient(case: Case, index: int, steps: Any) -> Case:
    gradients = case.tensors[index].gradients.copy()
    gradients[steps] = np.nan
    return case.with_tensor(index, gradients=gradients)


def added_at(case: Case, step: int) -> Case:
    """This case with its last group joining at `step`."""
    last = len(case.groups) - 1
    for index, tensor in enumerate(case.tensors):
        case = without_gradient(case, index, slice(step)) if tensor.group == last else case
    changes = tuple(change for change in case.changes if change.group != last or change.step >= step)
    return replace(case, added_at=step, changes=changes)


def _absences(pick: _Picker, case: Case) -> Case:
    for index in range(len(case.tensors)):
        step = pick(range(case.steps))
        case = without_gradient(case, index, pick([step, slice(step), slice(step, None, 2), slice(0)]))
    return case


def _changes(*names: str) -> Callable[[_Picker, Case], Case]:
    def add(pick: _Picker, case: Case) -> Case:
        changes = {}
        for _ in range(pick((2, 1, 4))):
            name, step, group = pick(names), pick(range(case.steps)[::-1]), pick(range(len(case.groups)))
            value = pick(
                [v for v in getattr(pick.space.settings, name)[::-1] if v <= 1 and (v or name != "eps")]
            )
            changes[step, group, name] = Change(step, group, name, value)
        # lr·wd stays below 1 whatever changes.
        groups = tuple(
            g._replace(lr=min(g.lr, 1.0), weight_decay=min(g.weight_decay, 0.9)) for g in case.groups
        )
        return replace(case, groups=groups, changes=(*case.changes, *changes.values()))

    return add


def _layouts(field: str) -> Callable[[_Picker, Case], Case]:
    def add(pick: _Picker, case: Case) -> Case:
        for index, tensor in enumerate(case.tensors):
            fitting = LAYOUTS[: 5 if len(tensor.shape) > 1 else 4]
            case = case.with_tensor(index, **{field: pick([*fitting, "dense"])})
        return case

    return add


def _option(names: tuple[str, ...]) -> Callable[[_Picker, Case], Case]:
    return lambda pick, case: replace(case, options={**case.options, pick(names): True})


def _scaler(pick: _Picker, case: Case) -> Case:
    overflows = tuple(sorted({pick(range(case.steps)) for _ in range(pick((1, 2, 0)))}))
    return replace(case, scaler=pick(("step", "unscale first")), overflows=overflows)


ADDITIONS: dict[str, Callable[[_Picker, Case], Case]] = {
    "absent gradients": _absences,
    "schedule": _changes("lr", "weight_decay", "lr", "eps"),
    "changing betas": _changes("beta1", "beta2"),
    "added group": lambda pick, c: added_at(c, pick(range(c.steps)[::-1])) if c.groups[1:] else c,
    "tensor lr": lambda _, c: replace(c, tensor_lr=True),
    "reused gradients": lambda _, c: replace(c, reused_gradients=True),
    "default dtype": lambda pick, c: replace(c, default_dtype=pick((*HALVES, "float64"))),
    "rule option": _option(RULE_OPTIONS),
    "second rule option": _option(RULE_OPTIONS[::-1]),
    "path option": _option(PATH_OPTIONS),
    "layout": _layouts("layout"),
    "gradient layout": _layouts("gradient_layout"),
    "resume": lambda pick, c: replace(c, resumed_at=pick(range(c.steps)[::-1])),
    "resumed layout": _layouts("resumed_layout"),
    "scaler": _scaler,
}
