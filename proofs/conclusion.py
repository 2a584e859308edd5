"""Untrusted: free a lemma's lines of what they suppose, and hand them to the translator's `Match`."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from bounds.statements import Theorem
from bounds.statements.rules import Method, Rule
from proofs import kernel, translator
from proofs.kernel import NEGATION, Fact
from proofs.lemma import Lemma, Line, Stuck
from proofs.printing import Printer
from proofs.terms import ZERO, Statement


class Closer:
    """Frees facts of their suppositions and `let`s, as far as the lemma's lines and the givens allow."""

    def __init__(self, lemma: Lemma, givens: Iterable[Statement]) -> None:
        givens, lines = list(givens), lemma.all_lines
        left = [line for line in lines if not any(given.implies(line.fact.statement) for given in givens)]
        self._lines = lines
        self._lets = [line.fact.statement for line in left if line.kind == "let"]
        self._suppositions = [line for line in left if line.kind == "suppose"]
        self._proofs: dict[Statement, Fact] = {}
        self.met: dict[Line, Line] = {}
        """For each supposition, the line that meets it."""

    def __call__(self, fact: Fact) -> Fact:
        fact = self._discharge(fact, frozenset())
        lets = [let for let in self._lets if let in fact.hypotheses]
        while lets:
            unused = (
                x for x in lets if all(x is y or not x.term.written[1].atoms <= y.term.atoms for y in lets)
            )
            let = next(unused, lets[0])
            lets.remove(let)
            fact = kernel.discharge(
                kernel.substitute(fact, *let.term.written[1:]), _TRIVIAL.statement, _TRIVIAL
            )
        return fact

    def _discharge(self, fact: Fact, pending: frozenset[Statement]) -> Fact:
        for supposition in self._suppositions:
            needed = supposition.fact.statement
            if needed in fact.hypotheses and needed not in self._proofs:
                for line in self._lines:
                    if line.fact.statement.implies(needed) and line.fact.hypotheses.isdisjoint(
                        {needed, *pending}
                    ):
                        self._proofs[needed] = self._discharge(line.fact, pending | {needed})
                        self.met[supposition] = line
                        break
            if needed in fact.hypotheses and needed in self._proofs:
                fact = kernel.discharge(fact, needed, self._proofs[needed])
        return fact


_TRIVIAL = kernel.equate(*[kernel.algebra(ZERO >= 0, [(1, NEGATION)])] * 2)


@dataclass(frozen=True)
class Proof:
    """A theorem, proved for one rule. `match` is the kernel's word for it, and the rest is for the reader."""

    match: translator.Match
    lemma: Lemma
    claims: tuple[Line, ...]
    met: dict[Line, Line]

    @cached_property
    def facts(self) -> list[Fact]:
        """Every fact that the kernel made on the way."""
        facts = list(self.match.facts)
        seen = set(facts)
        for fact in facts:
            facts += (new := [premise for premise in dict.fromkeys(fact.premises) if premise not in seen])
            seen.update(new)
        return facts

    @cached_property
    def lines(self) -> dict[Lemma, list[Line]]:
        """The lemmas that the proof needs, each after those that it uses, and the lines needed from each."""
        cases = [branch for line in self.lemma.all_lines if line.kind == "cases" for branch in line.why]
        lemmas = dict.fromkeys(lemma for last in (*cases, self.lemma) for lemma in last.lemmas)
        facts = set(self.facts)
        needed = {lemma: [line for line in lemma.lines if line.fact in facts] for lemma in lemmas}
        return {lemma: lines for lemma, lines in needed.items() if lines}


def conclude(theorem: Theorem, rule: Rule | Method, *lemmas: Lemma) -> Proof:
    """Match the lemmas' lines with the theorem's claims, or say what is missing."""
    pool, givens = Lemma(theorem.id, lemmas), translator.givens(theorem, rule).values()
    close, show, lines = Closer(pool, givens), Printer().statement, []
    for claim in translator.claims(theorem, rule):
        found = [line for line in pool.all_lines if line.fact.statement.implies(claim)]
        if not found:
            raise Stuck(theorem.id, f"{theorem.id}: no line says {show(claim)}")
        lines.append(found[-1])
    facts = [close(line.fact) for line in lines]
    for condition in translator.conditions(theorem, rule):
        with pool.proving("sign condition", condition):
            facts.append(close(pool.signs.sign(condition.term, condition.relation == ">")))
    for hypothesis in frozenset().union(*(fact.hypotheses for fact in facts)):
        if not any(given.implies(hypothesis) for given in givens):
            raise Stuck(theorem.id, f"{theorem.id} does not give {show(hypothesis)}, and no line proves it")
    return Proof(translator.Match(theorem, rule, tuple(facts)), pool, tuple(lines), close.met)
