"""A calculator result as a short statement to quote."""

from collections.abc import Iterator

import sympy

from bounds.calculator.bound import Bound, parts
from bounds.calculator.computing import PARAMETERS, Result
from bounds.calculator.intervals import Side
from bounds.display.amounts import Parts, amount, given, listed
from bounds.display.document import Code, Document, Heading, Line, Table
from bounds.statements import CONVERGENCE, Assumption
from bounds.statements import symbols as s
from bounds.statements.baselines import FROZEN
from bounds.statements.poster import ADAMW, ADAMW_LOW_NOISE
from bounds.statements.rules import RULES
from bounds.statements.sources import Source

Blocks = Iterator[Heading | Table | Line]

_OTHER_SIDE: dict[Side, Side] = {"upper": "lower", "lower": "upper", "nearest": "nearest"}
_NEAR_ONE = 1e-3


def statement(result: Result) -> Document:
    if result.inputs.shape is not None:
        return Document([*_sweep(result)])
    sections = (_problem, _settings, _upper_bounds, _weights, _lower_bounds, _foundations)
    return Document([block for section in sections for block in section(result)])


def _sweep(result: Result) -> Blocks:
    yield Heading(f"A sweep of shape {result.inputs.shape}, in floating point")
    names = listed((Code(name),) for name in result.bounds)
    yield ("Draw it with ", Code(".plot()"), ", or read ", Code(".bounds[id].value"), " for ", *names, ".")


def _problem(result: Result) -> Blocks:
    yield Heading("The problem")
    yield (*given(result.inputs), ".")
    if result.estimated:
        yield "These inputs are estimates from a real model, so every figure here is an estimate too."
    low = ADAMW_LOW_NOISE.hypotheses["low noise"]
    spread = (s.sigma_hat2, " = ", *amount(result.bounds["adamw"], s.sigma_hat2, "nearest"), ".")
    if result.regime is None:
        yield ("Regime: low noise if ", low, ". In either regime, ", *spread)
    else:
        reason = low if result.regime == "low-noise" else low.negated
        yield (f"Regime: {result.regime.replace('-', ' ')}, since ", reason, ". So ", *spread)


def _settings(result: Result) -> Blocks:
    poster, p = result.bounds["adamw"], PARAMETERS

    def beta(end: sympy.Expr, side: Side) -> Parts:
        if isinstance(result.parameters.beta_min, sympy.Expr):
            return (end,)
        if poster.at.nearest(1 - end) < _NEAR_ONE:
            return ("1 − ", *amount(poster, 1 - end, _OTHER_SIDE[side]))
        return amount(poster, end, side)

    eps = sympy.sqrt(s.epsilon)
    rows = [
        ((s.alpha, " = ", 1 - s.theta, " = ", *amount(poster, *p.one_minus_theta)), "1 - betas[0]", "1 - b1"),
        ((*beta(*p.beta_min), " ≤ ", s.beta, " ≤ ", *beta(*p.beta_max)), "betas[1]", "b2"),
        ((s.eta, " = ", *amount(poster, *p.eta)), "lr", "learning_rate"),
        ((s.epsilon, " = ", *amount(poster, *p.epsilon)), "eps**2", "eps_root"),
        ((eps, " = ", *amount(poster, eps, "nearest")), "eps", "eps"),
        ((s.decay, " ≤ ", *amount(poster, *p.lambda_max)), "weight_decay", "weight_decay"),
        ((s.x1_max, " ≤ ", *amount(poster, *p.x1_max)), "", ""),
    ]
    yield Heading("The theorem's settings")
    yield Table(
        [(row, Code(torch), Code(optax)) for row, torch, optax in rows], ("Setting", "PyTorch", "optax")
    )


def _upper_bounds(result: Result) -> Blocks:
    poster, sgd = result.bounds["adamw"], result.bounds["sgd"]
    bounds = [result.bounds[theorem.id] for theorem in CONVERGENCE]
    shown = [bound for bound in bounds if bound.covered]
    yield Heading("Upper bounds")
    yield (s.mean_l1, " is at most:")
    yield _table(shown)
    for term in (s.T1, s.T2):
        yield (term, " = ", ADAMW.definitions[term], " = ", *amount(poster, term, "upper"), ".")
    if poster.covered:
        yield ("The terms of ", Code("adamw"), " are ", *_terms(poster), ".")
    if tuned := [bound for bound in shown if bound.theorem.witnesses]:
        values = listed((x, " = ", *amount(tuned[0], x, "nearest")) for x in (s.beta, s.decay, s.x1_max))
        yield ("The tuned bounds are for ", *values, ".")
    yield from _not_covered([bound for bound in bounds if bound.theorem is not ADAMW_LOW_NOISE])
    frozen = ("An optimizer that never moves scores at most ", *amount(poster, FROZEN, "upper"))
    if any(bound.vacuous is None for bound in shown):
        yield (*frozen, ": a bound above that is vacuous.")
    elif any(bound.vacuous for bound in shown):
        yield (*frozen, ", so the bounds marked vacuous say nothing.")
    else:
        yield (*frozen, ", so none of these is vacuous.")
    l2 = sgd.theorem.claims[1]
    step, original = amount(sgd, s.eta, "nearest"), amount(sgd, l2.rhs, "upper")
    yield (
        Code("sgd"),
        ": ",
        sgd.theorem.scope,
        " With ",
        s.eta,
        " = ",
        *step,
        ", ",
        l2.lhs,
        " ≤ ",
        *original,
        ".",
    )


