"""Trusted: what a term and a statement mean.

Fix integers K, d ≥ 1, a probability space with a filtration (Fₖ), and a value for every variable. A *term*
is then a random real number for each integer k and each coordinate i in 1..d. It is stored as a polynomial
with rational coefficients in these *atoms*:

| Kind         | Value                                                                                  |
|--------------|----------------------------------------------------------------------------------------|
| `variable`   | its value at the atom's index                                                          |
| `k`          | k                                                                                      |
| `inverse`    | 1/p, or 0 where p = 0                                                                  |
| `root`       | √p, or 0 where p < 0                                                                   |
| `mean`       | E p, which is taken to be finite                                                       |
| `sum_i`      | the sum of p over i = 1..d                                                             |
| `sum_k`      | the sum of p over k = 1..K                                                             |
| `recurrence` | y at the atom's index, where yₖ = start for k ≤ 0 and yₖ = rateₖ yₖ₋₁ + inputₖ for k ≥ 1 |

Every term has a value, and a definition is an atom that holds its own meaning, so neither can bring a
contradiction. Nothing cancels: x · (1/x) is not 1 until the kernel is shown that x > 0. There is one k and
one i, so a sum has no variable to name and none to capture.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, reduce
from itertools import count
from math import inf
from operator import attrgetter, mul
from types import MappingProxyType
from typing import Any, Self, TypeAlias

Number: TypeAlias = int | Fraction
Monomial: TypeAlias = tuple["Atom", ...]  # oldest atom first, each repeated to its power


class Refused(ValueError):
    """A step that does not follow, or a formula that has no meaning."""


def require(condition: bool, cause: str) -> None:
    if not condition:
        raise Refused(cause)


def _exact(value: Any) -> Number:
    if type(value) is int:
        return value
    if type(value) is Fraction and type(value.numerator) is type(value.denominator) is int:
        return value.numerator if value.denominator == 1 else value
    raise Refused(f"{value!r} is not exact: write an int or a Fraction of ints")


@dataclass(frozen=True)
class Index:
    """k + offset, K + offset, or (with no base) the offset itself."""

    base: str
    offset: int

    def __post_init__(self) -> None:
        require(self.base in ("k", "K", "") and type(self.offset) is int, "an index is k + n, K + n or n")

    def at(self, index: Index) -> Index:
        return Index(index.base, self.offset + index.offset) if self.base == "k" else self


@dataclass(frozen=True)
class Reach:
    """What a value may depend on. It is F(k + time)-measurable; time = −∞ means that it is not random."""

    on_k: bool = False
    on_i: bool = False
    time: float = -inf  # a whole number, or infinite

    @property
    def random(self) -> bool:
        return self.time != -inf

    def __or__(self, other: Reach) -> Reach:
        return Reach(self.on_k or other.on_k, self.on_i or other.on_i, max(self.time, other.time))

    def at(self, index: Index) -> Reach:
        if index.base == "k":
            return Reach(self.on_k, self.on_i, self.time + index.offset)
        return Reach(False, self.on_i, inf if self.random else -inf)


NOW, FIXED, _AGES = Index("k", 0), Reach(), count()


class Sealed:
    def __new__(cls, *_: object, **__: object) -> Self:
        raise Refused(f"only the kernel makes {cls.__name__.lower()}s")


@dataclass(frozen=True, eq=False, init=False)
class Atom(Sealed):
    """Made by `_atom`, which makes each only once: atoms are equal when they are the same object."""

    kind: str
    parts: tuple[Term, ...]
    index: Index
    name: str
    declared: Reach
    age: int

    @cached_property
    def reach(self) -> Reach:
        inner = reduce(Reach.__or__, (part.reach for part in self.parts), self.declared)
        if self.kind == "mean":
            return Reach(inner.on_k, inner.on_i)
        if self.kind == "sum_i":
            return Reach(inner.on_k, False, inner.time)
        return inner.at(Index("K", 0) if self.kind == "sum_k" else self.index)

    @cached_property
    def term(self) -> Term:
        return Term({(self,): 1})


@cache
def _atom(kind: str, parts: tuple[Term, ...], index: Index, name: str, declared: Reach) -> Term:
    atom = object.__new__(Atom)
    vars(atom).update(kind=kind, parts=parts, index=index, name=name, declared=declared, age=next(_AGES))
    return atom.term


def _of(kind: str, part: Term) -> Term:
    return _atom(kind, (part,), NOW, "", FIXED)


@dataclass(frozen=True, eq=False, repr=False)
class Term:
    """A polynomial in atoms. `written` is how it was typed: only printing and search read that."""

    coefficients: Mapping[Monomial, Number]
    written: tuple[Any, ...] = ()

    def __post_init__(self) -> None:
        exact = {monomial: c for monomial, value in self.coefficients.items() if (c := _exact(value))}
        object.__setattr__(self, "coefficients", MappingProxyType(exact))

    def wrote(self, *written: Any) -> Term:
        return Term(self.coefficients, written)

    def named(self, name: str) -> Term:
        """The same term, printed as an abbreviation."""
        return self.wrote("name", self, name)

    @cached_property
    def atoms(self) -> frozenset[Atom]:
        """Its atoms, and theirs in turn."""
        own = {atom for monomial in self.coefficients for atom in monomial}
        return frozenset(own).union(*(part.atoms for atom in own for part in atom.parts))

    @cached_property
    def reach(self) -> Reach:
        return reduce(Reach.__or__, {a.reach for monomial in self.coefficients for a in monomial}, FIXED)

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.coefficients))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return type(other) is Term and self.coefficients == other.coefficients

    def __add__(self, other: Operand) -> Term:
        return add((self, term(other)), "+", self, term(other))

    def __sub__(self, other: Operand) -> Term:
        return add((self, -term(other)), "-", self, term(other))

    def __neg__(self) -> Term:
        return Term({monomial: -c for monomial, c in self.coefficients.items()}, ("neg", self))

    def __mul__(self, other: Operand) -> Term:
        product: dict[Monomial, Number] = {}
        other, age = term(other), attrgetter("age")
        for left, a in self.coefficients.items():
            for right, b in other.coefficients.items():
                monomial = tuple(sorted(left + right, key=age))
                product[monomial] = product[monomial] + a * b if monomial in product else a * b
        return Term(product, ("*", self, other))

    def __truediv__(self, other: Operand) -> Term:
        return self * inverse(term(other))

    def __pow__(self, power: int) -> Term:
        require(type(power) is int, "a power must be a whole number: use sqrt for a root")
        if power < 0:
            return inverse(self) ** -power
        return self if power == 1 else reduce(mul, [self] * power, ONE).wrote("**", self, power)

    def __abs__(self) -> Term:
        return sqrt(self**2).wrote("abs", self)

    def __radd__(self, other: Number) -> Term:
        return term(other) + self

    def __rsub__(self, other: Number) -> Term:
        return term(other) - self

    def __rmul__(self, other: Number) -> Term:
        return term(other) * self

    def __rtruediv__(self, other: Number) -> Term:
        return term(other) / self

    def __ge__(self, other: Operand) -> Statement:
        return Statement(self - other, "≥")

    def __gt__(self, other: Operand) -> Statement:
        return Statement(self - other, ">")

    def __le__(self, other: Operand) -> Statement:
        return term(other) >= self

    def __lt__(self, other: Operand) -> Statement:
        return term(other) > self

    def equals(self, other: Operand) -> Statement:
        return Statement(self - other, "=")

    def at(self, where: Operand | Index) -> Term:
        """The term with k replaced by `where`: k + n, K + n or a whole number n."""
        index = where if isinstance(where, Index) else _index(term(where))
        return _replace(self, lambda atom: _moved(atom, index)).wrote("at", self, index)


Operand: TypeAlias = Term | Number


def term(value: Operand) -> Term:
    return value if type(value) is Term else Term({(): _exact(value)})


def add(terms: Iterable[Term], *written: Any) -> Term:
    total: dict[Monomial, Number] = {}
    for summand in terms:
        for monomial, c in summand.coefficients.items():
            total[monomial] = total[monomial] + c if monomial in total else c
    return Term(total, written)


def variable(name: str, reach: Reach = FIXED) -> Term:
    """A real number, or with `reach` a family of them."""
    require(reach.on_k or not reach.random, "a random variable must be a sequence in k")
    require(type(reach.time) is int or not reach.random, "a variable's time must be a whole number")
    return _atom("variable", (), NOW, name, reach)


ZERO, ONE = term(0), term(1)
K, d, k = variable("K"), variable("d"), _atom("k", (), NOW, "k", Reach(on_k=True))
_BASES = {"k": k, "K": K, "": ZERO}


def inverse(p: Term) -> Term:
    require(p != ZERO, "this divides by zero")
    if len(p.coefficients) > 1:
        return _of("inverse", p).wrote("inverse", p)
    ((monomial, c),) = p.coefficients.items()
    return reduce(mul, (_of("inverse", a.term) for a in monomial), term(1 / Fraction(c))).wrote("inverse", p)


def sqrt(p: Operand) -> Term:
    return _of("root", term(p)).wrote("root", term(p))


def maximum(p: Term, q: Term) -> Term:
    return ((p + q + abs(p - q)) / 2).wrote("max", p, q)


def _linear(kind: str, p: Term, varies: Callable[[Reach], bool], of_one: Term) -> Term:
    """A linear operator: factors that do not vary under it move outside."""

    def apply(monomial: Monomial, c: Number) -> Term:
        inside = tuple(atom for atom in monomial if varies(atom.reach))
        outside = Term({tuple(atom for atom in monomial if not varies(atom.reach)): c})
        if kind == "mean" and [atom.kind for atom in inside] == ["sum_i"]:
            return outside * sum_i(mean(inside[0].parts[0]))
        return outside * (_of(kind, Term({inside: 1})) if inside else of_one)

    return add((apply(*item) for item in p.coefficients.items()), kind, p)


def mean(p: Term) -> Term:
    return _linear("mean", p, attrgetter("random"), ONE)


def sum_i(p: Term) -> Term:
    return _linear("sum_i", p, attrgetter("on_i"), d)


def sum_k(p: Term) -> Term:
    return _linear("sum_k", p, attrgetter("on_k"), K)


def recurrence(start: Operand, rate: Operand, input: Operand) -> Term:
    """y, where y₀ = start and yₖ = rateₖ yₖ₋₁ + inputₖ."""
    require(not term(start).reach.on_k, "the start of a sequence cannot depend on k")
    return _atom("recurrence", (term(start), term(rate), term(input)), NOW, "", Reach(on_k=True))


_BUILD: dict[str, Callable[..., Term]] = {"root": sqrt} | {
    build.__name__: build for build in (inverse, mean, sum_i, sum_k, recurrence)
}


def _index(where: Term) -> Index:
    offset = where.coefficients.get((), 0)
    bases = [name for name, base in _BASES.items() if where == base + offset]
    require(bool(bases) and type(offset) is int, "an index is k + n, K + n or n")
    return Index(bases[0], int(offset))


def _replace(p: Term, image: Callable[[Atom], Term]) -> Term:
    return add(reduce(mul, map(image, monomial), term(c)) for monomial, c in p.coefficients.items())


@cache
def _moved(atom: Atom, index: Index) -> Term:
    if not atom.reach.on_k:
        return atom.term
    if atom.kind == "k":
        return _BASES[index.base] + index.offset
    if atom.kind in ("variable", "recurrence"):
        return _atom(atom.kind, atom.parts, atom.index.at(index), atom.name, atom.declared)
    return _BUILD[atom.kind](atom.parts[0].at(index))


def only_atom(p: Term, kind: str) -> Atom:
    """The atom that `p` is. It must be of this kind, and stand at k."""
    atoms = [atom for atom in p.atoms if atom.term == p and (atom.kind, atom.index) == (kind, NOW)]
    require(bool(atoms), f"this is not a {kind}")
    return atoms[0]


def substitute(p: Term, old: Term, new: Term) -> Term:
    """`p` with the variable `old`, at whatever index, replaced by `new` at that index."""
    target = only_atom(old, "variable")
    require(old not in (K, d), "K and d are the lengths of the sums, and cannot be replaced")
    require(new.reach | target.declared == target.declared, f"{target.name} cannot depend on so much")

    def is_old(atom: Atom) -> bool:
        return (atom.kind, atom.name, atom.declared) == ("variable", target.name, target.declared)

    def image(atom: Atom) -> Term:
        if not any(map(is_old, atom.term.atoms)):
            return atom.term
        return (new if is_old(atom) else _BUILD[atom.kind](*map(within, atom.parts))).at(atom.index)

    def within(part: Term) -> Term:
        return _replace(part, image) if any(map(is_old, part.atoms)) else part

    return within(p)


@dataclass(frozen=True)
class Span:
    """The integers k with first ≤ k ≤ K + last. It may be empty."""

    first: float = -inf
    last: float = inf

    def __post_init__(self) -> None:
        ends = ((self.first, -inf), (self.last, inf))
        require(all(type(end) is int or end == none for end, none in ends), "a range has whole ends")

    def __and__(self, other: Span) -> Span:
        return Span(max(self.first, other.first), min(self.last, other.last))

    def covers(self, other: Span) -> bool:
        return self & other == other


ALWAYS, STEPS = Span(), Span(1, 0)


@dataclass(frozen=True)
class Statement:
    """Almost surely, for every i and every k in `span`, the term is = 0, ≥ 0 or > 0.

    The fourth relation, "centred", says that its expectation given F(k − 1) is 0.
    """

    term: Term
    relation: str
    span: Span = ALWAYS

    def __post_init__(self) -> None:
        known = self.relation in ("=", "≥", ">", "centred")
        require(known and type(self.term) is Term and type(self.span) is Span, "this is not a statement")

    def __bool__(self) -> bool:
        raise Refused("a statement is not true or false until it is proved: write a ≤ b ≤ c as two")

    def on(self, span: Span) -> Statement:
        return Statement(self.term, self.relation, span)

    def implies(self, other: Statement) -> bool:
        """Whether `other` is this, or this weakened to ≥ or to fewer k."""
        weaker = self.relation == other.relation or (other.relation == "≥" and self.relation in ("=", ">"))
        return weaker and self.term == other.term and self.span.covers(other.span)
