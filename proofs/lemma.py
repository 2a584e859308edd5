"""Untrusted: write a proof as named lines, and hand it to the kernel.

Each method returns a *citation*: the line's larger side minus its smaller side (left minus right, for an
equation). Citations are terms, so a step's argument is a formula in them, such as `eta * floor + (x - y)**2`.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from bounds.statements import Theorem
from proofs import kernel, translator
from proofs.certificates import Argument, derive, side
from proofs.kernel import Fact
from proofs.printing import Printer
from proofs.signs import Signs, collect
from proofs.terms import ONE, ZERO, Index, K, Operand, Refused, Statement, Term, d, k, recurrence
from proofs.terms import term as as_term

T = TypeVar("T")


class Stuck(Refused):
    """A line does not follow from the argument that was given for it. `inequality` is its name."""

    def __init__(self, inequality: str, message: str) -> None:
        super().__init__(message)
        self.inequality = inequality


@dataclass(frozen=True, eq=False)
class Line:
    name: str
    kind: Literal["suppose", "let", "define", "have", "equate", "induct", "cases"]
    fact: Fact
    statement: Statement
    """As it was written, with the range on which it holds."""
    why: tuple[Any, ...] = ()
    """How it was proved, for the reader."""

    def __str__(self) -> str:
        return f"[{self.name}]"

    @property
    def citation(self) -> Term:
        return self.fact.term.wrote("cite", self.fact, self)


def _named(name: str, known: Mapping[str, T]) -> T:
    if name not in known:
        raise Refused(f"nothing here is called {name!r}; there are {', '.join(map(repr, known))}")
    return known[name]


def _counting() -> list[Fact]:
    dimension, first, last = kernel.counting()
    steps = kernel.instantiate(last, Index("", 1))
    return [
        dimension,
        first,
        last,
        steps,
        *(collect(p, [(1, f), (1,)]) for p, f in ((d, dimension), (k, first), (K, steps))),
    ]


_COUNTING = _counting()


@dataclass(eq=False, repr=False)
class Lemma:
    """A group of lines. It may use the lines, and so inherits the suppositions, of the lemmas in `uses`."""

    title: str
    uses: Sequence["Lemma"] = ()
    idea: str = ""
    """A sentence or two for the reader. Unlike the lines, it is not checked."""
    opens: tuple[str, str] | None = None
    """The title and the outline of a section of the article, if one starts here."""
    lines: list[Line] = field(default_factory=list, init=False)
    results: list[Line] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        self.signs = Signs([*_COUNTING, *(line.fact for line in self.all_lines)])

    def __repr__(self) -> str:
        shown = (f"  {line.kind:8}{line}  {Printer().statement(line.statement)}" for line in self.lines)
        return "\n".join([self.title, *shown])

    @property
    def lemmas(self) -> list["Lemma"]:
        """Those that it builds on, each after its own, and then itself."""
        return [*dict.fromkeys(lemma for used in self.uses for lemma in used.lemmas), self]

    @property
    def all_lines(self) -> list[Line]:
        return [line for lemma in self.lemmas for line in lemma.lines]

    def __getitem__(self, name: str) -> Term:
        """The citation of the latest line of that name."""
        return _named(name, {line.name: line for line in self.all_lines}).citation

    def _add(self, name: str, kind: Any, fact: Fact, written: Statement, *why: Any) -> Term:
        self.lines.append(Line(name, kind, fact, written.on(fact.span), why))
        self.signs.learn(fact)
        return self.lines[-1].citation

    def suppose(self, name: str, statement: Statement) -> Term:
        """Assume something for now. In the end it must be given by the theorem, or be a proved line."""
        return self._add(name, "suppose", kernel.assume(statement), statement)

    def given(self, theorem: Theorem, *names: str) -> None:
        """Suppose some of a theorem's hypotheses, definitions, choices and assumptions, by their names."""
        givens = translator.givens(theorem, theorem.rules[0])
        for name in names:
            self.suppose(name, _named(name, givens))

    def let(self, variable: Term, value: Operand) -> Term:
        """Give a variable a value. The line has the variable's name. The value is put in at the end."""
        (atom,) = variable.atoms
        return self._add(atom.name, "let", kernel.assume(variable.equals(value)), variable.equals(value))

    def sequence(self, name: str, start: Operand, rate: Operand, input: Operand) -> Term:
        """Define y₀ = start and yₖ = rate·yₖ₋₁ + input, as the lines "NAME starts" and "NAME". Returns y."""
        y = recurrence(start, rate, input).named(name)
        self._add(f"{name} starts", "define", kernel.start(y), y.at(0).equals(start))
        kept = rate * y.at(k - 1)
        self._add(
            name, "define", kernel.unfold(y), y.equals(kept if as_term(input) == ZERO else kept + input)
        )
        return y

    @contextmanager
    def proving(self, name: str, claim: Statement) -> Iterator[None]:
        try:
            yield
        except Refused as error:
            raise Stuck(name, f"{self.title}: {name!r}, {Printer().statement(claim)}: {error}") from None

    def have(
        self,
        name: str,
        claim: Statement,
        by: Term = ZERO,
        using: Sequence[Term] = (),
        *,
        times: Term = ONE,
        power: int = 1,
        within: Sequence[Term] = (),
    ) -> Term:
        """Prove a line. `certificates.Argument` says what the arguments mean."""
        with self.proving(name, claim):
            found = derive(self.signs, claim, Argument(by, using, times, power, within))
        return self._add(name, "have", found.fact, claim, found)

    def equate(self, name: str, claim: Statement, above: Term, below: Term) -> Term:
        """Prove left = right from arguments for left ≥ right and for left ≤ right."""
        with self.proving(name, claim):
            halves = (claim.term, above), (-claim.term, below)
            fact = kernel.equate(
                *(derive(self.signs, Statement(p, "≥"), Argument(by)).fact for p, by in halves)
            )
        return self._add(name, "equate", fact, claim, above, below)

    def meet(self, name: str, by: Term = ZERO, using: Sequence[Term] = (), **more: Any) -> Term:
        """Prove what an earlier lemma supposed under that name."""
        supposed = _named(name, {line.name: line for line in self.all_lines if line.kind == "suppose"})
        return self.have(name, supposed.statement, by, using, **more)

    def induct(
        self,
        name: str,
        claim: Statement,
        first: int,
        base: Sequence[Term],
        rate: Operand,
        by: Term = ZERO,
        using: Sequence[Term] = (),
    ) -> Term:
        """Prove P ≥ 0 from k = `first` on. The citations in `base` give the first case, and `by` and `using`
        give Pₖ ≥ rate·Pₖ₋₁."""
        p, rate = claim.term, as_term(rate)
        with self.proving(name, claim):
            start = Argument(sum((c for c in base if side(c) is None), ZERO), [c for c in base if side(c)])
            opening = derive(self.signs, p.at(first) >= 0, start)
            step = derive(self.signs, p >= rate * p.at(k - 1), Argument(by, using))
            fact = kernel.induction(p, first, opening.fact, self.signs.sign(rate), step.fact)
        return self._add(name, "induct", fact, claim, first, opening, rate, step)

    def join(self, name: str, fact: Fact, claim: Statement, branches: Sequence["Lemma"]) -> Term:
        """Record a fact that `kernel.cases` has made from the branches."""
        return self._add(name, "cases", fact, claim, *branches)

    def states(self, *names: str) -> "Lemma":
        """Mark the lines that the printed lemma states. The others belong to its proof."""
        self.results += [line for line in self.lines if line.name in names]
        return self


def telescope(p: Term) -> Term:
    """Cites Σₖ pₖ₊₁ − Σₖ pₖ − p(K+1) + p₁ = 0."""
    fact = kernel.telescope(p)
    return fact.term.wrote("cite", fact, ("telescope", p))


def unbiased(factor: Term) -> Term:
    """Cites E[ξ · factor] = 0."""
    fact = kernel.unbiased(translator.xi, factor)
    return fact.term.wrote("cite", fact, ("unbiased", factor))
