"""What every reader gives: the fields of each parameter group, and what lies outside the theory."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, NoReturn

from bounds.auditing.departures import Departure, Kind
from bounds.auditing.documents import Field
from bounds.calculator.reading import COUNT, MOMENTUM, NON_NEGATIVE, read

DOMAINS = {
    "lr": NON_NEGATIVE,
    "beta1": MOMENTUM,
    "beta2": MOMENTUM,
    "eps": NON_NEGATIVE,
    "weight_decay": NON_NEGATIVE,
}
ADAMW = {"lr": 1e-3, "beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0.01}
"""The defaults of torch.optim.AdamW."""
ADAM = {**ADAMW, "weight_decay": 0}
"""The defaults of torch.optim.Adam, and of DeepSpeed's and Apex's FusedAdam."""


class InTorch(NamedTuple):
    """The keyword arguments of torch.optim.AdamW."""

    lr: float
    betas: tuple[float, float]
    eps: float
    weight_decay: float


class Hyperparameters(NamedTuple):
    """AdamW's settings, exactly."""

    lr: Fraction
    beta1: Fraction
    beta2: Fraction
    eps: Fraction
    weight_decay: Fraction

    def in_torch(self) -> InTorch:
        lr, beta1, beta2, eps, weight_decay = map(float, self)
        return InTorch(lr, (beta1, beta2), eps, weight_decay)


@dataclass(frozen=True)
class Draft:
    """One parameter group, before the caller's options replace any of its fields."""

    fields: Mapping[str, Field]
    departures: tuple[Departure, ...] = ()
    x1_max: Fraction | None = None

    def settle(self, options: Mapping[str, object]) -> Hyperparameters:
        return Hyperparameters(
            *(
                read(name, options[name], domain) if name in options else self._number(name)
                for name, domain in DOMAINS.items()
            )
        )

    def _number(self, name: str) -> Fraction:
        found, option = self.fields[name], name.replace("_", "-")
        if found.is_auto:
            found.refuse(f'is "auto": pass the training arguments that fill it in too, or give --{option}')
        if not found:
            found.refuse(f"is missing, and no default is known for this file: add it, or give --{option}")
        return found.number(DOMAINS[name])


@dataclass(frozen=True)
class Config:
    """A training setup, as one tool would run it."""

    tool: str
    groups: tuple[Draft, ...]
    departures: tuple[Departure, ...] = ()
    steps: tuple[Field, ...] = ()
    """The fields that may give K, the most telling first."""
    d: int | None = None

    def count_steps(self) -> Fraction | None:
        """K, unless every field is absent, "auto", 0 or −1."""
        counts = (count.number(COUNT) for count in self.steps if not count.is_auto and count.is_positive())
        return next(counts, None)


def fields(
    lr: Field,
    betas: tuple[Field, Field],
    eps: Field,
    weight_decay: Field,
    defaults: Mapping[str, object],
    tool: str,
) -> dict[str, Field]:
    """The five settings by name, with `tool`'s `defaults` for those that the file leaves out."""
    found = zip(DOMAINS, (lr, *betas, eps, weight_decay), strict=True)
    return {name: one.otherwise(defaults.get(name), tool) for name, one in found}


def departure(kind: Kind, label: str, cause: Field) -> Departure:
    """A departure that names the field behind it."""
    default = f", {cause.default_of}'s default" if cause.default_of else ""
    single = isinstance(cause.value, str | int | float) and not cause.trouble
    return Departure(kind, f"{label} ({cause.name}{f' = {cause.text()[:80]}' if single else ''}{default})")


def clipping(limit: Field) -> Iterator[Departure]:
    if limit.is_auto or limit.is_positive():
        yield departure(Kind.CLIPPING, "Gradient clipping", limit)


def refuse_optimizer(name: Field) -> NoReturn:
    name.refuse(f"{name.text()[:80]!r} is not an AdamW that the audit knows, and no theorem here is about it")
