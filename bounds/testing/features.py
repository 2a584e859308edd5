"""What a case may have beyond the plainest run, and how to take each thing out again.

One table serves three ends. A feature that an optimizer lacks is taken out of its cases. Shrinking takes out
every feature that it can. And those that it cannot are the likely cause.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bounds.testing.cases import Case, Group

RULE_OPTIONS = ("maximize", "amsgrad", "nesterov")
PATH_OPTIONS = ("foreach", "fused", "capturable")
_MISREAD = "A setting is probably read from the defaults, or from another group."


class Feature(NamedTuple):
    present: Callable[[Case], Any]
    removed: Callable[[Case], Case]
    condition: str
    """Completes "It happens only when …"."""
    advice: str = ""


def _field(name: str, plain: Any, condition: str, advice: str) -> Feature:
    return Feature(
        lambda c: getattr(c, name) != plain, lambda c: replace(c, **{name: plain}), condition, advice
    )


def _layout(name: str, plain: Any, condition: str) -> Feature:
    return Feature(
        lambda c: any(getattr(tensor, name) != plain for tensor in c.tensors),
        lambda c: c.each(**{name: plain}),
        condition,
        "Memory is probably walked in storage order, or a copy is updated in place of the view.",
    )


def _option(name: str) -> Feature:
    return Feature(
        lambda c: name in c.options,
        lambda c: replace(c, options={key: on for key, on in c.options.items() if key != name}),
        f"`{name}` is set",
    )


def _changing(name: str) -> Feature:
    return Feature(
        lambda c: any(change.setting == name for change in c.changes),
        lambda c: replace(c, changes=tuple(change for change in c.changes if change.setting != name)),
        f"{name} changes between steps",
        "A setting is probably read once and kept, or worked into the state.",
    )


def _differing(name: str) -> Feature:
    return Feature(
        lambda c: len({getattr(group, name) for group in c.groups}) > 1,
        lambda c: replace(
            c, groups=tuple(g._replace(**{name: getattr(c.groups[0], name)}) for g in c.groups)
        ),
        f"{name} differs between groups",
        _MISREAD,
    )


def _one_group(case: Case) -> Case:
    changes = tuple(change for change in case.changes if change.group == 0)
    return replace(case.each(group=0), groups=case.groups[:1], changes=changes, added_at=None)


def _all_present(case: Case) -> Case:
    tensors = tuple(replace(t, gradients=np.nan_to_num(t.gradients, nan=1.0)) for t in case.tensors)
    return replace(case, tensors=tensors, added_at=None)


FEATURES = {
    **{name: _option(name) for name in (*RULE_OPTIONS, *PATH_OPTIONS)},
    "groups": Feature(lambda c: len(c.groups) > 1, _one_group, "there are several parameter groups"),
    "group option": _field(
        "last_group_only",
        False,
        "only one group has that option",
        _MISREAD,
    ),
    **{f"differing {name}": _differing(name) for name in Group._fields},
    **{f"changing {name}": _changing(name) for name in Group._fields},
    "added group": _field("added_at", None, "a group is added mid-run", "Its steps must count from 1."),
    "absent gradients": Feature(
        lambda c: any(tensor.absent.any() for tensor in c.tensors),
        _all_present,
        "a gradient is None",
        "Such a step must leave that parameter's weights, moments and step count alone.",
    ),
    "reused gradients": _field(
        "reused_gradients",
        False,
        "each gradient is written into the last one's memory",
        "The state probably holds the gradient's own tensor, not a copy.",
    ),
    "tensor lr": _field("tensor_lr", False, "lr is a tensor", "The tensor is probably changed in place."),
    "default dtype": _field(
        "default_dtype",
        None,
        "the default dtype is not float32",
        "A step counter, a scalar or a buffer is probably made without a dtype.",
    ),
    "layout": _layout("layout", "dense", "a parameter is not a whole dense tensor"),
    "gradient layout": _layout("gradient_layout", "dense", "a gradient is not a whole dense tensor"),
    "resumed layout": _layout("resumed_layout", None, "the resumed parameter has another layout"),
    "resume": _field(
        "resumed_at",
        None,
        "the run resumes from a saved state",
        "Part of the state is probably left out, reset, or cast to a narrower dtype on the way.",
    ),
    "saving": _field("saving", False, "the state is saved before a step", "Saving it must not change it."),
    "fork": _field("forked_at", None, "a second optimizer loads the live state", ""),
    "closure": _field(
        "closure",
        None,
        "`step` is given a closure",
        "It must be called first, with gradients enabled, and its loss returned.",
    ),
    "overflow": _field(
        "overflows", (), "a scaled gradient overflows", "That step must change neither weights nor state."
    ),
    "scaler": _field("scaler", None, "a GradScaler scales the gradients", ""),
}


def features_of(case: Case) -> list[str]:
    return [name for name, feature in FEATURES.items() if feature.present(case)]
