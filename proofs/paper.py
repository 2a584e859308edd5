"""Write checked proofs out as a LaTeX article. Every formula and every argument comes from a checked line."""

from collections.abc import Iterable, Sequence
from typing import Any

import sympy

from bounds.display import notation
from bounds.display.notation import escape_latex
from bounds.statements import Assumption, Theorem
from proofs.certificates import Argument
from proofs.frame import FRAME
from proofs.lemma import Lemma, Line, Proof
from proofs.printing import Printer, span
from proofs.report import STANDING, TRUSTED
from proofs.terms import ALWAYS, ONE, STEPS, ZERO, Statement, Term

_SETTING = ("suppose", "let", "define")
_INLINE = 34  # the most characters, in plain text, of a formula that stays in the line
_LABELS = {assumption: f"A{number}" for number, assumption in enumerate(Assumption, 1)}


def latex(proofs: Sequence[Proof]) -> str:
    """A file that pdflatex compiles in one run."""
    paper = _Paper(proofs)
    parts = {
        "STANDING": escape_latex(STANDING),
        "ASSUMPTIONS": "\n".join(rf"\item[({n})] {escape_latex(a.value)}." for a, n in _LABELS.items()),
        "TRUSTED": "\n".join(rf"\item {escape_latex(text)}" for text in TRUSTED),
        "THEOREMS": "\n\n".join(map(paper.theorem, paper.theorems)),
        "LEMMAS": "\n\n".join(map(paper.lemma, paper.lemmas)),
        "PROOFS": "\n\n".join(map(paper.proof, paper.theorems)),
    }
    return "".join(parts[piece] if place % 2 else piece for place, piece in enumerate(FRAME.split("@")))


def _listed(items: Iterable[str]) -> str:
    *others, last = list(items) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def _title(text: str) -> str:
    return escape_latex(text.replace("“", "``").replace("”", "''"))


def _parts(theorem: Theorem) -> dict[Any, str]:
    """All that a theorem assumes, each with its LaTeX."""
    equations = [sympy.Eq(*pair, evaluate=False) for pair in theorem.equations.items()]
    formulas = {f: f"${notation.latex(f)}$" for f in (*equations, *theorem.hypotheses.values())}
    return {**{a: f"({_LABELS[a]})" for a in theorem.assumptions}, **formulas}


