"""Ask z3 whether each line of the proofs follows from what it cites. It never sees a certificate.

A variable, a sequence, a sum or an expectation is a free real number to z3. Roots and inverses mean what they
mean to the kernel.
"""

import operator
from fractions import Fraction
from functools import cache

import z3

from proofs import kernel

SCALAR = (
    kernel.algebra,
    kernel.equate,
    kernel.square,
    kernel.reciprocal,
    kernel.root_sign,
    kernel.root_square,
)
RELATIONS = {"=": operator.eq, "≥": operator.ge, ">": operator.gt}
EFFORT = 100_000


def scalar_lemmas(report):
    """The name, premises and claim of each proved line, half of an induction, and closing polynomial."""
    lines = {
        line: lemma for o in report.outcomes for p in o.proofs for lemma, ls in p.lines.items() for line in ls
    }
    named = {line.fact for line in lines}
    for line, lemma in lines.items():
        if line.kind in ("have", "equate", "induct"):
            for fact in line.fact.premises[::2] if line.kind == "induct" else [line.fact]:
                yield f"{lemma.title}: {line.name}", _cited(fact, named), fact.statement
        if line.kind == "have" and line.why[0].polynomials:
            left = line.why[0].remainder
            yield f"{lemma.title}: {line.name}, as a polynomial", _cited(left, named), left.statement


def _cited(fact, named):
    """The nearest premises that are lines, or that come from a sum, an expectation or another k."""
    cited, seen, queue = {}, set(), list(fact.premises)
    for premise in queue:
        if premise not in seen:
            seen.add(premise)
            if premise in named or premise.reason[0] not in SCALAR:
                cited[premise.statement] = None
            else:
                queue += premise.premises
    return list(cited)


def opinion(premises, claim, effort=EFFORT):
    """The effort is z3's own count of steps. The time limit only guards against work that it miscounts."""
    context, meanings = z3.Context(), []

    @cache
    def number(atom):
        parts = [polynomial(part) for part in atom.parts if atom.kind in ("root", "inverse")]
        y = z3.FreshReal(ctx=context)
        for p in parts:
            if atom.kind == "root":
                meanings.extend([y >= 0, z3.If(p >= 0, y * y == p, y == 0)])
            else:
                meanings.append(z3.If(p == 0, y == 0, y * p == 1))
        return y

    def polynomial(term):
        monomials = term.coefficients.items()
        products = [
            z3.Product(z3.RealVal(Fraction(c), context), *map(number, atoms)) for atoms, c in monomials
        ]
        return z3.Sum(z3.RealVal(0, context), *products)

    def formula(statement):
        return RELATIONS[statement.relation](polynomial(statement.term), 0)

    solver = z3.SolverFor("QF_NRA", context)
    solver.set(rlimit=effort, timeout=10_000)
    solver.add(*map(formula, premises), z3.Not(formula(claim)))
    solver.add(*meanings)
    return {"unsat": "confirmed", "sat": "refuted", "unknown": "gave up"}[str(solver.check())]
