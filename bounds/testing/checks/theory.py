"""Does it keep to the theorems about its rule? Every limit comes from the calculator."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from bounds.calculator.computing import compute
from bounds.runs import NOISES, Problem, Trace, problems
from bounds.runs.coverage import Coverage, cover
from bounds.statements.rules import Rule
from bounds.testing.adapters.failures import Refusal
from bounds.testing.cases import Case, Group, Quadratic, Tensor
from bounds.testing.checks.check import USUAL, Check, Kit
from bounds.testing.formats import HALVES, Array
from bounds.testing.mismatches import Mismatch, located
from bounds.testing.patterns import MATRIX
from bounds.testing.reference import arithmetic_of, predict
from bounds.testing.subject import Subject

_RUNS = ((1000, 0.02), (500, 0.0))  # K and σ², each far from vacuous. With no noise, θ = β = 0.
theory = partial(Check, section="theory", shrinks=False, paths=())


def _limit(theorem: str, group: Group, **more: float) -> float:
    """The least ε is the worst, and the limits do not depend on it."""
    settings = {**group._asdict(), "eps": 1e-30}
    return float(compute(**settings, **more).bounds[theorem].value)


def _rounding(subject: Subject, case: Case, x: Array) -> Array:
    assert subject.rule
    arithmetic = arithmetic_of(case.tensors[0].dtype, subject.tolerance)
    return predict(subject.rule, case, 0, x[:-1], arithmetic).tolerance


def _update_size(subject: Subject, case: Case) -> Mismatch | None:
    (x,), group = subject.adapter.run(case), case.groups[0]
    kept, limit = 1 - group.lr * group.weight_decay, group.lr * _limit("update-size", group)
    found = located(
        case, 0, abs(x[1:] - kept * x[:-1]), limit, _rounding(subject, case, x), relation="at most"
    )
    if not found:
        return None
    new, old = (f"history[{frame}][0][{found.index}]" for frame in (found.frame, found.frame - 1))
    move = f"abs({new} - {kept} * {old})"
    cause = "No gradients can move a weight by more than ηR under this rule (theorem update-size)."
    return replace(found, measure=(f"the move at step {found.frame}, beside the decay,", move), cause=cause)


def _steep(kit: Kit) -> list[Case]:
    """Gradients that grow by β/θ at each step come nearest to R."""
    groups = [USUAL, USUAL._replace(beta2=0.95), USUAL._replace(beta1=0.5, beta2=0.5)]
    cases = [kit.case(groups=(group,), steps=40, texture="wide") for group in groups]
    for group in groups:
        growing = Tensor(np.zeros(1), (group.beta2 / group.beta1) ** np.c_[:40], MATRIX, kit.subject.dtype)
        cases.append(Case((growing,), (group,)))
    return cases


def _iterates(subject: Subject, case: Case) -> Mismatch | None:
    (x,), group = subject.adapter.run(case), case.groups[0]
    theorem = "iterate-bound" if group.weight_decay else "iterate-drift"
    steps = np.unique(np.geomspace(1, case.steps, 8).round().astype(int))
    limits = np.full((case.steps, 1), np.inf)
    limits[steps - 1, 0] = [_limit(theorem, group, K=int(K), x1_max=abs(x[0]).max()) for K in steps]
    found = located(
        case, 0, abs(x[1:]), limits, _rounding(subject, case, x).cumsum(axis=0), relation="at most"
    )
    if not found:
        return None
    size = (
        f"the size of a weight after step {found.frame}",
        f"abs(history[{found.frame}][0][{found.index}])",
    )
    return replace(found, measure=size, cause=f"No gradients can take a weight this far (theorem {theorem}).")


def _pushed(kit: Kit) -> list[Case]:
    """A steady push. With θ = β, R is 1 and the limit tends to 1/λ, which a run with no decay passes."""
    tensor = Tensor(np.array([0.5, -0.5]), np.tile([-4.0, 4.0], (100, 1)), MATRIX, kit.subject.dtype)
    return [
        Case((tensor,), (USUAL._replace(beta1=0.5, beta2=0.5, weight_decay=each),)) for each in (0.5, 0.0)
    ]


@cache
def _setting(rule: Rule, K: int, sigma: float) -> tuple[Problem, Coverage]:
    problem, noise = problems.quadratic(d=1), replace(NOISES["rademacher"], variance=sigma**2)
    return problem, cover(problem, noise, rule, None, K, 1, {})


def _quadratics(kit: Kit) -> list[Case]:
    """Each coordinate is one replica of a noisy one-dimensional quadratic, at the theorem's settings."""
    rule, cases = kit.subject.rule, []
    assert rule and rule.stated
    for K, variance in _RUNS:
        problem, coverage = _setting(rule.stated, K, sigma := variance**0.5)
        lr, one_minus_theta, one_minus_beta, epsilon, decay = coverage.settings
        eps = epsilon if rule.eps == "inside unsquared" else epsilon**0.5
        group = Group(lr, 1 - one_minus_theta, 1 - one_minus_beta, eps, decay)
        tensor = Tensor(problem.x1, np.tile(problem.gradient(np.zeros(1)), (K, 1)), MATRIX, kit.subject.dtype)
        seed = int(kit.rng.integers(10**6))
        cases.append(Case((tensor,), (group,), quadratic=Quadratic(problem.L, sigma), seed=seed))
    return cases


def _converges(subject: Subject, case: Case) -> Mismatch | None:
    assert subject.rule and subject.rule.stated and case.quadratic
    if subject.dtype in HALVES:
        raise Refusal(f"{subject.dtype} is too coarse for the theorem's step size")
    problem, coverage = _setting(subject.rule.stated, case.steps, case.quadratic.sigma)
    assert coverage.bound
    (x,) = subject.adapter.run(case)
    if found := located(case, 0, x[1:], 0, np.finfo(float).max, relation="finite"):
        return found
    sizes = abs(problem.gradient(x[:-1, :, None]))[..., 0]
    ends, l1 = np.array([1, case.steps]), np.stack([sizes[0], sizes.mean(axis=0)])
    verdict = coverage.verdict(Trace(ends, l1, x[ends], x[-1, :1], float(abs(x[:-1]).max())))
    if verdict.word == "within":
        return None
    if verdict.word != "violated":
        raise Refusal(f"{verdict.word}: {verdict.reason}")
    found = Mismatch(
        case, relation="at most", cause=f"Theorem {coverage.bound.theorem.id}: {verdict.reason}."
    )
    if sizes.mean() > coverage.bound.value:
        gradients = f"{problem.L} * np.array(history)[:-1, 0] + GRADIENTS[0][0]"
        measure = ("the mean of |∇f| over the run", f"abs({gradients}).mean()")
        return replace(found, observed=sizes.mean(), expected=coverage.bound.value, measure=measure)
    limit = next(claim.rhs for claim in coverage.bound.theorem.claims[1:])
    decay = case.groups[0].weight_decay
    measure = ("λ times the largest weight", f"{decay} * abs(np.array(history)[:-1]).max()")
    return replace(
        found, observed=decay * abs(x[:-1]).max(), expected=coverage.bound.at.upper(limit), measure=measure
    )


CHECKS = (
    theory(
        "update-size",
        summary="no step is longer than ηR, beside the decay",
        judge=_update_size,
        examples=_steep,
    ),
    theory(
        "iterates",
        summary="the weights stay within their limit, which tends to R/λ",
        judge=_iterates,
        examples=_pushed,
    ),
    theory(
        "convergence",
        summary="at the theorem's settings, its bound holds and ‖x‖∞ < 1/λ",
        judge=_converges,
        examples=_quadratics,
    ),
)
