"""Trusted: the rules of inference. Nothing else makes a `Fact`.

| Rule                       | From                                     | Concludes                       |
|----------------------------|------------------------------------------|---------------------------------|
| `assume`                   |                                          | H, resting on H                 |
| `discharge`                | C resting on H; H                        | C                               |
| `cases`                    | C resting on p > 0; C resting on −p ≥ 0  | C                               |
| `substitute`               | C                                        | C with a term for a variable    |
| `square`                   |                                          | p² ≥ 0                          |
| `algebra`                  | facts, and a certificate                 | p ≥ 0 or p > 0                  |
| `equate`                   | p ≥ 0; −p ≥ 0                            | p = 0                           |
| `reciprocal`               | p > 0                                    | p · (1/p) = 1                   |
| `root_sign`, `root_square` | p ≥ 0                                    | √p ≥ 0; (√p)² = p               |
| `counting`                 |                                          | d ≥ 1; 1 ≤ k ≤ K on the steps   |
| `start`, `unfold`          |                                          | a sequence's two equations      |
| `instantiate`              | C                                        | C at k + n, K + n or n          |
| `induction`                | P at n; c ≥ 0; Pₖ ≥ c Pₖ₋₁               | P ≥ 0 from n on                 |
| `linear`                   | p ≥ 0 or p = 0                           | the same of E p, Σᵢ p or Σₖ p   |
| `telescope`                |                                          | Σₖ (pₖ₊₁ − pₖ) = p(K+1) − p₁    |
| `unbiased`                 | h is fixed before step k                 | E[ξh] = 0, resting on ξ centred |

A rule checks, and raises `Refused`. It never searches. The checks stop mistakes, not code that sets out to
rewrite Python's objects.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Final

from proofs import terms
from proofs.terms import ALWAYS, FIXED, STEPS, ZERO, Index, K, Span, Statement, Term, d, k, require


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Fact(terms.Sealed):
    """Wherever all the `hypotheses` hold, so does the `statement`."""

    statement: Statement
    hypotheses: frozenset[Statement]
    premises: tuple["Fact", ...]
    reason: tuple[Any, ...]
    """The rule and its arguments, so that the step can be checked again."""

    @property
    def term(self) -> Term:
        return self.statement.term

    @property
    def relation(self) -> str:
        return self.statement.relation

    @property
    def span(self) -> Span:
        return self.statement.span


def _fact(
    statement: Statement,
    premises: Iterable[Fact],
    reason: tuple[Any, ...],
    hypotheses: Iterable[Statement] | None = None,
) -> Fact:
    """Unless told otherwise, a fact rests on all that its premises rest on."""
    premises = tuple(premises)
    require(all(type(premise) is Fact for premise in premises), "a premise is not a fact")
    require(type(statement) is Statement and statement.relation != "centred", "a fact says =, ≥ or >")
    if hypotheses is None:
        hypotheses = frozenset().union(*(premise.hypotheses for premise in premises))
    fact = object.__new__(Fact)
    vars(fact).update(statement=statement, hypotheses=frozenset(hypotheses), premises=premises, reason=reason)
    return fact


def assume(statement: Statement) -> Fact:
    return _fact(statement, (), (assume, statement), [statement])


def discharge(fact: Fact, hypothesis: Statement, proof: Fact) -> Fact:
    require(proof.statement.implies(hypothesis), "that is not a proof of this hypothesis")
    hypotheses = (fact.hypotheses - {hypothesis}) | proof.hypotheses
    return _fact(fact.statement, (fact, proof), (discharge, fact, hypothesis, proof), hypotheses)


def cases(p: Term, if_positive: Fact, if_not: Fact) -> Fact:
    require(p.reach == FIXED, "cases must be about one number, the same for every k, i and outcome")
    require(if_positive.statement == if_not.statement, "the two cases conclude different things")
    hypotheses = (if_positive.hypotheses - {p > 0}) | (if_not.hypotheses - {p <= 0})
    return _fact(if_not.statement, (if_positive, if_not), (cases, p, if_positive, if_not), hypotheses)


def substitute(fact: Fact, old: Term, new: Term) -> Fact:
    """Replace a variable in the statement and in the hypotheses alike."""

    def changed(statement: Statement) -> Statement:
        return Statement(terms.substitute(statement.term, old, new), statement.relation, statement.span)

    return _fact(changed(fact.statement), [fact], (substitute, fact, old, new), map(changed, fact.hypotheses))


def square(p: Term) -> Fact:
    return _fact(terms.term(p) ** 2 >= 0, (), (square, p))


NEGATION: Final = None
"""In a certificate, the opposite of the claim: −p > 0 for p ≥ 0, and −p ≥ 0 for p > 0."""

Product = tuple[terms.Operand, *tuple[Fact | None, ...]]
"""A weight, then factors. The weight is a positive number, or any term if one factor is an equation."""


def algebra(claim: Statement, certificate: Iterable[Product]) -> Fact:
    """Refute the claim's negation: the products are all ≥ 0, one is > 0, and yet they add up to 0.

    The claim is concluded for those of its k at which every fact in the certificate holds.
    """
    require(claim.relation in ("≥", ">"), "algebra proves ≥ or >: use equate for =")
    negation = Statement(-claim.term, ">" if claim.relation == "≥" else "≥")
    certificate = tuple((weight, *factors) for weight, *factors in certificate)
    summands, premises, span, positive = [], [], claim.span, False
    for weight, *factors in certificate:
        product, relations = terms.term(weight), set()
        number = product.coefficients[()] if set(product.coefficients) == {()} else 0
        for factor in factors:
            statement = negation if factor is NEGATION else factor.statement
            product, span = product * statement.term, span & statement.span
            relations.add(statement.relation)
        require("=" in relations or number > 0, "a multiplier is not known to be positive")
        positive = positive or relations <= {">"}
        summands.append(product)
        premises += [factor for factor in factors if factor is not NEGATION]
    require(positive, "no product in the certificate is strictly positive")
    require(terms.add(summands) == ZERO, "the certificate does not add up to zero")
    return _fact(claim.on(span), premises, (algebra, claim, certificate))


def equate(above: Fact, below: Fact) -> Fact:
    require(above.term == -below.term, "these are not the two halves of one equation")
    return _fact(Statement(above.term, "=", above.span & below.span), (above, below), (equate, above, below))


def reciprocal(p: Fact) -> Fact:
    require(p.relation == ">", "the denominator may be zero")
    return _fact((p.term / p.term).equals(1).on(p.span), [p], (reciprocal, p))


def root_sign(p: Fact) -> Fact:
    return _fact((terms.sqrt(p.term) >= 0).on(p.span), [p], (root_sign, p))


def root_square(p: Fact) -> Fact:
    return _fact((terms.sqrt(p.term) ** 2).equals(p.term).on(p.span), [p], (root_square, p))


def counting() -> list[Fact]:
    return [_fact(s, (), (counting,)) for s in (d >= 1, (k >= 1).on(STEPS), (k <= K).on(STEPS))]


def start(y: Term) -> Fact:
    return _fact(y.at(0).equals(terms.only_atom(y, "recurrence").parts[0]), (), (start, y))


def unfold(y: Term) -> Fact:
    _, rate, input = terms.only_atom(y, "recurrence").parts
    return _fact(y.equals(rate * y.at(k - 1) + input).on(Span(first=1)), (), (unfold, y))


def instantiate(fact: Fact, index: Index) -> Fact:
    """At n or K + n, the index must lie in the fact's range for every K ≥ 1."""
    first, last, n = fact.span.first, fact.span.last, index.offset
    inside = {"k": True, "": first <= n <= 1 + last, "K": first <= 1 + n and n <= last}
    require(type(index) is Index and inside[index.base], "the index may lie outside the fact's range")
    span = Span(first - n, last - n) if index.base == "k" else ALWAYS
    return _fact(Statement(fact.term.at(index), fact.relation, span), [fact], (instantiate, fact, index))


