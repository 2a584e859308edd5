"""Make a failing case as small and as plain as it can be while it still fails in the same way.

Hypothesis could shrink only the cases that it drew, and only towards earlier choices. Working on the case
itself also serves the fixed examples, and reaches single numbers.
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from bounds.testing.adapters.failures import Refusal
from bounds.testing.cases import Case, Group, Layout, Tensor
from bounds.testing.features import FEATURES
from bounds.testing.formats import Array
from bounds.testing.mismatches import Mismatch

PLAIN = Group()
_WORK = 24_000  # steps in all, with each run counted as at least 20: a limit that every machine meets alike

Pass = Callable[[Mismatch], Iterator[Case]]


def shrunk(
    found: Mismatch, verdict: Callable[[Case], Mismatch | None], dtype: str, deadline: float
) -> tuple[Mismatch, bool]:
    """The smallest mismatch reached, and whether nothing more could be taken from it."""
    passes: list[Pass] = [_later_steps, _tensors, _features, _columns, _shapes, lambda m: _dtypes(m, dtype)]
    passes += [_settings, _gradients, _steps, _starts]
    work, idle = 0, 0
    # Plainer numbers are not worth it if they leave the fault barely visible.
    floors: dict[Pass, float] = dict.fromkeys(
        [_columns, _gradients, _starts], min(_visibility(found) / 4, 100)
    )
    while True:
        for simplifications in passes:
            idle += 1
            candidates = simplifications(found)
            while case := next(candidates, None):
                work += max(20, case.steps * len(case.tensors) // 2)
                if work > _WORK or time.monotonic() > deadline:
                    return found, False
                with suppress(Refusal):
                    new = verdict(case)
                    floor = min(floors.get(simplifications, 0), _visibility(found) / 2)
                    if new and _kind(new) == _kind(found) and _visibility(new) >= floor:
                        found, idle, candidates = new, 1, simplifications(new)
            if idle >= len(passes):
                return found, True


def _kind(mismatch: Mismatch) -> tuple[object, ...]:
    return mismatch.severity, (mismatch.error or "").partition(":")[0]


def _visibility(mismatch: Mismatch) -> float:
    """The error as a multiple of the tolerance."""
    error = abs(mismatch.observed - mismatch.expected)
    return error / mismatch.tolerance if mismatch.tolerance and not math.isnan(error) else math.inf


def _later_steps(found: Mismatch) -> Iterator[Case]:
    if 0 < found.frame < found.case.steps:
        yield found.case.without_steps(found.frame, found.case.steps)


def _tensors(found: Mismatch) -> Iterator[Case]:
    count = len(found.case.tensors)
    if count > 1:
        yield found.case.only_tensors([found.tensor])
        for size in _halvings(count // 2):
            for first in range(0, count, size)[:4]:
                yield found.case.only_tensors([i for i in range(count) if not first <= i < first + size])


def _features(found: Mismatch) -> Iterator[Case]:
    case = found.case
    yield from (feature.removed(case) for feature in FEATURES.values() if feature.present(case))
    if len(case.changes) > 1:
        yield from (replace(case, changes=tuple(c for c in case.changes if c != one)) for one in case.changes)


def _columns(found: Mismatch) -> Iterator[Case]:
    for index, tensor in _few(found):
        count = len(tensor.start)
        own = found.index % count if index == found.tensor else 0
        for columns in ([own], [own, (own + 1) % count], *(range(n) for n in _halvings(count - 1)[::-1])):
            if len(columns) < count:
                yield found.case.with_tensor(
                    index, start=tensor.start[columns], gradients=tensor.gradients[:, columns]
                )


def _shapes(found: Mismatch) -> Iterator[Case]:
    case = found.case
    if any(tensor.shape != (1,) for tensor in case.tensors[1:]) and not any(
        _laid_out(t) for t in case.tensors
    ):
        yield case.each(shape=(1,))
    for index, tensor in _few(found):
        shape, size = tensor.shape, math.prod(tensor.shape)
        shapes = [
            (1,),
            (2,),
            (1, 1),
            (2, 2),
            (size,),
            *(shape[:axis] + shape[axis + 1 :] for axis in range(len(shape))),
        ]
        shapes += [
            (*shape[:axis], side - cut, *shape[axis + 1 :])
            for axis, side in enumerate(shape)
            for cut in _halvings(side - 1)
        ]
        for smaller in dict.fromkeys(shapes):
            if (
                smaller
                and _bulk(smaller) < _bulk(shape)
                and (len(smaller) > 1 or "channels_last" not in _laid_out(tensor))
            ):
                yield case.with_tensor(index, shape=smaller)


def _bulk(shape: tuple[int, ...]) -> tuple[bool, int, int]:
    """One entry in one dimension is plainer than none, or than a scalar."""
    return shape != (1,), math.prod(shape), len(shape)


def _laid_out(tensor: Tensor) -> set[Layout]:
    return {tensor.layout, tensor.gradient_layout, tensor.resumed_layout or "dense"} - {"dense"}


def _dtypes(found: Mismatch, dtype: str) -> Iterator[Case]:
    return (found.case.with_tensor(i, dtype=dtype) for i, tensor in _few(found) if tensor.dtype != dtype)


def _steps(found: Mismatch) -> Iterator[Case]:
    steps = found.case.steps
    for size in _halvings(steps - 1):
        for first in dict.fromkeys([0, steps - size, *(range(steps - size) if steps <= 12 else [1])]):
            yield found.case.without_steps(first, first + size)


def _gradients(found: Mismatch) -> Iterator[Case]:
    for index, tensor in _few(found):
        g = tensor.gradients
        last_only = np.where(np.arange(len(g))[:, None] == len(g) - 1, 1.0, 0.0)
        for plainer in _plainer(g, np.ones_like(g), last_only + 0 * g, np.zeros_like(g), np.sign(g)):
            yield found.case.with_tensor(index, gradients=np.where(np.isnan(g), np.nan, plainer))


def _starts(found: Mismatch) -> Iterator[Case]:
    for index, tensor in _few(found):
        x = tensor.start
        yield from (
            found.case.with_tensor(index, start=each) for each in _plainer(x, np.ones_like(x), 0 * abs(x))
        )


def _plainer(values: Array, *plainest: Array) -> Iterator[Array]:
    """Ever less plain stand-ins for `values`, up to the first that they already are."""
    known = ~np.isnan(values)
    with np.errstate(all="ignore"):
        powers = np.nan_to_num(np.sign(values) * 10.0 ** np.round(np.log10(abs(values))))
    rounded = (np.vectorize(lambda x, n=n: float(f"{x:.{n}g}"))(values) for n in (1, 3))
    for candidates in (plainest, [powers], rounded):
        for candidate in candidates:
            if np.allclose(candidate[known], values[known], rtol=1e-12, atol=0):
                return
            yield candidate


def _settings(found: Mismatch) -> Iterator[Case]:
    case = found.case
    for name, plain in PLAIN._asdict().items():
        for value in dict.fromkeys(getattr(group, name) for group in case.groups):
            if value != plain:
                groups = (
                    g._replace(**{name: plain}) if getattr(g, name) == value else g for g in case.groups
                )
                yield replace(case, groups=tuple(groups))


def _few(found: Mismatch) -> list[tuple[int, Tensor]]:
    """The tensors to work on one by one: the failing one, and the first few."""
    return [(i, t) for i, t in enumerate(found.case.tensors) if i < 3 or i == found.tensor]


def _halvings(n: int) -> list[int]:
    return [n >> shift for shift in range(max(n, 0).bit_length())]
