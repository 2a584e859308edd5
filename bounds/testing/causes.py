"""A mismatch in words: what was seen, and its likely cause."""

import math
from collections.abc import Iterator
from contextlib import suppress

from bounds.testing.adapters.failures import Crash, Refusal
from bounds.testing.cases import Case
from bounds.testing.conventions import Convention
from bounds.testing.explanations import explanation
from bounds.testing.features import FEATURES, features_of
from bounds.testing.mismatches import Mismatch, departure
from bounds.testing.subject import Subject

_IMPLIED = {
    "groups": ("differing", "added", "group option"),
    "absent gradients": ("added",),
    "scaler": ("overflow",),
}


def seen(found: Mismatch) -> str:
    """
    >>> import numpy as np
    >>> from bounds.testing.cases import Group, Tensor
    >>> case = Case((Tensor(np.ones(1), np.ones((1, 1)), (1,)),), (Group(weight_decay=0.5),))
    >>> seen(Mismatch(case, 1, observed=0.855, expected=0.85, tolerance=1e-6))
    'After step 1 a weight is 0.855, and should be 0.85 ± 1e-06.'
    """
    if found.error:
        return f"It raises {found.error.rstrip('.')}."
    case = found.case
    what = {"weights": "a weight", "loss": "the returned loss", "memory": "memory beside the view"}
    noun = f"After step {found.frame or case.steps} {what.get(case.watch, 'the gradient')}"
    digits = next(
        n
        for n in (4, 7, 10, 17)
        if n == 17
        or abs(found.observed - found.expected) > 10 ** (2 - n) * abs(found.expected)
        or not math.isfinite(found.observed)
        or found.relation == "different"
    )
    observed, expected = f"{found.observed:.{digits}g}", f"{found.expected:.{digits}g}"
    wanted = {
        "equal": f"should be {expected}" + f" ± {found.tolerance:.1g}" * (found.tolerance > 0),
        "at most": f"should be at most {expected}",
        "different": "is the same with the option off",
        "finite": "should be finite",
    }
    text = f"{found.measure[0] if found.measure else noun} is {observed}, and {wanted[found.relation]}."
    return text[0].upper() + text[1:]


def likely_cause(subject: Subject, found: Mismatch, minimal: bool) -> str:
    """What the judge knows, or else what shrinking could not take out, and what would explain the numbers."""
    if found.cause:
        return found.cause
    names = features_of(found.case)
    names = [n for n in names if not any(other.startswith(_IMPLIED.get(n, ())) for other in names)]
    conditions = [*(FEATURES[name].condition for name in names), *_conditions(subject, found)]
    opening = "It happens only when" if minimal else "It happens when"
    sentences = [f"{opening} {_listed(conditions)}." if conditions else "It happens in the plainest case."]
    slip = explanation(subject, found)
    sentences += [slip] if slip else dict.fromkeys(FEATURES[name].advice for name in names)
    if not slip and found.before is not None:
        sentences.append(_size(found))
    return " ".join(filter(None, sentences))


def _conditions(subject: Subject, found: Mismatch) -> Iterator[str]:
    case, tensor = found.case, found.case.tensors[found.tensor]
    group, g = case.groups[tensor.group], abs(tensor.gradients[~tensor.absent])
    if len(case.tensors) > len(case.groups):
        yield f"there are {len(case.tensors)} parameters"
    if dtypes := sorted({each.dtype for each in case.tensors} - {subject.dtype}):
        yield f"a parameter is {' or '.join(dtypes)}"
    if shapes := [each.shape for each in case.tensors if each.shape != (1,)]:
        yield f"a parameter has a shape like {max(shapes, key=math.prod)}"
    elif found.rule and not _fails_on(subject, found.rule, case.each(shape=(1, 1))):
        yield "a parameter has one dimension"
    if (steps := found.frame or case.steps) > 1:
        yield f"the run reaches step {steps}"
    if g.size and not g.all():
        yield "a gradient is zero"
    elif g.size and (g.min() < 1e-2 or g.max() > 1e2):
        yield f"a gradient is of size {g.min() if g.min() < 1e-2 else g.max():.0e}"
    if group.weight_decay:
        yield "there is weight decay"
    for name, value in list(group._asdict().items())[:-1]:
        if value != group._field_defaults[name] and len(case.groups) == 1:
            yield f"{name} is {value:g}"


def _fails_on(subject: Subject, rule: Convention, case: Case) -> bool:
    with suppress(Refusal, Crash):
        return bool(departure(rule, case, subject.adapter.run(case), subject.tolerance))
    return True


def _size(found: Mismatch) -> str:
    assert found.before is not None
    move, right = found.observed - found.before, found.expected - found.before
    if not math.isfinite(move):
        return "It probably divides by zero, or overflows."
    if not move or not right:
        return "The weight should not have moved." if move else "The weight did not move."
    error = move / right - 1
    return (
        f"The move is {move / right:.3g} times the right one."
        if abs(error) > 0.05
        else f"The move is off by a factor of 1 {'+−'[error < 0]} {abs(error):.2g}."
    )


def _listed(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if items[1:] else items[0]
