"""A theorem as data. One object feeds the number, the LaTeX, the proof and the tests."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal, SupportsIndex

import sympy
from sympy.core.relational import Relational

from bounds.statements.rules import Method, Rule
from bounds.statements.sources import Source

Basis = Literal["proved", "cited", "tested", "estimated"]


class Assumption(Enum):
    """What a theorem asks of f and of the stochastic gradient g."""

    SMOOTH = "∇f is L-Lipschitz in the ℓ₂ norm"
    BOUNDED_BELOW = "f ≥ f* everywhere, and Δ = f(x¹) − f*"
    UNBIASED = "given the past, g is an unbiased estimate of ∇f(xᵏ)"
    BOUNDED_VARIANCE = "given the past, coordinate i of g has variance at most σᵢ², and σ² = Σᵢ σᵢ²"


@dataclass(frozen=True, eq=False)
class Theorem:
    """Under `assumptions`, `definitions`, `choices` and `hypotheses`, each of `rules` meets every claim.

    K and d are positive integers. Every other symbol is any real number that the hypotheses allow.
    """

    id: str
    source: Source
    basis: Literal["proved", "cited"]
    rules: tuple[Rule | Method, ...]
    assumptions: tuple[Assumption, ...]
    hypotheses: Mapping[str, Relational]
    claims: tuple[Relational, ...]
    """The first is the bound that the calculator reports, with the bounded quantity on its left."""
    definitions: Mapping[sympy.Symbol, sympy.Expr] = field(default_factory=dict)
    """Abbreviations."""
    choices: Mapping[sympy.Symbol, sympy.Expr] = field(default_factory=dict)
    """The settings that the theorem prescribes."""
    witnesses: tuple[sympy.Symbol, ...] = ()
    """Free numbers that belong to the proof, not to the problem or the optimizer."""
    scope: str = ""
    """What the theorem does and does not cover, in words."""

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """Theorems are compared by identity, so the project's own are pickled by name."""
        from bounds.statements import THEOREMS

        return (_named, (self.id,)) if THEOREMS.get(self.id) is self else super().__reduce_ex__(protocol)

    @property
    def bound(self) -> sympy.Expr:
        return self.claims[0].rhs

    @property
    def is_lower(self) -> bool:
        return isinstance(self.claims[0], sympy.GreaterThan)

    @property
    def equations(self) -> dict[sympy.Symbol, sympy.Expr]:
        """The definitions and the choices. They may refer to each other, but never in a circle."""
        return {**self.definitions, **self.choices}

    def expand(self, expression: sympy.Basic, keep: Container[sympy.Symbol] = ()) -> sympy.Basic:
        """`expression` with every defined or chosen symbol written out, except those in `keep`."""
        equations = {symbol: value for symbol, value in self.equations.items() if symbol not in keep}
        while not expression.free_symbols.isdisjoint(equations):
            expression = expression.xreplace(equations)
        return expression


def _named(name: str) -> Theorem:
    from bounds.statements import THEOREMS

    return THEOREMS[name]
