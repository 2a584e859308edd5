"""The variables and abbreviations that the lemmas share. A formula without Σᵢ is about one coordinate."""

import sympy

from bounds.statements import Theorem, symbols
from proofs.terms import Term, mean, sqrt, sum_i, sum_k, variable
from proofs.translator import AFTER_DRAW, a, epsilon, eta, h, read, s

alpha, R, x1_max, c, z, kappa, rho, u = map(
    read,
    (symbols.alpha, symbols.R, symbols.x1_max, symbols.c, symbols.z, symbols.kappa, symbols.rho, symbols.u),
)
A0, S0, S1 = map(read, (symbols.A0, symbols.S0, symbols.S1))

# Every rule moves along M/D, where D = √(V + e₁²) + e₂ and e₁ + e₂ = √ε. Its masses start at ι.
M, V, D = (variable(name, AFTER_DRAW) for name in "MVD")
e1, e2, iota = map(variable, ("e₁", "e₂", "ι"))
e = sqrt(epsilon).named("e")
delta = (M - a).named("δ")

nu = variable("ν")  # bounds the noise's part of Σᵢ D


def expected(p: Term) -> Term:
    return mean(sum_i(p))


def total(p: Term) -> Term:
    return sum_k(expected(p))


G, A, S = total(abs(a)).named("G"), total(a**2 / D).named("A"), total(D).named("S")
X, Y, Z = (e / eta**2 * total(s**2)).named("X"), total(h**2).named("Y"), total(delta**2).named("Z")


def defined(theorem: Theorem, symbol: sympy.Symbol) -> Term:
    """The value that a theorem gives to a symbol."""
    return read(theorem.equations[symbol])
