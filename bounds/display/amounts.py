"""A theorem's figures as parts of a line: numbers, or formulas with their coefficients rounded safely."""

from collections.abc import Iterable
from fractions import Fraction

import sympy
from sympy.core.function import AppliedUndef

from bounds.calculator.bound import Bound
from bounds.calculator.evaluation import Point
from bounds.calculator.inputs import Inputs
from bounds.calculator.intervals import Side
from bounds.display.document import Number, Part
from bounds.display.numbers import rounded
from bounds.statements.poster import ADAMW
from bounds.statements.symbols import sigma_hat2

Parts = tuple[Part, ...]


def amount(bound: Bound, expression: sympy.Expr, side: Side) -> Parts:
    """`expression` at the bound's inputs. In a formula, σ̂² stays a symbol."""
    assert isinstance(bound.at, Point)
    if (exact := bound.at.exact(expression, side)) is not None:
        return (Number(rounded(exact, side)),)
    keep = () if expression == sigma_hat2 or bound.at.exact(sigma_hat2, side) else (sigma_hat2,)
    return _formula(bound.substitute(expression, keep), side)


def listed(items: Iterable[Parts], separator: str = ", ") -> Parts:
    return tuple(part for item in items for part in (separator, *item))[1:]


def given(inputs: Inputs) -> Parts:
    """The user's inputs, exactly."""

    def show(x: Fraction | sympy.Expr) -> Part:
        if not isinstance(x, Fraction):
            return x
        spellings = (rounded(x, "nearest"), rounded(x, "nearest", digits=30), str(x))
        return Number(next(spelling for spelling in spellings if Fraction(spelling) == x))

    return listed((x, " = ", show(value)) for x, value in {**inputs.numbers, **inputs.formulas}.items())


def _formula(formula: sympy.Expr, side: Side) -> Parts:
    if isinstance(formula, sympy.Min | sympy.Max):
        return (f"{type(formula).__name__.lower()}(", *listed(_formula(x, side) for x in formula.args), ")")
    if any(term.could_extract_minus_sign() for term in sympy.Add.make_args(formula)):
        return (formula,)
    if formula.is_Add:
        return listed((_formula(term, side) for term in formula.as_ordered_terms()), " + ")
    coefficient, rest = formula.as_independent(*formula.free_symbols, as_Add=False)
    if formula.atoms(AppliedUndef):
        return (formula,)
    if not formula.free_symbols:
        coefficient, rest = formula, 1
    exact = Point(ADAMW, {}).exact(coefficient, side)
    if exact is None or (exact == 1 and rest != 1):
        return (formula,)
    number = Number(rounded(exact, side))
    return (number,) if rest == 1 else (number, "·", rest)
