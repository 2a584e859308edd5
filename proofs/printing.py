"""Print terms and statements as they were written, in Unicode or in LaTeX."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from math import inf
from typing import Any

from bounds.display.notation import escape_latex
from bounds.statements.symbols import LATEX, TEXT
from proofs.terms import ALWAYS, NOW, ZERO, Atom, Index, Span, Statement, Term, term

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_TEXT = {symbol.name: name for symbol, name in TEXT.items()}
_LATEX = {symbol.name: name for symbol, name in LATEX.items()} | {
    "σᵢ²": r"{\sigma_i^2}",
    "H(K)": "H_K",
    "n̄": r"{\bar n}",
    "Λ": r"\Lambda",
    "Γ": r"\Gamma",
}
_OPERATORS = {"mean": ("E", r"\mathbb{E}"), "sum_i": ("Σᵢ", r"\sum_i"), "sum_k": ("Σₖ", r"\sum_k")}


@dataclass
class Printer:
    """`cite` prints a reference to a fact. `abbreviations` collects the names that have been printed."""

    latex: bool = False
    cite: Callable[[Any], str] = str
    abbreviations: dict[str, Term] = field(default_factory=dict)

    def statement(self, statement: Statement) -> str:
        """
        >>> from proofs.translator import F, L, a, k
        >>> Printer().statement((a**2 / 2 <= L * F.at(k + 1)).on(Span(1, 0)))
        'a[k]^2/2 ≤ L·F[k+1]  for 1 ≤ k ≤ K'
        """
        written, relation = statement.term.written, statement.relation
        left, right = written[1:] if written[:1] == ("-",) else (statement.term, ZERO)
        if relation == "centred":
            noise = self(statement.term)
            said = (
                rf"\mathbb{{E}}[{noise} \mid \mathcal F_{{k-1}}] = 0"
                if self.latex
                else f"E[{noise} | past] = 0"
            )
        elif relation == "=" or right == ZERO:
            said = f"{self(left)} {relation} {self(right)}"
        else:
            said = f"{self(right)} {'≤' if relation == '≥' else '<'} {self(left)}"
        if self.latex:
            return said.replace("≥", r"\ge").replace("≤", r"\le")
        return said + ("" if statement.span == ALWAYS else f"  for {span(statement.span)}")

    def __call__(self, p: Term, at: Index = NOW, least: int = _SUM) -> str:
        shown, level = self._term(p, at)
        if level >= least:
            return shown
        tall = r"\frac" in shown or r"\sum" in shown
        return rf"\Bigl({shown}\Bigr)" if tall else f"({shown})"

    def factor(self, p: Term) -> str:
        """In brackets, if it is a sum."""
        return self(p, NOW, _PRODUCT)

    def _either(self, text: str, latex: str) -> str:
        return latex if self.latex else text

    def _term(self, p: Term, at: Index) -> tuple[str, int]:
        match p.written or _spelled(p):
            case ("+", left, right) if left == ZERO:
                return self._term(right, at)
            case ("+", left, right):
                head, tail = sorted((self(left, at), self(right, at)), key=lambda shown: shown[0] == "-")
                return head + (f" - {tail[1:]}" if tail[0] == "-" else f" + {tail}"), _SUM
            case ("-", left, right):
                return f"{self(left, at)} - {self(right, at, _PRODUCT)}", _SUM
            case ("neg", inner):
                return "-" + self(inner, at, _PRODUCT), _SUM
            case ("**", base, power) if base.written[:1] != ("inverse",):
                return self(base, at, _ATOM) + self._either(f"^{power}", f"^{{{power}}}"), _POWER
            case ("root", inner) if self.latex and inner.written[:1] == ("root",):
                return rf"\sqrt[4]{{{self(inner.written[1], at)}}}", _POWER
            case ("root", inner):
                return self._either(f"√{self(inner, at, _ATOM)}", rf"\sqrt{{{self(inner, at)}}}"), _POWER
            case ("abs", inner):
                shown = self(inner, at)
                return (rf"\Bigl|{shown}\Bigr|" if r"\frac" in shown else f"|{shown}|"), _ATOM
            case ("max", left, right):
                return self._either("max", r"\max") + f"({self(left, at)}, {self(right, at)})", _ATOM
            case (("mean" | "sum_i" | "sum_k") as kind, inner):
                operand = self(inner, NOW if kind == "sum_k" else at, _PRODUCT)
                return f"{self._either(*_OPERATORS[kind])} {operand}", _PRODUCT
            case ("at", inner, index):
                return self._term(inner, index.at(at))
            case ("name", inner, name):
                self.abbreviations.setdefault(name, inner)
                return self._symbol(name, at if inner.reach.on_k else None), _ATOM
            case ("cite", _, source, *_):
                return self.cite(source) + self._subscript(None if at == NOW else at), _ATOM
            case ("atom", atom) if atom.kind == "k":
                return _index(at), _SUM if at.base and at.offset else _ATOM
            case ("atom", atom):
                index = atom.index.at(at) if atom.declared.on_k else None
                return self._symbol(atom.name or "y", index), _ATOM
        return self._product(p, at)

    def _product(self, p: Term, at: Index) -> tuple[str, int]:
        number = Fraction(1)
        above, below, after = list[Term](), list[Term](), list[Term]()
        for factor, upright in _factors(p, True):
            if not factor.written and set(factor.coefficients) <= {()}:
                number *= Fraction(factor.coefficients.get((), 0)) ** (1 if upright else -1)
            elif not upright:
                below.append(factor)
            else:
                tall = self(factor, at, _POWER).startswith(r"\Bigl(")
                (after if tall or _is_operator(factor) else above).append(factor)
        above = [term(abs(number.numerator))] * (abs(number.numerator) != 1) + above
        below = [term(number.denominator)] * (number.denominator != 1) + below
        if not below and not after and len(above) <= 1 and p.atoms == frozenset():
            return str(number), _SUM if number < 0 else _ATOM

        def row(factors: list[Term], alone: int = _PRODUCT) -> str:
            shown = [self(f, at, alone if len(factors) == 1 else _POWER) for f in factors]
            return self._either("·", r"\,").join(shown) or "1"

        if below and self.latex:
            parts = [rf"\frac{{{row(above, _SUM)}}}{{{row(below, _SUM)}}}"]
        elif below:
            parts = [f"{row(above)}/{row(below, _POWER) if len(below) == 1 else f'({row(below)})'}"]
        else:
            parts = [row(above)] if above or not after else []
        shown = self._either("·", r"\,").join(parts + [row(after)] * bool(after))
        return ("-" + shown, _SUM) if number < 0 else (shown, _PRODUCT)

    def _symbol(self, name: str, index: Index | None) -> str:
        if self.latex and name not in _LATEX:
            pieces = escape_latex(name).split("$")
            prose = [piece if len(piece) < 2 else rf"\text{{{piece}}}" for piece in pieces[::2]]
            pieces[::2] = prose
            return " ".join(pieces).strip().replace(" {}", "") + self._subscript(index)
        return (_LATEX[name] if self.latex else _TEXT.get(name, name)) + self._subscript(index)

    def _subscript(self, index: Index | None) -> str:
        return "" if index is None else self._either(f"[{_index(index)}]", f"_{{{_index(index)}}}")


def span(where: Span) -> str:
    if where.last == inf:
        return f"k ≥ {where.first}"
    first = "" if where.first == -inf else f"{where.first} ≤ "
    return f"{first}k ≤ {_index(Index('K', int(where.last)))}"


def _index(index: Index) -> str:
    return f"{index.base}{index.offset:+}".removesuffix("+0") if index.base else str(index.offset)


def _is_operator(p: Term) -> bool:
    """Sums, expectations and references stand after a fraction, not on top of it."""
    kind, *parts = p.written or ("",)
    if kind in ("at", "+", "-", "*"):
        return any(_is_operator(part) for part in parts if isinstance(part, Term))
    return kind in ("cite", *_OPERATORS)


def _factors(p: Term, upright: bool) -> Iterator[tuple[Term, bool]]:
    match p.written or _spelled(p):
        case ("*", left, right):
            yield from _factors(left, upright)
            yield from _factors(right, upright)
        case ("inverse", inner):
            yield from _factors(inner, not upright)
        case ("**", base, power) if base.written[:1] == ("inverse",):
            yield base.written[1] ** power, not upright
        case _:
            yield p, upright


def _spelled(p: Term) -> tuple[Any, ...]:
    """A written form for a term that has none: the sum of its monomials."""
    items = sorted(p.coefficients.items(), key=lambda item: item[1] < 0)
    if len(items) > 1:
        return "+", Term(dict(items[: len(items) // 2])), Term(dict(items[len(items) // 2 :]))
    if not items or not items[0][0]:
        return ("number",)
    (monomial, c), product = items[0], term(items[0][1])
    if c == 1 and len(monomial) == 1:
        return _spelled_atom(monomial[0])
    for atom, power in Counter(monomial).items():
        product = product * atom.term.wrote(*_spelled_atom(atom)) ** power
    return product.written


def _spelled_atom(atom: Atom) -> tuple[Any, ...]:
    return ("atom", atom) if atom.kind in ("variable", "k", "recurrence") else (atom.kind, atom.parts[0])
