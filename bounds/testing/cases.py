"""A case: all that is done to an optimizer in one run, as plain data that no framework owns."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from bounds.testing.formats import Array

Layout = Literal["dense", "transposed", "channels_last", "strided", "columns", "offset"]
PADDING = 7.0
"""What the memory beside a view holds."""


class Group(NamedTuple):
    """The settings of one parameter group."""

    lr: float = 0.1
    beta1: float = 0.9
    beta2: float = 0.999
    eps: float = 1e-8
    weight_decay: float = 0.0


class Change(NamedTuple):
    """Just before `step`, which counts from 0, one setting of one group takes a new value."""

    step: int
    group: int
    setting: str
    value: float


class Quadratic(NamedTuple):
    """Adds L·x and noise of ±σ to each gradient."""

    L: float
    sigma: float


@dataclass(frozen=True, eq=False)
class Tensor:
    """One parameter. `start` and each row of `gradients` are repeated to fill `shape`.

    Each column is a case of its own for a rule that treats coordinates alike. A row of NaN is a step with no
    gradient. The two parts of a complex number take two columns.
    """

    start: Array
    gradients: Array
    shape: tuple[int, ...]
    dtype: str = "float32"
    group: int = 0
    layout: Layout = "dense"
    gradient_layout: Layout = "dense"
    resumed_layout: Layout | None = None

    @property
    def size(self) -> int:
        """How many real numbers it holds."""
        return math.prod(self.shape) * (2 if self.dtype == "complex64" else 1)

    @property
    def absent(self) -> Any:
        """For each step, whether the gradient is None."""
        return np.isnan(self.gradients[:, 0])

    def filled(self, pattern: Array) -> Array:
        return pattern[..., np.arange(self.size) % pattern.shape[-1]]


@dataclass(frozen=True, eq=False)
class Case:
    """A run. `features.FEATURES` says in words what each field beyond the first two does."""

    tensors: tuple[Tensor, ...]
    groups: tuple[Group, ...]
    changes: tuple[Change, ...] = ()
    options: Mapping[str, bool] = field(default_factory=dict)
    last_group_only: bool = False
    """Whether the options that change the rule are set in the last group alone."""
    default_dtype: str | None = None
    tensor_lr: bool = False
    reused_gradients: bool = False
    negated: bool = False
    separate: bool = False
    closure: Literal["passed", "called"] | None = None
    scaler: Literal["step", "unscale first"] | None = None
    overflows: tuple[int, ...] = ()
    """The steps that a gradient scaler has to skip. With no scaler, they are left out."""
    added_at: int | None = None
    """When the last group joins. Its gradients are absent until then."""
    resumed_at: int | None = None
    forked_at: int | None = None
    saving: bool = False
    quadratic: Quadratic | None = None
    seed: int = 0
    watch: Literal["weights", "loss", "memory", "gradients"] = "weights"
    """What a run records: the first two as it goes, and the others at its end."""

    @property
    def steps(self) -> int:
        return len(self.tensors[0].gradients)

    def settings(self, group: int) -> Array:
        """One row of `Group`'s fields for each step."""
        rows = np.tile(np.array(self.groups[group], float), (self.steps, 1))
        for change in sorted(self.changes):
            if change.group == group:
                rows[change.step :, Group._fields.index(change.setting)] = change.value
        return rows

    def is_new_at(self, step: int) -> bool:
        """Whether `step` brings anything but one more gradient."""
        events = (self.added_at, self.resumed_at, self.forked_at, *(change.step for change in self.changes))
        return step in (0, *events) or any(
            tensor.absent[step - 1 : step + 1].any() for tensor in self.tensors
        )

    def each(self, **fields: Any) -> "Case":
        """This case with the same `fields` in every tensor."""
        return replace(self, tensors=tuple(replace(tensor, **fields) for tensor in self.tensors))

    def with_tensor(self, index: int, **fields: Any) -> "Case":
        changed = replace(self.tensors[index], **fields)
        return replace(self, tensors=(*self.tensors[:index], changed, *self.tensors[index + 1 :]))

    def only_tensors(self, indices: Iterable[int]) -> "Case":
        """This case with some of its tensors, and the groups that they are in."""
        tensors = [self.tensors[index] for index in indices]
        used = sorted({tensor.group for tensor in tensors})
        return replace(
            self,
            tensors=tuple(replace(tensor, group=used.index(tensor.group)) for tensor in tensors),
            groups=tuple(self.groups[group] for group in used),
            changes=tuple(c._replace(group=used.index(c.group)) for c in self.changes if c.group in used),
            added_at=self.added_at if len(self.groups) - 1 in used[1:] else None,
        )

    def without_steps(self, first: int, stop: int) -> "Case":
        """This case with the steps from `first` up to `stop` cut out, and later events brought forward."""
        left = self.steps - (stop - first)

        def moved(step: int | None) -> Any:
            step = step if step is None or step < first else max(first, step - (stop - first))
            return step if step is not None and step < left else None

        changes = [change._replace(step=moved(change.step)) for change in self.changes]
        return replace(
            self,
            tensors=tuple(
                replace(t, gradients=np.delete(t.gradients, slice(first, stop), 0)) for t in self.tensors
            ),
            changes=tuple(change for change in changes if change.step is not None),
            overflows=tuple(moved(step) for step in self.overflows if not first <= step < stop),
            added_at=moved(self.added_at),
            resumed_at=moved(self.resumed_at),
            forked_at=moved(self.forked_at),
        )
