"""Write checked proofs out as a LaTeX article. Every formula and every reason comes from a checked line."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import Any

import sympy

from bounds.display import notation
from bounds.display.notation import escape_latex
from bounds.statements import Assumption, Theorem
from proofs.certificates import Derivation, Polynomial
from proofs.conclusion import Proof
from proofs.frame import ASSUMPTIONS, FRAME
from proofs.lemma import Lemma, Line
from proofs.printing import Printer, span
from proofs.report import STANDING, TRUSTED, place, runs
from proofs.terms import ALWAYS, ONE, STEPS, ZERO, Term

_SETTING = ("suppose", "let", "define")
_CITED = ("author", "title", "journal", "booktitle", "year", "note")
_LABELS = {assumption: f"(A{number})" for number, assumption in enumerate(Assumption, 1)}


def latex(proofs: Sequence[Proof]) -> str:
    """A file that pdflatex compiles in one run."""
    paper = _Paper(proofs)
    parts = {
        "STANDING": _prose(STANDING),
        "ASSUMPTIONS": "\n".join(rf"\item[{label}] {ASSUMPTIONS[a]}" for a, label in _LABELS.items()),
        "TRUSTED": "\n".join(rf"\item {_prose(text)}" for text in TRUSTED),
        "THEOREMS": "\n\n".join(map(paper.theorem, paper.theorems)),
        "LEMMAS": "\n\n".join(map(paper.lemma, paper.lemmas)),
        "PROOFS": "\n\n".join(map(paper.proof, paper.theorems)),
        "REFERENCES": _references(paper.theorems),
    }
    return "".join(parts[piece] if n % 2 else piece for n, piece in enumerate(FRAME.split("@")))


def _prose(text: str) -> str:
    return escape_latex(text.replace("“", "``").replace("”", "''").replace("–", "--"))


def _listed(items: Iterable[str]) -> str:
    *others, last = list(items) or [""]
    return (f"{', '.join(others)} and {last}" if others else last).replace("–", "--")


def _block(opening: str, formulas: Iterable[tuple[str, int | None]]) -> str:
    """A sentence of some words, then formulas with their numbers, if any. With no formulas, nothing."""
    shown = [rf"\formula{{{f}}}{{" + (rf"\num{{{n}}}" if n else "") for f, n in formulas]
    return opening + "\\formulas{" + ",}\n  ".join(shown) + r".}\unskip}" if shown else ""


def _lemmas(numbers: Iterable[int]) -> str:
    numbers = list(numbers)
    return f"Lemma{'s' * (len(numbers) > 1)}~{_listed(runs(numbers))}"


def _references(theorems: Iterable[Theorem]) -> str:
    works = dict.fromkeys(theorem.source.work for theorem in theorems if theorem.source.work.kind != "misc")
    entries = [". ".join(value for key, value in w.fields if key in _CITED) + "." for w in works]
    return "\n\n\\noindent ".join([r"\section*{References}", *entries]) if entries else ""


def _polynomial(coefficients: Polynomial, name: str) -> str:
    """A positive multiple of it, with the least whole coefficients."""
    exact = {power: Fraction(c) for power, c in sorted(coefficients.items())}
    unit = Fraction(
        gcd(*(c.numerator for c in exact.values())), lcm(*(c.denominator for c in exact.values()))
    )
    powers = {power: {0: "", 1: name}.get(power, f"{name}^{{{power}}}") for power in exact}
    shown = (f"{int(c / unit):+}" for c in exact.values())
    terms = ((c[0] if c[1:] == "1" and y else c) + y for c, y in zip(shown, powers.values(), strict=True))
    return "$" + " ".join(terms).removeprefix("+") + "$"


def _assumed(theorem: Theorem) -> list[Any]:
    equations = (sympy.Eq(*pair, evaluate=False) for pair in theorem.equations.items())
    return [*theorem.assumptions, *equations, *theorem.hypotheses.values()]


def _line(citation: Term) -> Any:
    return citation.written[2] if citation.written[0] == "cite" else _line(citation.written[1])


class _Paper:
    def __init__(self, proofs: Sequence[Proof]) -> None:
        self.proofs = proofs
        self.theorems = sorted(dict.fromkeys(proof.match.theorem for proof in proofs), key=place)
        self.lemmas = list(dict.fromkeys(y for proof in proofs for x in proof.lines for y in x.lemmas))
        printed = [line for lemma in self.lemmas for part in self._split(lemma) for line in part]
        self.numbers = {line: number for number, line in enumerate(dict.fromkeys(printed), 1)}
        self.printer = Printer(latex=True, cite=self._cite)
        self.introduced: dict[str, Term] = {}

    def _split(self, lemma: Lemma) -> tuple[list[Line], list[Line], list[Line], list[Line]]:
        """What the lemma supposes, what it defines, what it states, and the lines of its proof."""
        supposed = [line for line in lemma.lines if line.kind == "suppose"]
        others = [line for line in lemma.lines if line.kind != "suppose"]
        first = next((n for n, line in enumerate(others) if line.kind not in _SETTING), len(others))
        stated = [line for line in others[first:] if line in lemma.results] or others[first:][-1:]
        return supposed, others[:first], stated, others[first:]

    def theorem(self, theorem: Theorem) -> str:
        number, assumed = self.theorems.index(theorem), _assumed(theorem)
        bases = [other for other in self.theorems[:number] if set(_assumed(other)) <= set(assumed)]
        base = max(bases, key=lambda other: len(_assumed(other)), default=None)
        new = [part for part in assumed if not base or part not in _assumed(base)]
        labels = [_LABELS[part] for part in new if isinstance(part, Assumption)]
        formulas = [part for part in new if not isinstance(part, Assumption)]
        names = _listed(rf"\textsf{{{_prose(rule.name)}}}" for rule in theorem.rules)
        source = f"The statement is from {theorem.source}." * (theorem.source.work.kind != "misc")
        parts = [
            rf"\begin{{theorem}}[\texttt{{{_prose(theorem.id)}}}]",
            f"Take the hypotheses of Theorem~{self.theorems.index(base) + 1}." if base else "",
            f"Assume {_listed(labels)}." if labels else "",
            _block("Let", ((notation.latex(f), None) for f in formulas if f.is_Equality)),
            _block("Suppose that", ((notation.latex(f), None) for f in formulas if not f.is_Equality)),
            _block(
                f"Then, for the rule{'s' * (len(theorem.rules) > 1)} {names},",
                ((notation.latex(claim), None) for claim in theorem.claims),
            ),
            rf"\emph{{{_prose(f'{theorem.scope} {source}'.strip())}}}",
            r"\end{theorem}",
        ]
        return "\n".join(filter(None, parts))

    def lemma(self, lemma: Lemma) -> str:
        *stated, proof = self._split(lemma)
        used = sorted(self.lemmas.index(other) + 1 for other in lemma.uses)
        supposed, defined, results = ([(self._formula(x), self.numbers[x]) for x in part] for part in stated)
        steps = [rf"\emph{{{_prose(lemma.idea)}}}" if lemma.idea else r"\mbox{}"]
        parts = [
            "\\subsection{{{}}}\n\\emph{{{}}}\n".format(*map(_prose, lemma.opens)) if lemma.opens else "",
            rf"\begin{{lemma}}[{_prose(lemma.title)}]",
            f"Take the setting of {_lemmas(used)}." if used else "",
            _block("Write", ((formula, None) for formula in self._abbreviations())),
            _block("Suppose that", supposed),
            _block("Let", defined),
            _block("Then", results),
            r"\end{lemma}",
            *([r"\begin{proof}", *steps, *map(self._step, proof), r"\end{proof}"] if proof else []),
        ]
        return "\n".join(filter(None, parts))

    def proof(self, theorem: Theorem) -> str:
        paragraphs = []
        for proof in (proof for proof in self.proofs if proof.match.theorem is theorem):
            rule = rf"\textsf{{{_prose(proof.match.rule.name)}}}"
            sentences = [f"For the rule {rule} this is {self._refs(proof.claims)}."]
            for number, lemma in enumerate(self.lemmas, 1):
                if met := [supposed for supposed, line in proof.met.items() if line in lemma.lines]:
                    sentences.append(f"Lemma~{number} gives {self._refs(met)}.")
            paragraphs.append(" ".join(sentences))
        number = self.theorems.index(theorem) + 1
        return rf"\begin{{proof}}[Proof of Theorem~{number}]" + "\n\n".join(paragraphs) + r"\end{proof}"

    def _step(self, line: Line) -> str:
        claim, reason = rf"$\displaystyle {self._formula(line)}$.", self._reason(line)
        names = _listed(rf"$\displaystyle {formula}$" for formula in self._abbreviations())
        step = rf"\step{{({self.numbers[line]})}}{{{'Let ' * (line.kind in _SETTING)}{claim}}}{{{reason}}}"
        return rf"\step{{}}{{Write {names}.}}{{}}" * bool(names) + step

    def _reason(self, line: Line) -> str:
        if line.kind == "cases":
            branches = _lemmas(self.lemmas.index(branch) + 1 for branch in line.why)
            return f"By {branches}. The ranges cover every case, and the other suppositions are met there."
        if line.kind == "equate":
            return f"The margin is both ${self.printer(line.why[0])}$ and ${self.printer(-line.why[1])}$."
        if line.kind == "induct":
            first, base, rate, step = line.why
            last = "the last" if rate == ONE else f"${self.printer.factor(rate)}$ times the last"
            opening = f"Induction. At $k={first}$ the margin {self._margin(base)}."
            return f"{opening} After that it {self._margin(step, last)}."
        if line.kind in _SETTING:
            return ""
        (found,) = line.why
        why = found.argument
        evident = why.by == ZERO or why.by is line.statement.term.written[1]
        if evident and why.power == 1 and not found.polynomials:
            return f"By {self._used(found)}." if found.used else "By the signs of its terms."
        powered = {1: "", 2: "With both sides squared, "}.get(
            why.power, f"With both sides to the power {why.power}, "
        )
        scaled = "" if why.times == ONE else f"${self.printer.factor(why.times)}$ times "
        return f"{powered}{scaled}{'the' if powered or scaled else 'The'} margin {self._margin(found)}."

    def _margin(self, found: Derivation, *more: str) -> str:
        why = found.argument
        parts = [*more, *([f"${self.printer(why.by)}$"] if why.by != ZERO else [])]
        exact, using = found.remainder.term == ZERO, f", by {self._used(found)}" if found.used else ""
        if found.polynomials:
            (atom,), many = why.within[0].atoms, len(found.polynomials) > 1
            shown = _listed(_polynomial(p, self.printer(atom.term)) for p in found.polynomials)
            parts.append(f"{'a sum of non-negative multiples' if many else 'a positive multiple'} of {shown}")
            ends, which = self._refs(map(_line, why.within)), "Each is" if many else "The polynomial is"
            return f"is {' plus '.join(parts)}{using}. {which} Bernstein-positive given {ends}"
        if not parts:
            return f"is {'zero' if exact else 'plainly non-negative'}{using}"
        return f"is {'' if exact else 'at least '}{' plus '.join(parts)}{using}"

    def _used(self, found: Derivation) -> str:
        return self._refs(_line(found.argument.using[n]) for n in found.used)

    def _refs(self, lines: Iterable[Line]) -> str:
        return _listed(runs((self.numbers[line] for line in lines), "({})"))

    def _cite(self, source: Any) -> str:
        if isinstance(source, Line):
            return f"[{self.numbers[source]}]"
        kind, p = source
        return rf"\operatorname{{{'tel' if kind == 'telescope' else 'mart'}}}({self.printer(p)})"

    def _formula(self, line: Line) -> str:
        statement = line.statement
        usual = statement.span in (ALWAYS, STEPS) or not statement.term.reach.on_k
        where = "" if usual else rf"\ \ \mbox{{for ${span(statement.span)}$}}"
        return self.printer.statement(statement) + where.replace("≤", r"\le").replace("≥", r"\ge")

    def _abbreviations(self) -> list[str]:
        """The definitions of the names that have been printed since it was last asked."""
        defined, seen = [], self.printer.abbreviations
        while seen:
            name, value = seen.popitem()
            if value.written and self.introduced.get(name) != value:
                self.introduced[name] = value
                defined.append(f"{self.printer(value.named(name))} = {self.printer(value)}")
        return defined[::-1]
