"""A calculator result as a statement to quote, and as JSON."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import sympy

from bounds.calculator.bound import Bound, parts
from bounds.calculator.computing import PARAMETERS, Result
from bounds.calculator.evaluation import Point
from bounds.calculator.inputs import FIELDS
from bounds.calculator.intervals import Side
from bounds.display.document import Code, Document, Heading, Line, Number, Part, Table
from bounds.display.numbers import rounded
from bounds.statements import CONVERGENCE, Assumption
from bounds.statements import symbols as s
from bounds.statements.baselines import FROZEN
from bounds.statements.poster import ADAMW, ADAMW_LOW_NOISE
from bounds.statements.rules import RULES

_OTHER_SIDE: dict[Side, Side] = {"upper": "lower", "lower": "upper", "nearest": "nearest"}
_NEAR_ONE = 1e-3
ESTIMATED = "The inputs are estimates from a real model, so every figure here is an estimate too."


def statement(result: Result) -> Document:
    if result.inputs.shape is not None:
        return _sweep(result)
    shown = [bound for bound in result.bounds.values() if bound.covered]
    upper = [bound for bound in shown if bound.theorem in CONVERGENCE]
    return Document(
        [
            Heading("AdamW's guarantees"),
            _inputs(result),
            *([ESTIMATED] if result.estimated else []),
            *_regime(result),
            Heading("The theorem's settings"),
            _settings(result),
            Heading("Upper bounds"),
            (s.mean_l1, " is at most the following, where ", *_abbreviations(result.bounds["adamw"]), "."),
            Table([_row(bound) for bound in upper], ("Theorem", "Bound", "Terms", "Rule", "Basis")),
            *_vacuity(result, upper),
            *_uncovered(result),
            Heading("Lower bounds"),
            ("On some problem, ", s.min_l1, " is at least the following."),
            Table(
                [_row(b) for b in shown if b.theorem.is_lower], ("Theorem", "Bound", "Terms", "Rule", "Basis")
            ),
            Heading("What each covers"),
            Table([(Code(bound.theorem.id), _scope(bound)) for bound in shown]),
            Heading("Rules"),
            Table([(Code(rule.name), rule.summary) for rule in RULES.values()]),
            Heading("Assumptions"),
            "; ".join(assumption.value for assumption in Assumption) + ".",
            "Upper bounds are rounded up; lower bounds and limits are rounded to their safe side.",
        ]
    )


def as_json(result: Result) -> dict[str, Any]:
    given = {**result.inputs.numbers, **result.inputs.formulas}
    document = {
        "inputs": {name: given[x] for name, (x, _) in FIELDS.items() if x in given and name != "eps"},
        "estimated": result.estimated,
        "regime": result.regime,
        "parameters": result.parameters._asdict(),
        "bounds": {name: _entry(bound) for name, bound in result.bounds.items()},
        "assumptions": [assumption.value for assumption in Assumption],
    }
    return dict(_plain(document))


def _entry(bound: Bound) -> dict[str, Any]:
    theorem = bound.theorem
    return {
        "value": bound.value,
        "formula": str(bound.formula),
        "basis": bound.basis,
        "covered": bound.covered,
        "failed": bound.failed,
        "vacuous": bound.vacuous,
        "terms": bound.terms,
        "witnesses": bound.witnesses,
        "choices": {str(x): bound.figure(x, "nearest") for x in theorem.choices},
        "claims": [{"claim": str(c), "value": bound.figure(c.rhs, bound.side)} for c in theorem.claims],
        "where": {str(x): str(definition) for x, definition in theorem.definitions.items()},
        "rules": [rule.name for rule in theorem.rules],
        "source": str(theorem.source),
        "scope": theorem.scope,
    }


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(x) for key, x in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(x) for x in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, Fraction):
        return value.numerator if value.denominator == 1 else float(value)
    if isinstance(value, sympy.Basic):
        return str(value)
    return None if isinstance(value, float) and math.isnan(value) else value


def _amount(bound: Bound, expression: sympy.Expr, side: Side) -> tuple[Part, ...]:
    """A number; or, while a symbol is free, a formula with its coefficients rounded to the same side."""
    assert isinstance(bound.at, Point)
    if (exact := bound.at.exact(expression, side)) is not None:
        return (Number(rounded(exact, side)),)
    kept = sympy.Dummy()
    inner = {
        x: e.xreplace({s.sigma_hat2: kept}) for x, e in bound.theorem.equations.items() if x != s.sigma_hat2
    }
    while expression != s.sigma_hat2 and not expression.free_symbols.isdisjoint(inner):
        expression = expression.xreplace(inner)
    formula = bound.substitute(expression).xreplace({kept: s.sigma_hat2})
    if isinstance(formula, sympy.Add | sympy.Min | sympy.Max) and any(
        x.could_extract_minus_sign() for x in formula.args
    ):
        return (formula,)
    opening, separator, closing = {sympy.Min: ("min(", ", ", ")"), sympy.Max: ("max(", ", ", ")")}.get(
        type(formula), ("", " + ", "")
    )
    line: list[Part] = []
    for term in formula.args if opening else formula.as_ordered_terms():
        coefficient, rest = term.as_independent(*term.free_symbols, s.Harmonic, as_Add=False)
        number = Number(rounded(Point(bound.theorem, {}).exact(coefficient, side) or 0, side))
        line += [separator, *([number] if rest == 1 else [rest] if coefficient == 1 else [number, " ", rest])]
    return (opening, *line[1:], closing)


def _listed(items: list[tuple[Part, ...]], separator: str = ", ") -> tuple[Part, ...]:
    return tuple(part for item in items for part in (separator, *item))[1:]


def _inputs(result: Result) -> Line:
    given = {**result.inputs.numbers, **result.inputs.formulas}

    def show(x: Any) -> Part:
        if not isinstance(x, Fraction):
            return x
        decimal = rounded(x, "nearest", digits=60).replace("e", "e") if x < 10**7 or x % 1000 == 0 else str(x)
        return Number(decimal if Fraction(decimal) == x else str(x))

    return (*_listed([(x, " = ", show(value)) for x, value in given.items()]), ".")


def _regime(result: Result) -> Iterator[Line]:
    low = ADAMW_LOW_NOISE.hypotheses["low noise"]
    spread = (s.sigma_hat2, " = ", *_amount(result.bounds["adamw"], s.sigma_hat2, "nearest"), ".")
    if result.regime is None:
        yield ("The noise is low if ", low, ". In either regime, ", *spread)
    elif result.regime == "low-noise":
        yield ("Regime: low noise, since ", low, ". So ", *spread)
    else:
        yield ("Regime: high noise, since ", low.negated, ". So ", *spread)


def _settings(result: Result) -> Table:
    poster = result.bounds["adamw"]

    def amount(expression: sympy.Expr, side: Side) -> tuple[Part, ...]:
        if 0 < poster.at.nearest(1 - expression) < _NEAR_ONE:
            return ("1 − ", *_amount(poster, 1 - expression, _OTHER_SIDE[side]))
        return _amount(poster, expression, side)

    p = PARAMETERS
    known = not isinstance(result.parameters.beta_min, sympy.Expr)
    low, high = (amount(*end) if known else (end[0],) for end in (p.beta_min, p.beta_max))
    rows: list[tuple[Line, str, str]] = [
        ((s.alpha, " = 1 − ", s.theta, " = ", *amount(*p.one_minus_theta)), "1 - betas[0]", "1 - b1"),
        ((*low, " ≤ ", s.beta, " ≤ ", *high), "betas[1]", "b2"),
        ((s.eta, " = ", *amount(*p.eta)), "lr", "learning_rate"),
        ((s.epsilon, " = ", *amount(*p.epsilon)), "eps**2", "eps_root"),
        ((sympy.sqrt(s.epsilon), " = ", *amount(sympy.sqrt(s.epsilon), "nearest")), "eps", "eps"),
        ((s.decay, " ≤ ", *amount(*p.lambda_max)), "weight_decay", "weight_decay"),
        ((s.x1_max, " ≤ ", *amount(*p.x1_max)), "", ""),
    ]
    return Table([(a, Code(b), Code(c)) for a, b, c in rows], ("Setting", "PyTorch", "optax"))


def _abbreviations(poster: Bound) -> tuple[Part, ...]:
    return _listed(
        [(x, " = ", ADAMW.definitions[x], " = ", *_amount(poster, x, "upper")) for x in (s.T1, s.T2)], " and "
    )


def _row(bound: Bound) -> tuple[Line, ...]:
    theorem = bound.theorem
    value: tuple[Part, ...] = (
        *_amount(bound, theorem.bound, bound.side),
        " (vacuous)" if bound.vacuous else "",
    )
    terms = [(part, " = ", *_amount(bound, part, bound.side)) for part in parts(theorem)]
    return Code(theorem.id), value, _listed(terms), theorem.rules[0].name, bound.basis


def _vacuity(result: Result, upper: list[Bound]) -> Iterator[Line]:
    frozen = (
        "An optimizer that never moves scores at most ",
        *_amount(result.bounds["adamw"], FROZEN, "upper"),
    )
    if any(bound.vacuous for bound in upper):
        yield (*frozen, ", so the bounds marked vacuous say nothing.")
    elif all(bound.vacuous is False for bound in upper):
        yield (*frozen, ", so none of these is vacuous.")
    else:
        yield (*frozen, ": a bound above that is vacuous.")


def _uncovered(result: Result) -> Iterator[Line]:
    reasons: dict[tuple[str, ...], list[tuple[Part, ...]]] = {}
    for name, bound in result.bounds.items():
        if not bound.covered and bound.theorem is not ADAMW_LOW_NOISE:
            reasons.setdefault(bound.failed, []).append((Code(name),))
    for failed, names in reasons.items():
        why = (
            f"these fail: {', '.join(failed)}"
            if failed
            else "their hypotheses cannot be confirmed from these inputs"
        )
        yield ("No figure for ", *_listed(names), f": {why}.")


def _scope(bound: Bound) -> Line:
    theorem = bound.theorem
    claims = theorem.claims[theorem in CONVERGENCE or theorem.is_lower :]
    facts = [(c.lhs, " < " if c.rel_op == "<" else " ≤ ", *_amount(bound, c.rhs, "upper")) for c in claims]
    if theorem.choices is not ADAMW.choices:
        facts += [(x, " = ", *_amount(bound, x, "nearest")) for x in theorem.choices]
    return (theorem.scope, " ", *_listed(facts), ". " if facts else "", theorem.source, ".")


def _sweep(result: Result) -> Document:
    names = _listed([(Code(name),) for name in result.bounds])
    return Document(
        [
            Heading(f"A sweep of shape {result.inputs.shape}, in floating point"),
            ("Draw it with ", Code(".plot()"), ", or read ", Code(".bounds[id].value"), " for ", *names, "."),
        ]
    )
