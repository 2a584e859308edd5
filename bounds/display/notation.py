"""Formulas and prose in Unicode and in LaTeX. The names of a user's symbols are escaped like any text."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.printing.latex import LatexPrinter
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from bounds.statements.symbols import LATEX, TEXT

_IN_TEXT = {
    **{special: "\\" + special for special in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\^{}",
    "~": r"\~{}",
    "’": "'",
}
_IN_MATHS = {
    **{name: LATEX[symbol] for symbol, name in TEXT.items() if not name.isascii()},
    **dict(zip("₀₁₂ᵢₖ∞", (rf"{{}}_{x}" for x in ("0", "1", "2", "i", "k", r"\infty")), strict=True)),
    **dict(zip("¹²ᵏ", ("{}^1", "{}^2", "{}^k"), strict=True)),
    "m̂": r"\hat m",
    "v̂": r"\hat v",
    "√": r"\surd",
    "∇": r"\nabla",
    "ℓ": r"\ell",
    "‖": r"\|",
    "Σ": r"\sum",
    "≤": r"\le",
    "≥": r"\ge",
    "−": "-",
    "·": r"\cdot",
    "<": "<",
    ">": ">",
    "|": "|",
    "…": r"\ldots",
}
_SPECIAL = re.compile(
    "|".join(map(re.escape, sorted([*_IN_TEXT, *_IN_MATHS], key=len, reverse=True))) + "|[^ -~]"
)
_GREEK = re.compile(r"GREEK SMALL LETTER (?!OMICRON)([A-Z]+)")


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that it cannot steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def escape_latex(text: str) -> str:
    r"""
    >>> print(escape_latex("50% of σ² & \\x"))
    50\% of ${\sigma^2}$ \& \textbackslash{}x
    """

    def replace(match: re.Match[str]) -> str:
        if match[0] in _IN_MATHS:
            return f"${_IN_MATHS[match[0]]}$"
        if greek := _GREEK.fullmatch(unicodedata.name(match[0], "")):
            return f"$\\{greek[1].lower().replace('lamda', 'lambda')}$"
        return _IN_TEXT.get(match[0], f"U+{ord(match[0]):04X}")

    return _SPECIAL.sub(replace, text)


def text(expression: sympy.Basic) -> str:
    """
    >>> from bounds.statements import THEOREMS, symbols
    >>> text(THEOREMS["adamw"].choices[symbols.alpha])
    '√(L·Δ/(K·σ̂²))'
    """
    plain = _Text().doprint(expression)
    return printable(plain.replace("**", "^").replace("*", "·").replace(" - ", " − "))


def latex(expression: sympy.Basic) -> str:
    return str(_Latex().doprint(expression))


def number_latex(number: str) -> str:
    return re.sub(r"e(-?\d+)$", r"\\times 10^{\1}", number)


class _Text(StrPrinter):  # type: ignore[misc]
    _relationals: Mapping[str, str] = {"<=": "≤", ">=": "≥"}

    def _print_Symbol(self, symbol: sympy.Symbol) -> str:
        return str(TEXT.get(symbol, symbol.name))

    def _print_Pow(self, power: sympy.Pow, rational: bool = False) -> str:
        base = self.parenthesize(power.base, PRECEDENCE["Pow"])
        if power.exp == sympy.S.Half:
            return f"√{base}"
        return f"{base}²" if power.exp == 2 and "²" not in base else str(super()._print_Pow(power, True))

    def _print_LatticeOp(self, call: sympy.Expr) -> str:
        return f"{type(call).__name__.lower()}({self.stringify(call.args, ', ')})"

    def _print_Harmonic(self, call: sympy.Expr) -> str:
        return f"H({self._print(call.args[0])})"


class _Latex(LatexPrinter):  # type: ignore[misc]
    def _print_Symbol(self, symbol: sympy.Symbol, style: str = "plain") -> str:
        if symbol in LATEX:
            return LATEX[symbol]
        if re.fullmatch(r"[A-Za-z]+(_?[A-Za-z0-9]+)?", symbol.name):
            return str(super()._print_Symbol(symbol))
        return rf"\text{{{escape_latex(symbol.name)}}}"

    def _print_Function(self, call: sympy.Expr, exp: Any = None) -> str:
        if not isinstance(call, AppliedUndef):
            return str(super()._print_Function(call, exp))
        name, arguments = self._print(sympy.Symbol(call.name)), ", ".join(map(self._print, call.args))
        return rf"{name}\left({arguments}\right)" + (f"^{{{exp}}}" if exp else "")
