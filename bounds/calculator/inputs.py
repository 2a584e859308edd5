"""What a user gives the calculator: exact numbers, SymPy expressions or arrays, checked and put by symbol."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from bounds.calculator.reading import COUNT, MOMENTUM, NON_NEGATIVE, POSITIVE, SHARE, Domain, read
from bounds.errors import InputError
from bounds.statements import symbols as s

PROBLEM = {
    "K": (s.K, COUNT),
    "d": (s.d, COUNT),
    "L": (s.L, POSITIVE),
    "gap": (s.gap, POSITIVE),
    "noise_variance": (s.noise_variance, NON_NEGATIVE),
    "gamma": (s.gamma, SHARE),
}
SETTINGS = {
    "lr": (s.eta, POSITIVE),
    "beta1": (s.theta, MOMENTUM),
    "beta2": (s.beta, MOMENTUM),
    "eps": (s.epsilon, POSITIVE),
    "epsilon": (s.epsilon, POSITIVE),
    "weight_decay": (s.decay, NON_NEGATIVE),
    "x1_max": (s.x1_max, NON_NEGATIVE),
}
FIELDS = {**PROBLEM, "noise_l1": (s.noise_l1, NON_NEGATIVE), **SETTINGS}
LONGEST_SIGMA = 100_000


@dataclass(frozen=True)
class Inputs:
    """The inputs that are numbers or arrays, and those that are formulas. One that is left out is neither."""

    numbers: Mapping[sympy.Symbol, Any]
    formulas: Mapping[sympy.Symbol, sympy.Expr]
    shape: tuple[int, ...] | None
    """The arrays' common shape, if there are any."""

    def __contains__(self, symbol: sympy.Symbol) -> bool:
        return symbol in self.numbers or symbol in self.formulas


def read_inputs(given: Mapping[str, Any]) -> Inputs:
    """Check each value that is not None against its domain in `FIELDS`."""
    values = {name: _read(name, value, FIELDS[name][1]) for name, value in given.items() if value is not None}
    if "eps" in values:
        if "epsilon" in values:
            raise InputError("eps", "is the square root of epsilon: give only one of the two")
        values["eps"] = values["eps"] ** 2
    formulas = {FIELDS[name][0]: x for name, x in values.items() if _is_formula(x)}
    numbers = {FIELDS[name][0]: x for name, x in values.items() if FIELDS[name][0] not in formulas}
    return Inputs(numbers, formulas, _common_shape(values))


def summarise_sigma(sigma: Sequence[Any], d: Any) -> dict[str, Any]:
    """d, σ² and ‖σ‖₁ from the coordinates' standard deviations."""
    if isinstance(sigma, str) or not _is_array(sigma) or not 0 < len(sigma) <= LONGEST_SIGMA:
        raise InputError(
            "sigma", f"must list 1 to {LONGEST_SIGMA} numbers; or give noise_variance and noise_l1"
        )
    if d is not None and read("d", d, COUNT) != len(sigma):
        raise InputError("sigma", f"has {len(sigma)} entries, but d is {d}")
    exact = [read("sigma", x, NON_NEGATIVE) for x in sigma]
    return {"d": len(exact), "noise_variance": sum(x * x for x in exact), "noise_l1": sum(exact)}


def check_noise_l1(inputs: Inputs) -> None:
    """‖σ‖₁ lies between σ and √d σ. Six digits are enough to meet either end."""
    known: list[Any] = [inputs.numbers.get(symbol) for symbol in (s.noise_l1, s.noise_variance, s.d)]
    if all(x is not None for x in known):
        l1, variance, d = (x if _is_array(x) else float(x) for x in known)
        wrong: Any = (l1**2 < variance * (1 - 1e-5)) | (l1**2 > d * variance * (1 + 1e-5))
        if wrong.any() if _is_array(wrong) else wrong:
            raise InputError("noise_l1", "must lie between σ and √d·σ, where σ² is the noise variance")


def _is_array(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0


def _is_formula(value: Any) -> bool:
    return isinstance(value, sympy.Expr) and not value.is_number


def _read(name: str, value: Any, domain: Domain) -> Any:
    if _is_array(value):
        return _read_array(name, value, domain)
    if isinstance(value, sympy.Expr) and not value.is_Number:
        return _read_expression(name, value, domain)
    return read(name, value, domain)


def _read_expression(name: str, value: sympy.Expr, domain: Domain) -> sympy.Expr:
    value = value.xreplace({x: sympy.Rational(read(name, x)) for x in value.atoms(sympy.Float)})
    if value.is_number and not domain.whole:
        read(name, value.evalf(100), domain)
    elif (
        value.is_number
        or value.has(sympy.nan)
        or (value.is_nonnegative if domain.with_low else value.is_positive) is False
        or (domain.whole and value.is_integer is False)
    ):
        raise InputError(name, f"must be {domain.words}, not {value}")
    return value


def _read_array(name: str, value: Any, domain: Domain) -> Any:
    import numpy as np

    array = np.asarray(value)
    if array.dtype.kind in "fiu":
        array = array.astype(float)
    else:
        array = np.array([float(read(name, x)) for x in array.flat]).reshape(array.shape)
    if not array.size:
        raise InputError(name, "the array is empty")
    suspects = [array.min(), array.max()]
    if suspects[0] == 0:
        suspects.append(array.min(where=array > 0, initial=suspects[1]))
    if domain.whole:
        suspects.append(array.flat[np.argmax(array != np.rint(array))])
    for suspect in suspects:
        read(name, suspect, domain)
    return array


def _common_shape(values: Mapping[str, Any]) -> tuple[int, ...] | None:
    arrays = [name for name, value in values.items() if _is_array(value)]
    if not arrays:
        return None
    import numpy as np

    for name in [*PROBLEM, *values]:
        if name not in values or _is_formula(values[name]):
            raise InputError(name, f"must be given as a number, since {arrays[0]} is an array")
    shape: tuple[int, ...] = ()
    for name in arrays:
        try:
            shape = np.broadcast_shapes(shape, values[name].shape)
        except ValueError:
            raise InputError(name, f"shape {values[name].shape} does not broadcast with {shape}") from None
    return shape
