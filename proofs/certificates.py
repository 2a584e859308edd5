"""Untrusted: turn the idea of a step into certificates for the kernel's `algebra` rule."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from proofs import kernel
from proofs.kernel import NEGATION, Fact, Product
from proofs.signs import Signs, Unsigned, collect, is_strict
from proofs.terms import ALWAYS, ONE, ZERO, Atom, Index, Monomial, Number, Statement, Term, require

_MOST_REWRITES, _MOST_ELEVATIONS = 500, 60

Polynomial = dict[int, Number]
"""The coefficient of each power of one variable."""

Move = tuple[Fact | None, Term, Fact]
"""Multiply by a positive term, if any, and subtract a multiple of an equation."""


@dataclass(frozen=True)
class Argument:
    """Why a claim holds. Both its sides are raised to `power`, and then multiplied by `times`.

    The larger side minus the smaller is then `by` plus a remainder. `by` is a term whose shape shows that it
    is ≥ 0: sums and products of squares, signed factors and cited lines. The remainder is rewritten with the
    equations `using`, in their order, and cleared of denominators. What is left must be plainly ≥ 0: every
    monomial is, or, with `within` two cited bounds on one variable, every Bernstein coefficient is.
    """

    by: Term = ZERO
    using: Sequence[Term] = ()
    times: Term = ONE
    power: int = 1
    within: Sequence[Term] = ()


def solved(equation: Term, monomial: Term) -> Term:
    """A cited equation that rewrites this monomial, in place of its own left side."""
    return equation.wrote(*equation.written[:3], monomial)


@dataclass(frozen=True)
class Derivation:
    """A fact, and what it took of its argument: for the reader."""

    fact: Fact
    argument: Argument
    used: frozenset[int]
    """The places in `argument.using` of the equations that were needed."""
    remainder: Fact
    """The sign of what was left after the rewriting."""
    polynomials: Sequence[Polynomial]
    """Its parts, if it took Bernstein's coefficients to see that sign."""


