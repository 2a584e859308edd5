"""Check theorems, and say what came of it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from bounds.calculator.reading import NON_NEGATIVE, read
from bounds.display import notation
from bounds.display.document import Code, Document, Heading, Line, Table
from bounds.statements import THEOREMS, Theorem, symbols
from proofs import library
from proofs.conclusion import Proof
from proofs.lemma import Lemma, Stuck
from proofs.terms import Refused

TRUSTED = (
    "The kernel: proofs/terms.py and proofs/kernel.py, and the Python that runs them.",
    "The translator, proofs/translator.py, which says what a theorem, an assumption and a rule mean.",
    "The statements and the update rule in bounds/statements, as SymPy builds them.",
    "Two textbook consequences of smoothness: the descent inequality, and ‖∇f‖² ≤ 2L(f − f*).",
    "That the expectations in the proofs are finite.",
)
STANDING = (
    "The proofs, and the constants that improve on the published ones, are this project's own. "
    "They are checked by its kernel, in exact arithmetic, and are not peer-reviewed."
)


@dataclass(frozen=True)
class Outcome:
    """A theorem with a proof for each of its rules, or else the reason why it has none."""

    theorem: Theorem
    proofs: Sequence[Proof] = ()
    failure: Refused | None = None

    @property
    def proved(self) -> bool:
        matched = [(proof.match.theorem, proof.match.rule) for proof in self.proofs]
        return bool(matched) and matched == [(self.theorem, rule) for rule in self.theorem.rules]

    @property
    def lemmas(self) -> list[Lemma]:
        return list(dict.fromkeys(lemma for proof in self.proofs for lemma in proof.lines))


@dataclass(frozen=True, repr=False)
class Report:
    outcomes: Sequence[Outcome]
    cited: Sequence[Theorem] = ()

    @property
    def proved(self) -> bool:
        return all(outcome.proved for outcome in self.outcomes)

    @property
    def lemmas(self) -> list[Lemma]:
        return list(dict.fromkeys(lemma for outcome in self.outcomes for lemma in outcome.lemmas))

    @property
    def inferences(self) -> int:
        return len({fact for outcome in self.outcomes for proof in outcome.proofs for fact in proof.facts})

    def to_dict(self) -> dict[str, Any]:
        return {
            "proved": self.proved,
            "theorems": {outcome.theorem.id: _entry(outcome) for outcome in self.outcomes},
            "cited": {theorem.id: str(theorem.source) for theorem in self.cited},
            "inferences": self.inferences,
            "trusted": list(TRUSTED),
        }

    def document(self) -> Document:
        numbers = {lemma: number for number, lemma in enumerate(self.lemmas, 1)}
        blocks: list[Heading | Table | Line] = []
        for outcome in sorted(self.outcomes, key=lambda outcome: place(outcome.theorem)):
            theorem = outcome.theorem
            rows: list[tuple[Line, Line]] = [("claim", claim) for claim in theorem.claims]
            rows.append(("rule", "; ".join(rule.summary for rule in theorem.rules)))
            if outcome.proved:
                rows.append(("lemmas", ", ".join(runs(numbers[lemma] for lemma in outcome.lemmas))))
            else:
                rows.append(("because", str(outcome.failure)))
            blocks += [Heading(f"{theorem.id}: {'proved' if outcome.proved else 'NOT PROVED'}"), Table(rows)]
        if numbers:
            blocks += [Heading("Lemmas"), Table([(str(n), lemma.title) for lemma, n in numbers.items()])]
        if self.cited:
            cited = [(Code(theorem.id), theorem.source) for theorem in self.cited]
            blocks += [Heading("Cited, and not checked"), Table(cited)]
        blocks += [Heading("Trusted"), Table([(str(n), text) for n, text in enumerate(TRUSTED, 1)])]
        count = sum(outcome.proved for outcome in self.outcomes)
        tally = f"Proved: {count} of {len(self.outcomes)}, in {self.inferences} inferences of the kernel"
        return Document([*blocks, Heading(tally), *[STANDING] * bool(count)])

    def __repr__(self) -> str:
        return self.document().text()

    def _repr_html_(self) -> str:
        return self.document().html()


def place(theorem: Theorem) -> int:
    """Theorems are shown in the calculator's order, which is not the order of their proofs."""
    return [*THEOREMS, theorem.id].index(theorem.id)


def check(theorem: Theorem, prove: Callable[[Theorem], Sequence[Proof]] = library.prove) -> Outcome:
    try:
        return Outcome(theorem, prove(theorem))
    except Refused as refusal:
        return Outcome(theorem, failure=refusal)


def check_all() -> Report:
    """Check every statement that is marked as proved."""
    cited = [theorem for theorem in THEOREMS.values() if theorem.basis != "proved"]
    return Report([check(theorem) for theorem in library.marked_proved()], cited)


def check_constants(first: object, second: object) -> Report:
    """Check the poster's theorem with the bound first·T₁ + second·T₂. A float counts as its decimal."""
    from proofs import constants

    exact = (read("constants", number, NON_NEGATIVE) for number in (first, second))
    return Report([check(constants.with_constants(*exact), constants.prove)])


def constants_of(theorem: Theorem) -> tuple[sympy.Expr, sympy.Expr, sympy.Expr] | None:
    """C₁, C₂ and the rest, if the bound is C₁T₁ + C₂T₂ + rest and the rest, if any, is of lower order."""
    terms = theorem.bound.as_coefficients_dict()
    first, second = (sympy.sympify(terms.get(unit, 0)) for unit in (symbols.T1, symbols.T2))
    rest = theorem.bound - first * symbols.T1 - second * symbols.T2
    return (first, second, rest) if first or second or rest == 0 else None


def _entry(outcome: Outcome) -> dict[str, Any]:
    theorem, failure = outcome.theorem, outcome.failure
    entry: dict[str, Any] = {
        "proved": outcome.proved,
        "claims": [notation.text(claim) for claim in theorem.claims],
        "rules": [rule.name for rule in theorem.rules],
        "lemmas": [lemma.title for lemma in outcome.lemmas],
        "rests_on": list(dict.fromkeys(name for proof in outcome.proofs for name in proof.match.used)),
    }
    if constants := constants_of(theorem):
        entry["constants"] = [int(c) if c.is_Integer else float(c) for c in constants[:2]]
        entry |= {"lower_order_term": str(constants[2])} if constants[2] != 0 else {}
    if failure:
        entry["failure"] = {"reason": str(failure), **(vars(failure) if isinstance(failure, Stuck) else {})}
    return entry


def runs(numbers: Iterable[int], form: str = "{}") -> list[str]:
    """
    >>> runs([1, 2, 3, 5, 7, 8], "({})")
    ['(1)–(3)', '(5)', '(7)', '(8)']
    """
    present = set(numbers)
    firsts, lasts = (sorted(n for n in present if n + side not in present) for side in (-1, 1))
    shown = []
    for first, last in zip(firsts, lasts, strict=True):
        ends = [form.format(n) for n in sorted({first, last})]
        shown += ["–".join(ends)] if last > first + 1 else ends
    return shown
