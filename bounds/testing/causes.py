"""A mismatch in words: what was seen, and its likely cause."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from bounds.testing import conventions
from bounds.testing.adapters.base import Crash, Refusal
from bounds.testing.cases import Case
from bounds.testing.conventions import Convention
from bounds.testing.features import FEATURES, features_of
from bounds.testing.formats import HALVES, stored
from bounds.testing.mismatches import Mismatch, departure
from bounds.testing.reference import arithmetic_of, predict
from bounds.testing.subject import Subject

_IMPLIED = {"groups": ("differing", "added"), "absent gradients": ("added",), "scaler": ("overflow",)}
_COUNTERS = {127: "int8", 255: "uint8", 256: "bfloat16", 2048: "float16", 32767: "int16"}


def seen(found: Mismatch) -> str:
    """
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
    explanation = _explanation(subject, found)
    sentences += [explanation] if explanation else dict.fromkeys(FEATURES[name].advice for name in names)
    if not explanation and found.before is not None:
        sentences.append(_size(found))
    if (
        not explanation
        and found.rule
        and not subject.tolerance
        and max(t.size for t in found.case.tensors) >= 256
    ):
        sentences.append("If it quantises the moments of large tensors, state a tolerance.")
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
    if case.steps > 1:
        yield f"the run reaches step {case.steps}"
    if g.size and not g.all():
        yield "a gradient is zero"
    elif g.size and (g.min() < 1e-2 or g.max() > 1e2):
        yield f"a gradient is of size {g.min() if g.min() < 1e-2 else g.max():.0e}"
    if group.weight_decay:
        yield "there is weight decay"
    for name, value in list(group._asdict().items())[:-1]:
        if value != group._field_defaults[name] and len(case.groups) == 1:
            yield f"{name} is {value:g}"


def _explanation(subject: Subject, found: Mismatch) -> str:
    """One change to the rule or to a setting under which the run would have been right."""
    if not found.rule:
        return ""
    with suppress(Refusal, Crash):
        history = subject.adapter.run(found.case)
        for words, rule, case in _suspects(found.rule, found.case):
            arithmetic = arithmetic_of(case.tensors[found.tensor].dtype, subject.tolerance)
            expected, room = predict(rule, case, found.tensor, history[found.tensor][:-1], arithmetic)
            at = (found.frame - 1, found.index)
            if math.isfinite(found.observed):
                if room[at] < abs(found.observed - found.expected) and not departure(
                    rule, case, history, subject.tolerance
                ):
                    return f"It acts as if {words}."
            elif not math.isfinite(expected[at]):
                return f"It acts as if {words}."
    if 1 in (stored(beta, found.case.tensors[found.tensor].dtype) for beta in found.case.groups[0][1:3]):
        return "A beta is probably rounded to the parameter's dtype, where it is 1."
    if stalled := [dtype for most, dtype in _COUNTERS.items() if most < found.frame <= 1.6 * most]:
        return f"The step counter is probably held in {stalled[-1]}, which cannot count this far."
    return ""


def _suspects(rule: Convention, case: Case) -> Iterator[tuple[str, Convention, Case]]:
    in_play = {case.default_dtype, *(tensor.dtype for tensor in case.tensors)}
    for dtype in sorted(HALVES, key=lambda dtype: dtype not in in_play):
        for name in ("beta2", "beta1", "eps", "lr", "weight_decay"):
            groups = tuple(g._replace(**{name: float(stored(getattr(g, name), dtype))}) for g in case.groups)
            yield f"{name} were rounded to {dtype}", rule, replace(case, groups=groups)
    if case.changes:
        yield "the change of setting were ignored", rule, replace(case, changes=())
    for name, (key, value, words) in conventions.MODIFIERS.items():
        yield f"it had the rule {name} here: {words}", replace(rule, **{key: value}), case  # type: ignore[arg-type]
    yield "eps were left out", rule, replace(case, groups=tuple(g._replace(eps=0.0) for g in case.groups))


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
