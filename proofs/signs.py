"""Untrusted: show that a term is ≥ 0, > 0 or = 0 by its shape, as one would by eye."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from proofs import kernel
from proofs.kernel import NEGATION, Fact, Product
from proofs.printing import Printer
from proofs.terms import NOW, ONE, ZERO, Atom, Index, Number, Refused, Statement, Term, term

_NEARBY = (NOW, *(Index("k", n) for n in (-1, 1, -2)), *(Index(b, n) for b in ("", "K") for n in (0, 1)))


class Unsigned(Refused):
    def __init__(self, p: Term, strict: bool = False) -> None:
        self.claim = p > 0 if strict else p >= 0

    def __str__(self) -> str:
        return f"cannot see that {Printer().statement(self.claim)}"


def relations(product: Product) -> set[str]:
    return {factor.relation for factor in product[1:] if factor is not NEGATION}


def is_strict(products: Iterable[Product]) -> bool:
    return any(relations(product) <= {">"} for product in products)


def is_zero(products: Iterable[Product]) -> bool:
    return all("=" in relations(product) for product in products)


def collect(p: Term, products: list[Product]) -> Fact:
    """The sign of `p`, which is the sum of the products."""
    if len(products) == 1 and len(products[0]) == 2 and products[0][0] == 1 and products[0][1]:
        return products[0][1]
    fact = kernel.algebra(p > 0 if is_strict(products) else p >= 0, [(1, NEGATION), *products])
    if not is_zero(products):
        return fact
    opposite: list[Product] = [(-term(weight), *factors) for weight, *factors in products]
    return kernel.equate(fact, kernel.algebra(p <= 0, [(1, NEGATION), *opposite]))


def _shape(p: Term) -> tuple[Number, ...]:
    return tuple(sorted(p.coefficients.values()))


_at = cache(Term.at)


class Signs:
    """The inequalities known so far. `strict` prefers > to ≥, which otherwise may hold for more k."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        self._known: dict[tuple[Number, ...], list[Fact]] = {}
        self._atoms: dict[tuple[Atom, bool], Fact] = {}
        for fact in facts:
            self.learn(fact)

    def learn(self, fact: Fact) -> None:
        if fact.relation != "=":
            self._known.setdefault(_shape(fact.term), []).append(fact)
            self._atoms.clear()

    def sign(self, p: Term, strict: bool = False) -> Fact:
        return collect(p, self.products(p, strict))

    def positive(self, p: Term) -> Fact:
        fact = self.sign(p, True)
        if fact.relation != ">":
            raise Unsigned(p, True)
        return fact

    def products(self, p: Term, strict: bool = False) -> list[Product]:
        """Products of facts that add up to `p`."""
        try:
            found = self._as_written(p, strict)
        except Unsigned:
            found = self._look_up(p, strict)
            if not found:
                raise
        return (self._look_up(p, True) if strict and not is_strict(found) else None) or found

    def monomials(self, p: Term, strict: bool = False) -> list[Product]:
        if any(c < 0 for c in p.coefficients.values()):
            raise Unsigned(p)
        return [
            (c, *(f for atom, power in Counter(monomial).items() for f in self._power(atom, power, strict)))
            for monomial, c in p.coefficients.items()
        ]

    def _as_written(self, p: Term, strict: bool) -> list[Product]:
        match p.written:
            case ("cite", fact, *_):
                return [(1, fact)]
            case ("+", left, right):
                return self.products(left, strict) + self.products(right, strict)
            case ("-", left, right):
                return self._multiple(right, -ONE, p) + self.products(left, strict)
            case ("neg", inner):
                return self._multiple(inner, -ONE, p)
            case ("*", left, right):
                for one, other in ((left, right), (right, left)):
                    with suppress(Unsigned):
                        return self._multiple(one, other, p)
                return [(1, self.sign(left, strict), self.sign(right, strict))]
            case ("**", base, int(power)):
                with suppress(Unsigned):
                    if strict or power % 2:
                        return [(1, *[self.sign(base, strict)] * power)]
                if power % 2 == 0:
                    return [(1, kernel.square(base ** (power // 2)))]
            case ("inverse", inner):
                return [(1, self._inverse(inner))]
            case ("root", inner):
                return [(1, self._root(inner, strict))]
            case ("abs", inner):
                return [(1, kernel.root_sign(kernel.square(inner)))]
            case (("mean" | "sum_i" | "sum_k") as kind, inner):
                return [(1, kernel.linear(kind, self.sign(inner)))]
            case ("at", inner, index):
                return [(1, kernel.instantiate(self.sign(inner, strict), index))]
            case ("name", inner, _):
                return self.products(inner, strict)
        return self.monomials(p, strict)

    def _multiple(self, equation: Term, factor: Term, whole: Term) -> list[Product]:
        products = self.products(equation) if _cites_equation(equation) else []
        if not (is_zero(products) if products else equation == ZERO):
            raise Unsigned(whole)
        return [(factor * weight, *factors) for weight, *factors in products]

    def _look_up(self, p: Term, strict: bool) -> list[Product]:
        found = []
        for fact in self._known.get(_shape(p), ()):
            for index in _NEARBY if fact.term.reach.on_k else (NOW,):
                if _at(fact.term, index) == p:
                    with suppress(Refused):
                        found.append(fact if index == NOW else kernel.instantiate(fact, index))
        found.sort(key=lambda f: (strict and f.relation != ">", f.span.first, -f.span.last))
        return [(1, fact) for fact in found[:1]]

    def _power(self, atom: Atom, power: int, strict: bool) -> list[Fact]:
        with suppress(Unsigned):
            if strict or power % 2:
                return [self._atom(atom, strict)] * power
        if power % 2:
            raise Unsigned(atom.term)
        return [kernel.square(atom.term)] * (power // 2)

    def _atom(self, atom: Atom, strict: bool) -> Fact:
        if (atom, strict) not in self._atoms:
            found = self._look_up(atom.term, strict)
            if not found and atom.kind in ("variable", "k", "recurrence"):
                raise Unsigned(atom.term)
            found = found or self._as_written(atom.term.wrote(atom.kind, atom.parts[0]), strict)
            self._atoms[atom, strict] = collect(atom.term, found)
        return self._atoms[atom, strict]

    def _inverse(self, p: Term) -> Fact:
        positive = self.positive(p)
        return kernel.algebra(1 / p > 0, [(1, NEGATION, positive), (1, kernel.reciprocal(positive)), (1,)])

    def _root(self, p: Term, strict: bool) -> Fact:
        radicand = self.sign(p, strict)
        root = kernel.root_sign(radicand)
        if radicand.relation != ">":
            return root
        certificate: list[Product] = [(1, NEGATION, root), (1, kernel.root_square(radicand)), (1, radicand)]
        return kernel.algebra(Statement(root.term, ">"), certificate)


def _cites_equation(p: Term) -> bool:
    if p.written[:1] == ("cite",):
        return bool(p.written[1].relation == "=")
    return any(_cites_equation(part) for part in p.written if isinstance(part, Term))
