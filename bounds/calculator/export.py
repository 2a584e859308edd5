"""A calculator result as plain data, ready for JSON."""

import math
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import sympy

from bounds.calculator.bound import Bound
from bounds.calculator.inputs import FIELDS
from bounds.statements import Assumption

if TYPE_CHECKING:
    from bounds.calculator.computing import Result


def as_json(result: "Result") -> dict[str, Any]:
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
