"""Read numbers as people type them, exactly, and refuse the ones that make no sense."""

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational
from typing import Any, TypeVar

from bounds.errors import InputError

T = TypeVar("T")

LARGEST = 10**60
_LONGEST = 400
_SUFFIXES = {"": 1, "k": 10**3, "K": 10**3, "M": 10**6, "B": 10**9, "b": 10**9, "G": 10**9, "T": 10**12}
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_NUMBER = re.compile(
    rf"([-+]?(?:{_DIGITS}\.?(?:{_DIGITS})?|\.{_DIGITS}))(?:[eE]([-+]?[0-9]+))? ?([{''.join(_SUFFIXES)}]?)"
)
_TOO_FAR = "is beyond the supported magnitudes, 1e-60 to 1e60"


@dataclass(frozen=True)
class Domain:
    """The numbers that an input may take. `holds` works on scalars and on arrays."""

    words: str
    low: int = 0
    high: float = math.inf
    with_low: bool = False
    with_high: bool = False
    whole: bool = False

    def holds(self, x: Any) -> Any:
        above = x >= self.low if self.with_low else x > self.low
        return above & (x <= self.high if self.with_high else x < self.high)


POSITIVE = Domain("positive")
NON_NEGATIVE = Domain("zero or positive", with_low=True)
COUNT = Domain("a whole number, at least 1", whole=True)
WHOLE = Domain("a whole number, at least 0", with_low=True, whole=True)
SHARE = Domain("in (0, 1]", high=1, with_high=True)
MOMENTUM = Domain("in [0, 1)", high=1, with_low=True)


def read(name: str, value: object, domain: Domain | None = None) -> Fraction:
    """The exact value of the input `name`. A float counts as the decimal that it prints as.

    >>> [str(read("K", text, COUNT)) for text in ("5e4", "50_000", "50k", "1.5B")]
    ['50000', '50000', '50000', '1500000000']
    >>> read("L", 0.1) + read("L", "1/9")
    Fraction(19, 90)
    """
    if isinstance(value, Rational) and not isinstance(value, bool):
        number = Fraction(int(value.numerator), int(value.denominator))
    else:
        number = _parse(name, str(value.item() if getattr(value, "ndim", None) == 0 else value))  # type: ignore[attr-defined]
    size = abs(number.numerator)
    if size and (size > LARGEST * number.denominator or size * LARGEST < number.denominator):
        raise InputError(name, f"the value {_TOO_FAR}")
    if domain and not (domain.holds(number) and (number.denominator == 1 or not domain.whole)):
        raise InputError(name, f"must be {domain.words}, not {str(value).strip()}")
    return number


def choose(name: str, text: object, choices: Mapping[str, T]) -> T:
    """The choice that `text` names, in any case and with either - or _.

    >>> choose("unknown", " Noise_Variance", {"noise-variance": 1, "K": 2})
    1
    """
    for key, choice in choices.items():
        if key.lower().replace("_", "-") == str(text).strip().lower().replace("_", "-"):
            return choice
    raise InputError(name, f"must be one of {', '.join(choices)}; not {text!r}")


def _parse(name: str, text: str) -> Fraction:
    if len(text) > _LONGEST:
        raise InputError(name, f"a number may have at most {_LONGEST} characters")
    plain = "".join(c if unicodedata.category(c) == "No" else unicodedata.normalize("NFKC", c) for c in text)
    if "," in plain:
        raise InputError(
            name, f"{text!r} has a comma, which could group digits or mark decimals: write 50_000 or 0.5"
        )
    parts = [_NUMBER.fullmatch(part.strip()) for part in plain.replace("−", "-").split("/", 1)]
    numbers = []
    for part in parts:
        if not part:
            raise InputError(name, f"{text!r} is not a finite number such as 50000, 5e4, 50k, 124M or 1/9")
        digits, exponent, suffix = part.groups("0")
        if abs(int(exponent)) > 2 * _LONGEST:
            raise InputError(name, f"{text!r} {_TOO_FAR}")
        numbers.append(Fraction(f"{digits}e{exponent}") * _SUFFIXES[suffix])
    if numbers[1:] == [0]:
        raise InputError(name, f"{text!r} divides by zero")
    return numbers[0] / numbers[1] if numbers[1:] else numbers[0]