class _Paper:
    def __init__(self, proofs: Sequence[Proof]) -> None:
        self.proofs = proofs
        self.theorems = list(dict.fromkeys(proof.match.theorem for proof in proofs))
        self.lemmas = list(dict.fromkeys(lemma for proof in proofs for lemma in proof.lines))
        self.needed = {line for proof in proofs for lines in proof.lines.values() for line in lines}
        printed = [line for lemma in self.lemmas for part in self._split(lemma) for line in part]
        self.numbers = {line: number for number, line in enumerate(dict.fromkeys(printed), 1)}
        self.printer = Printer(latex=True, cite=self._cite)
        self.introduced: dict[str, Term] = {}

    def _split(self, lemma: Lemma) -> tuple[list[Line], list[Line], list[Line]]:
        """The lemma's setting, its results, and the lines of its proof."""
        lines = [line for line in lemma.lines if line in self.needed]
        first = next((n for n, line in enumerate(lines) if line.kind not in _SETTING), len(lines))
        setting = [line for n, line in enumerate(lines) if n < first or line.kind == "suppose"]
        proof = [line for line in lines if line not in setting]
        return setting, [line for line in proof if line in lemma.results] or proof[-1:], proof

    def theorem(self, theorem: Theorem) -> str:
        parts, earlier = _parts(theorem), self.theorems[: self.theorems.index(theorem)]
        shared = [other for other in earlier if _parts(other).keys() <= parts.keys()]
        sentences = []
        if base := max(shared, key=lambda other: len(_parts(other)), default=None):
            parts = {part: shown for part, shown in parts.items() if part not in _parts(base)}
            sentences.append(f"Take the hypotheses of Theorem~{self.theorems.index(base) + 1}.")
        for verb, kind in (
            ("Assume", Assumption),
            ("Let", sympy.Eq),
            ("Suppose that", sympy.core.relational._Inequality),
        ):
            if chosen := [shown for part, shown in parts.items() if isinstance(part, kind)]:
                sentences.append(f"{verb} {_listed(chosen)}.")
        names = _listed(rf"\textsf{{{escape_latex(rule.name)}}}" for rule in theorem.rules)
        claims = r" \qquad\text{and}\qquad ".join(map(notation.latex, theorem.claims))
        return "\n".join(
            [
                rf"\begin{{theorem}}[\texttt{{{escape_latex(theorem.id)}}}]",
                *sentences,
                rf"Then, for the rule{'s' * (len(theorem.rules) > 1)} {names}, \[ {claims}. \]",
                r"\end{theorem}",
                escape_latex(f"{theorem.scope} Source of the statement: {theorem.source}."),
            ]
        )

    def lemma(self, lemma: Lemma) -> str:
        setting, results, proof = self._split(lemma)
        used = [str(self.lemmas.index(other) + 1) for other in lemma.uses if other in self.lemmas]
        said = [f"Take the setting of Lemma{'s' * (len(used) > 1)}~{_listed(used)}."] * bool(used)
        for verb, kinds in (("Suppose that", ("suppose",)), ("Let", ("let", "define"))):
            if chosen := [self._inline(line) for line in setting if line.kind in kinds]:
                said.append(f"{verb} {_listed(chosen)}.")
        shown = [self._formula(line) for line in results]
        said.append(self._abbreviations())
        if results:
            pairs = zip(results, shown, strict=True)
            said.append("Then" + "".join(rf"\step{{{self.numbers[line]}}}{{{f}}}" for line, f in pairs))
        steps = [self._step(line, line in results) for line in proof]
        body = [r"\begin{proof}", *steps, r"\end{proof}"] * bool(steps)
        return "\n".join(
            [rf"\begin{{lemma}}[{_title(lemma.title)}]", *filter(None, said), r"\end{lemma}", *body]
        )

    def proof(self, theorem: Theorem) -> str:
        proofs, paragraphs = [proof for proof in self.proofs if proof.match.theorem is theorem], []
        for proof in proofs:
            met = sorted(proof.met.items(), key=lambda pair: self.numbers[pair[0]])
            pairs = _listed(f"{self._refs([a])} by~{self._refs([b])}" for a, b in met)
            paragraphs.append(
                rf"For the rule \textsf{{{escape_latex(proof.match.rule.name)}}}, this is {self._refs(proof.claims)}. "
                + (
                    f"The lemmas' suppositions hold: {pairs}; the others"
                    if met
                    else "The lemmas' suppositions"
                )
                + " are the theorem's hypotheses, its assumptions and the rule's recurrences."
            )
        number = self.theorems.index(theorem) + 1
        return rf"\begin{{proof}}[Proof of Theorem~{number}]" + "\n\n".join(paragraphs) + r"\end{proof}"

    def _step(self, line: Line, stated: bool) -> str:
        if line.kind in _SETTING:
            shown = self._inline(line)
            return f"{self._abbreviations()} Let {shown}."
        reason = self._reason(line)
        if stated:
            ending = f" {self._refs([line])}."
        elif len(Printer().statement(line.statement.on(ALWAYS))) <= _INLINE:
            ending = f" {self._inline(line)}."
        else:
            ending = rf"\step{{{self.numbers[line]}}}{{{self._formula(line, '.')}}}"
        return f"{self._abbreviations()} {reason}{ending}".strip()

    def _reason(self, line: Line) -> str:
        if line.kind == "cases":
            numbers = _listed(str(self.lemmas.index(branch) + 1) for branch in line.why)
            return f"The ranges of Lemma{'s' * (len(line.why) > 1)}~{numbers} cover every case, which gives"
        if line.kind == "equate":
            return f"Together, {_listed(f'${self.printer(half)}$' for half in line.why)} give"
        why, dropped, *induction = line.why
        if induction:
            first, base, rate = induction
            start = _listed(f"${self.printer(citation)}$" for citation in base if self._is_needed(citation))
            times = "" if rate == ONE else f"${self.printer(rate)}$ times "
            plus = "" if why.by == ZERO else f", plus ${self.printer(why.by)}$"
            return (
                f"We use induction from $k = {first}$, where the claim {f'follows from {start}' if start else 'is plain'}. "
                f"Its margin at $k$ is {'at least ' * dropped}{times}its margin at $k-1${plus}"
                f"{self._using(why, ', by ')}. Hence"
            )
        return self._argument(why, dropped, line.statement)

    def _argument(self, why: Argument, dropped: bool, claim: Statement) -> str:
        powers = {1: "", 2: "Square both sides. "}
        said = powers.get(why.power, f"Raise both sides to the power {why.power}. ")
        said += "" if why.times == ONE else f"Multiply by ${self.printer(why.times)}$. "
        by, using = f"${self.printer(why.by)}$", self._using(why, "By ")
        subject = f"{using}, the margin" if using else "The margin"
        if why.within and dropped:
            return (
                f"{said}{subject}{'' if why.by == ZERO else f' less {by}'} has non-negative Bernstein "
                f"coefficients on the range {self._refs(map(_line, why.within))}, so"
            )
        if why.by != ZERO:
            return f"{said}{subject} is {'at least ' * dropped}{by}, so"
        if said:
            return f"{said}{subject} is {'plainly non-negative' if dropped else 'zero'}, so"
        return f"{using} we have" if using else "Plainly"

    def _using(self, why: Argument, opening: str) -> str:
        lines = sorted(
            {line for c in why.using if (line := _line(c)) in self.numbers}, key=self.numbers.__getitem__
        )
        return opening + self._refs(lines) if lines else ""

    def _is_needed(self, citation: Term) -> bool:
        if citation.written[:1] == ("cite",):
            return not isinstance(citation.written[2], Line) or citation.written[2] in self.numbers
        return all(self._is_needed(part) for part in citation.written if isinstance(part, Term))

    def _refs(self, lines: Iterable[Line]) -> str:
        return _listed(f"({self.numbers[line]})" for line in lines)

    def _cite(self, source: Any) -> str:
        if isinstance(source, Line):
            return f"[{self.numbers[source]}]"
        kind, p = source
        return rf"\operatorname{{{'tel' if kind == 'telescope' else 'mart'}}}({self.printer(p)})"

    def _formula(self, line: Line, stop: str = "") -> str:
        statement = line.statement
        usual = statement.span in (ALWAYS, STEPS) or not statement.term.reach.on_k
        where = "" if usual else rf"\ \ \mbox{{for ${span(statement.span)}$}}".replace("≤", r"\le")
        return self.printer.statement(statement) + where + stop

    def _inline(self, line: Line) -> str:
        return rf"${self._formula(line)}$\num{{{self.numbers[line]}}}"

    def _abbreviations(self) -> str:
        """A sentence that defines the names printed since the last such sentence."""
        defined, seen = [], self.printer.abbreviations
        while seen:
            name, value = seen.popitem()
            if value.written and self.introduced.get(name) != value:
                self.introduced[name] = value
                defined.append(f"${self.printer(value.named(name))} = {self.printer(value)}$")
        return f"Write {_listed(defined[::-1])}." if defined else ""


def _line(citation: Term) -> Any:
    return citation.written[2] if citation.written[0] == "cite" else _line(citation.written[1])