def induction(p: Term, first: int, base: Fact, rate: Fact, step: Fact) -> Fact:
    """p ≥ 0 from k = `first` on, for as long as rate ≥ 0 and pₖ − rateₖ pₖ₋₁ ≥ 0 hold."""
    span = rate.span & step.span
    require(base.statement.implies(p.at(first) >= 0), "the base case is not the claim at the first k")
    require(step.term == p - rate.term * p.at(k - 1), "the step is not Pₖ ≥ c Pₖ₋₁")
    require(span.first <= first + 1, "the step does not hold straight after the base case")
    reason = (induction, p, first, base, rate, step)
    return _fact((p >= 0).on(Span(first, span.last)), (base, rate, step), reason)


_LINEAR = {"mean": terms.mean, "sum_i": terms.sum_i, "sum_k": terms.sum_k}


def linear(kind: str, fact: Fact) -> Fact:
    """Take the expectation ("mean"), or add over the coordinates ("sum_i") or the steps ("sum_k")."""
    require(kind != "sum_k" or fact.span.covers(STEPS), "the fact does not hold for every k from 1 to K")
    relation, span = "=" if fact.relation == "=" else "≥", ALWAYS if kind == "sum_k" else fact.span
    return _fact(Statement(_LINEAR[kind](fact.term), relation, span), [fact], (linear, kind, fact))


def telescope(p: Term) -> Fact:
    return _fact(terms.sum_k(p.at(k + 1) - p).equals(p.at(K + 1) - p.at(1)), (), (telescope, p))


def unbiased(noise: Term, h: Term) -> Fact:
    require(h.reach.time <= -1, "the factor may depend on the noise of step k")
    centred = Statement(noise, "centred", STEPS)
    return _fact(terms.mean(noise * h).equals(0).on(STEPS), (), (unbiased, noise, h), [centred])