def derive(signs: Signs, claim: Statement, why: Argument) -> Derivation:
    """Prove the claim by this argument, or raise `Refused`."""
    if claim.relation == "=":
        _, left, right = claim.term.written
        above = derive(signs, Statement(claim.term, "≥", claim.span), why)
        below = derive(signs, (left <= right).on(claim.span), replace(why, by=-why.by))
        return replace(above, fact=kernel.equate(above.fact, below.fact))
    strict = claim.relation == ">"
    if why.power > 1:
        require(why.power % 2 == 0, "the power must be 1, 2, 4, ...")
        _, larger, smaller = claim.term.written
        squares = Statement(larger**2 - smaller**2, claim.relation)
        inner = derive(signs, squares, replace(why, power=why.power // 2))
        certificate: list[Product] = [(1, NEGATION, NEGATION), (2, NEGATION, signs.sign(larger))]
    else:
        products = signs.products(why.by, strict)
        scale = signs.sign(why.times) if strict else signs.positive(why.times)
        inner = _remainder(signs, why.times * claim.term - why.by, strict and not is_strict(products), why)
        certificate = [(1, NEGATION, scale), *products]
    fact = kernel.algebra(claim, [*certificate, (1, inner.fact)])
    if fact.span != ALWAYS and not claim.term.reach.on_k:
        fact = kernel.instantiate(fact, Index("", 1))
    return replace(inner, fact=fact, argument=why)


def _remainder(signs: Signs, rest: Term, strict: bool, why: Argument) -> Derivation:
    rules = [(left, signs.sign(equation)) for equation in why.using if (left := side(equation))]
    require(len(rules) == len(why.using), "`using` takes cited equations with one monomial on the left")
    trail: list[tuple[Term, *Move]] = []
    while True:
        rewrite, closed = _next_moves(signs, rest, rules)
        plain = None if rewrite else _plain(signs, rest, strict)
        if plain is not None or not (rewrite or closed):
            break
        require(len(trail) < _MOST_REWRITES, "the equations rewrite in a circle")
        scale, cofactor, equation = rewrite or _open(signs, rest, closed[0])
        trail.append((rest, scale, cofactor, equation))
        rest = (rest if scale is None else scale.term * rest) - cofactor * equation.term

    relation = ">" if strict else "≥"
    products, polynomials = _by_interval(signs, rest, strict, why.within) if plain is None else (plain, [])
    fact = remainder = kernel.algebra(Statement(rest, relation), [(1, NEGATION), *products])
    for earlier, scale, cofactor, equation in reversed(trail):
        negation = (1, NEGATION) if scale is None else (1, NEGATION, scale)
        fact = kernel.algebra(Statement(earlier, relation), [negation, (1, fact), (cofactor, equation)])
    used = frozenset(n for n, (_, rule) in enumerate(rules) if any(rule is move[-1] for move in trail))
    return Derivation(fact, why, used, remainder, polynomials)


def _plain(signs: Signs, rest: Term, strict: bool) -> list[Product] | None:
    with suppress(Unsigned):
        products = signs.monomials(rest, strict)
        if is_strict(products) or not strict:
            return products
    return None


def side(equation: Term) -> Monomial | None:
    """The monomial that a cited equation rewrites. Any other term has none."""
    match equation.written:
        case ("at", inner, index) if monomial := side(inner):
            left = Term({monomial: 1}).at(index)
        case ("cite", fact, _, *chosen) if fact.relation == "=":
            left = chosen[0] if chosen else fact.term.written[1]
        case _:
            return None
    return next(iter(left.coefficients)) if len(left.coefficients) == 1 else None


def _quotient(p: Term, divisor: Monomial) -> Term:
    """The part of `p` that the monomial divides, divided by it."""
    quotient, needed = {}, Counter(divisor)
    for monomial, c in p.coefficients.items():
        if all(monomial.count(atom) >= power for atom, power in needed.items()):
            left = list(monomial)
            for atom in divisor:
                left.remove(atom)
            quotient[tuple(left)] = c
    return Term(quotient)


def _next_moves(
    signs: Signs, rest: Term, rules: list[tuple[Monomial, Fact]]
) -> tuple[Move | None, list[Atom]]:
    """The move for the first equation that applies, and the denominators and squared roots, outermost first.

    Those that hide an equation's side are opened before it is used.
    """
    atoms = sorted({atom for monomial in rest.coefficients for atom in monomial}, key=lambda a: -a.age)
    closed = [
        a for a in atoms if a.kind == "inverse" or (a.kind == "root" and _quotient(rest, (a, a)) != ZERO)
    ]
    for monomial, equation in rules:
        for atom in closed:
            if atom not in monomial and atom.parts[0].atoms >= set(monomial):
                return _open(signs, rest, atom), closed
        if (quotient := _quotient(rest, monomial)) != ZERO:
            return (None, quotient / equation.term.coefficients[monomial], equation), closed
    return None, closed


def _open(signs: Signs, rest: Term, atom: Atom) -> Move:
    if atom.kind == "root":
        return None, _quotient(rest, (atom, atom)), kernel.root_square(signs.sign(atom.parts[0]))
    positive = signs.positive(atom.parts[0])
    return positive, _quotient(rest, (atom,)), kernel.reciprocal(positive)


def _by_interval(
    signs: Signs, rest: Term, strict: bool, within: Sequence[Term]
) -> tuple[list[Product], list[Polynomial]]:
    """Read `rest` as signed monomials in the other atoms, each times a polynomial in the bounded one."""
    if not within:
        raise Unsigned(Term(rest.coefficients), strict)
    above, below = (signs.sign(bound, True) for bound in within)
    (atom,) = above.term.atoms
    polynomials: dict[Monomial, Polynomial] = {}
    for monomial, c in rest.coefficients.items():
        polynomials.setdefault(tuple(a for a in monomial if a is not atom), {})[monomial.count(atom)] = c
    products: list[Product] = []
    for others, polynomial in polynomials.items():
        ends = -above.term.coefficients.get((), 0), below.term.coefficients.get((), 0)
        if (weights := _bernstein(polynomial, *ends)) is None:
            raise Unsigned(Term(rest.coefficients), strict)
        # Horner's scheme for the sum of weights[j] · aboveʲ · belowⁿ⁻ʲ.
        total, power = signs.sign(ONE * weights[0]), signs.sign(ONE)
        for weight in weights[1:]:
            power = collect(power.term * above.term, [(1, power, above)])
            summands: list[Product] = [(1, total, below), *[(weight, power)] * bool(weight)]
            total = collect(Term((total.term * below.term + weight * power.term).coefficients), summands)
        products += [(*product, total) for product in signs.monomials(Term({others: 1}), strict)]
    return products, list(polynomials.values())


def _bernstein(polynomial: Polynomial, low: Number, high: Number) -> list[Fraction] | None:
    """Weights ≥ 0 for which the polynomial in y is the sum of weights[j] (y − low)ʲ (high − y)ⁿ⁻ʲ."""

    def times(weights: list[Fraction], at_low: Number, at_high: Number) -> list[Fraction]:
        pairs = zip([*weights, Fraction(0)], [Fraction(0), *weights], strict=True)
        return [(a * at_low + b * at_high) / (high - low) for a, b in pairs]

    weights, one = [Fraction(polynomial[max(polynomial)])], [Fraction(1)]
    for power in reversed(range(max(polynomial))):
        one = times(one, 1, 1)
        weights = [
            w + polynomial.get(power, 0) * o for w, o in zip(times(weights, low, high), one, strict=True)
        ]
    for _ in range(_MOST_ELEVATIONS):
        if min(weights) >= 0:
            return weights
        weights = times(weights, 1, 1)
    return None