def _weights(result: Result) -> Blocks:
    sharp, update = result.bounds["adamw-sharp"], result.bounds["update-size"]
    reach = [b for name in ("iterate-drift", "iterate-bound") if (b := result.bounds[name]).value is not None]
    if sharp.covered or update.covered:
        yield Heading("The weights")
    if sharp.covered:
        claim = sharp.theorem.claims[1]
        yield (
            "With the theorem's settings, ",
            claim.lhs,
            " < ",
            *amount(sharp, claim.rhs, "upper"),
            f" ({sharp.basis}).",
        )
    if update.covered:
        step = (
            "a step moves a weight by at most ",
            *amount(update, s.R, "upper"),
            "·",
            s.eta,
            " beside the decay",
        )
        least = sorted(reach, key=lambda bound: bound.value)[:1]
        last = [(s.x_last, " ≤ ", *amount(bound, bound.theorem.bound, "upper")) for bound in least]
        yield ("Whatever the gradients, ", *listed([step, *last], ", and "), f" ({update.basis}).")


def _lower_bounds(result: Result) -> Blocks:
    bounds = [bound for bound in result.bounds.values() if bound.theorem.is_lower]
    yield Heading("Lower bounds")
    yield (
        "A hard problem exists on which ",
        s.min_l1,
        " is at least this. Your own run may be far below it.",
    )
    yield _table(bounds)
    for bound in bounds:
        terms = (" Here ", *_terms(bound), ".") if parts(bound.theorem) else ()
        yield (Code(bound.theorem.id), ": ", bound.theorem.scope, *terms)


def _foundations(result: Result) -> Blocks:
    yield Heading("Rules, assumptions and sources")
    yield Table([(Code(rule.name), rule.summary) for rule in RULES.values()])
    yield "Assumed: " + "; ".join(assumption.value for assumption in Assumption) + "."
    sources: dict[Source, list[Parts]] = {}
    for name, bound in result.bounds.items():
        if bound.covered and (bound.theorem in CONVERGENCE or bound.theorem.is_lower):
            sources.setdefault(bound.theorem.source, []).append((Code(name),))
    yield listed(((*listed(names), ": ", source, ".") for source, names in sources.items()), " ")
    yield "Bounds and limits are rounded to the safe side."


def _table(bounds: list[Bound]) -> Table:
    def row(bound: Bound) -> tuple[Code, Parts, Parts, str, str]:
        theorem = bound.theorem
        value = (*amount(bound, theorem.bound, bound.side), " (vacuous)" if bound.vacuous else "")
        terms = listed(((x,) for x in parts(theorem)), " + ") if theorem.bound.is_Add else (theorem.bound,)
        form = ("tuned",) if theorem.witnesses else terms if theorem.definitions else ()
        return Code(theorem.id), value, form, theorem.rules[0].name, bound.basis

    rows = [row(bound) for bound in bounds]
    if all(bound.value is not None for bound in bounds):
        return Table(rows, ("Theorem", "Bound", "Form", "Rule", "Basis"))
    return Table(  # formulas need the whole line
        [
            (name, (*form, " = " * bool(form), *value, f" (rule: {rule}; {basis})"))
            for name, value, form, rule, basis in rows
        ]
    )


def _terms(bound: Bound) -> Parts:
    return listed(((part, " = ", *amount(bound, part, bound.side)) for part in parts(bound.theorem)), " and ")


def _not_covered(bounds: list[Bound]) -> Blocks:
    groups: dict[tuple[str, ...], list[Parts]] = {}
    for bound in bounds:
        if not bound.covered:
            groups.setdefault(bound.failed, []).append((Code(bound.theorem.id),))
    for failed, names in groups.items():
        why = (
            f"Not met: {', '.join(failed)}"
            if failed
            else "These inputs are not enough to confirm the hypotheses"
        )
        yield ("No bound from ", *listed(names), f". {why}.")
