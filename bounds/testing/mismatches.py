"""A mismatch: one number of one run that is not what it should be. And the search for one, against a rule."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from bounds.testing.cases import Case
from bounds.testing.conventions import Convention
from bounds.testing.formats import Array
from bounds.testing.reference import Arithmetic, arithmetic_of, predict

Severity = Literal["fault", "note"]


@dataclass(frozen=True)
class Mismatch:
    """Entry `index` of tensor `tensor` is `observed` at frame `frame`, which is after that many steps.

    With `error`, the run raised instead. `expected` comes from `rule`, from the run `control`, or is fixed.
    """

    case: Case
    frame: int = 0
    tensor: int = 0
    index: int = 0
    observed: float = np.nan
    expected: float = np.nan
    tolerance: float = 0.0
    relation: Literal["equal", "different", "at most", "finite"] = "equal"
    before: float | None = None
    """The weight before the step, if `expected` was worked out from it."""
    rule: Convention | None = None
    control: Case | None = None
    error: str | None = None
    severity: Severity = "fault"
    cause: str = ""
    """The cause, if the judge knows it."""
    measure: tuple[str, str] | None = None
    """If `observed` is not one entry: what it is in words, and as an expression in `history`."""


def located(
    case: Case, tensor: int, observed: Array, expected: Any, tolerance: Any, **more: Any
) -> Mismatch | None:
    """The worst entry of the first row in which `observed` is beyond a finite `tolerance` of `expected`.

    Row i is frame i + 1, unless the case records only its end.
    """
    expected, tolerance = (np.broadcast_to(each, observed.shape) for each in (expected, tolerance))
    with np.errstate(all="ignore"):
        error = observed - expected if more.get("relation") == "at most" else abs(observed - expected)
        wrong = ~(error <= tolerance) & np.isfinite(tolerance) & np.isfinite(expected)
        if not wrong.any():
            return None
        row = int(wrong.any(axis=1).argmax())
        excess = np.nan_to_num(error[row] / tolerance[row], nan=np.inf)
    index = int(np.where(wrong[row], excess, -1).argmax())
    found = (float(each[row, index]) for each in (observed, expected, tolerance))
    return Mismatch(case, row + (case.watch in ("weights", "loss")), tensor, index, *found, **more)  # type: ignore[arg-type]


def earliest(mismatches: list[Mismatch | None]) -> Mismatch | None:
    return min(filter(None, mismatches), key=lambda mismatch: mismatch.frame, default=None)


def departure(
    rule: Convention, case: Case, history: list[Array], tolerance: float, arithmetic: Arithmetic | None = None
) -> Mismatch | None:
    """Where the weights in `history` first leave `rule`, by more than rounding explains."""
    found = []
    for index, (tensor, x) in enumerate(zip(case.tensors, history, strict=True)):
        prediction = predict(rule, case, index, x[:-1], arithmetic or arithmetic_of(tensor.dtype, tolerance))
        mismatch = located(case, index, x[1:], *prediction, rule=rule)
        found.append(mismatch and replace(mismatch, before=float(x[mismatch.frame - 1, mismatch.index])))
    return earliest(found)
